// SPDX-License-Identifier: GPL-2.0
#include <sched.h>
#include <stdlib.h>
#include <sys/ioctl.h>
#include <sys/param.h>

#include "record/command.h"
#include "record/priority.h"
#include "record/sampler.h"
#include "record/snapshot.h"
#include "util/util.h"

/* A mapped file is reached through its process, so the record must not lie unread for long. */
#define MAX_WAIT_MS	100

/* Places in sampler->fds. The rings of perf_counter come last. */
enum { FD_OF_CALLER, FD_OF_TIMER, FD_OF_RING };

static void list_fds(struct sampler *sampler)
{
	const struct core_rings *rings = &sampler->sources.core.rings;

	sampler->nr_fds = FD_OF_RING + rings->nr;
	sampler->fds = xcalloc(sampler->nr_fds, sizeof(*sampler->fds));
	sampler->fds[FD_OF_TIMER] = (struct pollfd){
		.fd = perf_source_timer(&sampler->sources.perf), .events = POLLIN,
	};
	for (size_t i = 0; i < rings->nr; i++)
		sampler->fds[FD_OF_RING + i] = (struct pollfd){ rings->list[i].fd, POLLIN, 0 };
}

/* @command ends in NULL, and may be empty. Nothing runs or counts yet. */
void sampler_open(struct sampler *sampler, char **command)
{
	struct sources *sources = &sampler->sources;

	if (sampler->options.target.cgroups.named.nr)
		target_suit_cgroups(&sampler->options.target);
	sampling_options_check(&sampler->options);
	suit_command(&sampler->options, command);
	workload_prepare(&sampler->workload, command);
	target_resolve(&sampler->options.target, sampler->workload.pid);
	sources_open(sources, &sampler->options, &sampler->events, &sampler->pipeline);
	sampler->uses_perf_events = sources->perf.nr;
	list_fds(sampler);
	/* The source of perf_events has done so for its threads. */
	if (!sampler->uses_perf_events)
		priority_raise();
}

/* To read all of /proc takes longer than the rings last, and their records must come after. */
static int add_from_snapshot(const struct perf_counter_event_header *record, void *arg)
{
	struct sampler *sampler = arg;

	core_rings_set_aside(&sampler->sources.core.rings);
	return pipeline_add(record, &sampler->pipeline);
}

/* Starts the counters and the command. The rest is as for pipeline_start(). */
void sampler_start(struct sampler *sampler, const struct record_sink *sink, struct spool *spool)
{
	const struct target *target = &sampler->options.target;

	pipeline_start(&sampler->pipeline, &sampler->events, sink, spool);
	sampler->pipeline.joins_rounds = sampler->options.pause || sampler->uses_perf_events;
	if (sampler->options.pause)
		callers_resume(&sampler->pipeline.callers);
	else if (spool && sampler->pipeline.unwinds)
		spool->takes_stacks = true;
	if (!target_is_command(target)) {
		sources_switch(&sampler->sources, true);
		snapshot_target(target, add_from_snapshot, sampler);
	}
	if (has_cgroups(sampler->events.list))
		known_cgroups_walk(&sampler->pipeline.cgroups);
	workload_start(&sampler->workload);
}

static void drain(struct sampler *sampler)
{
	sources_drain(&sampler->sources);
	pipeline_end_round(&sampler->pipeline);
}

static void set_aside(void *rings)
{
	core_rings_set_aside(rings);
}

/* A restart also lets go the threads that are only about to wait, so see their stacks first. */
static void restart(struct sampler *sampler)
{
	struct callers *callers = &sampler->pipeline.callers;

	while (callers_expect_state(callers)) {
		sched_yield();
		drain(sampler);
	}
	/* Just once, which serves all that write to the ring. */
	ioctl(sampler->sources.core.counters[0].fd, PERF_COUNTER_IOC_RESTART, 0);
	if (sampler->options.pause)
		callers_resume(callers);
}

/*
 * Waits for the ring to fill, or for @also if that is not NULL, and passes on what
 * has come. It may return early. Return: false once the measurement is over.
 */
bool sampler_round(struct sampler *sampler, int timeout_ms, struct pollfd *also)
{
	struct spool *spool = sampler->pipeline.spool;
	struct pollfd *fds = sampler->fds;
	int max_ms = sampler->uses_perf_events ? perf_source_round_ms(&sampler->sources.perf) :
						 MAX_WAIT_MS;
	bool goes_on;

	fds[FD_OF_CALLER] = also ? (struct pollfd){ also->fd, also->events, 0 } :
				   (struct pollfd){ .fd = -1 };
	goes_on = workload_wait(&sampler->workload, &sampler->options.target, fds, sampler->nr_fds,
				timeout_ms < 0 ? max_ms : MIN(timeout_ms, max_ms));
	if (also)
		*also = fds[FD_OF_CALLER];
	for (size_t i = FD_OF_RING; i < sampler->nr_fds; i++) {
		if (fds[i].revents & POLLHUP)
			fds[i].fd = -1;
	}

	drain(sampler);
	if (sampler->options.lossless && fds[FD_OF_RING].revents & POLLIN)
		restart(sampler);
	if (goes_on && spool && spool_is_full(spool))
		spool_stop(spool, &sampler->pipeline.callers, set_aside,
			   &sampler->sources.core.rings);
	if (goes_on)
		core_source_send_stacks(&sampler->sources.core);
	return goes_on;
}

/* Passes on all up to now, with the waits that have not ended. */
void sampler_flush(struct sampler *sampler)
{
	sources_flush(&sampler->sources);
	translate_end_round(&sampler->pipeline.translator);
}

/* Passes on the last records and closes the counters. The command is left running. */
void sampler_stop(struct sampler *sampler)
{
	struct target *target = &sampler->options.target;

	sources_switch(&sampler->sources, false);
	drain(sampler);
	sources_flush(&sampler->sources);
	pipeline_end(&sampler->pipeline);
	sources_close(&sampler->sources, target);
	free(sampler->fds);
	priority_restore();

	sampler->is_partial = !target_is_whole(target);
	for (size_t i = 0; sampler->is_partial && i < sampler->events.nr; i++)
		sampler->events.list[i].flags |= EVENT_PARTIAL;
}

/*
 * The process is about to end, so nothing is freed: that would take as long as
 * hundreds of samples. Return: the exit status of the command, or 0 if there was none.
 */
int sampler_finish(struct sampler *sampler)
{
	int status = workload_finish(&sampler->workload);

	return sampler->is_partial ? EXIT_TROUBLE : status;
}
