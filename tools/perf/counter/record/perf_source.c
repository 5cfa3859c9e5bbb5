// SPDX-License-Identifier: GPL-2.0
#include <errno.h>
#include <inttypes.h>
#include <perf_counter/pmu.h>
#include <stdlib.h>
#include <sys/ioctl.h>
#include <sys/param.h>
#include <unistd.h>

#include "record/perf_event.h"
#include "record/perf_source.h"
#include "target/site.h"
#include "util/util.h"

static bool has_wall(const struct perf_source *source)
{
	return source->records.wall.event;
}

static void add_fd(struct perf_source *source, const struct perf_request *request, int fd,
		   const struct perf_ring *ring)
{
	uint64_t id;

	if (ioctl(fd, PERF_EVENT_IOC_SET_OUTPUT, ring->fd) || ioctl(fd, PERF_EVENT_IOC_ID, &id))
		die("cannot make the events of CPU %d share a ring: %m", ring->cpu);
	hash_insert(&source->records.requests, id, 0, (void *)request);
	source->fds = grow_array(source->fds, source->nr, sizeof(*source->fds));
	source->fds[source->nr++] = (struct perf_fd){
		.request = request, .fd = fd, .cpu = ring->cpu,
	};
}

static bool is_leader(const struct perf_request *request)
{
	return !request->event || leads_group(request->event);
}

/*
 * A thread that has gone is no failure, nor is a kind of core that lacks an event. If the
 * CPU has a second ring, the tracker gets it, so that stacks cannot crowd out its records.
 */
static void open_on_cpu(struct perf_source *source, const struct target *target, pid_t pid,
			const struct perf_ring *ring)
{
	const struct perf_ring *last = ring + source->merge.nr - source->merge.nr_cpus;
	struct perf_counter_error error;
	int leader = -1;

	for (size_t i = 0; i < source->plan.nr; i++) {
		const struct perf_request *request = &source->plan.requests[i];
		struct site site = { .pid = pid, .cpu = ring->cpu };
		int fd;

		if (request->event)
			site = site_of_event(target, site, event_index(request->event));
		if (!is_leader(request) && leader < 0)
			continue;
		fd = perf_event_open_as(request->event, &request->attr, &site,
					is_leader(request) ? -1 : leader, &error);
		if (is_leader(request))
			leader = fd;
		if (fd >= 0)
			add_fd(source, request, fd, request->role == ROLE_TRACKER ? last : ring);
		else if (fd == -EMFILE)
			die("perf_events needs %zu descriptors for each thread; raise 'ulimit -Hn'",
			    source->plan.nr * source->merge.nr_cpus);
		else if (fd != -ESRCH && (fd != -ENOENT || !perf_counter_core_kind(0)))
			die("%s", error.message);
	}
}

static void open_sites(struct perf_source *source, const struct target *target)
{
	for (size_t i = 0; i < target->nr_sites; i++) {
		const struct site *site = &target->sites[i];

		for (size_t j = 0; j < source->merge.nr_cpus; j++) {
			if (site->cpu < 0 || site->cpu == source->merge.rings[j].cpu)
				open_on_cpu(source, target, site->pid, &source->merge.rings[j]);
		}
	}
}

static void close_fds(struct perf_source *source)
{
	while (source->nr)
		close(source->fds[--source->nr].fd);
	free(source->fds);
	source->fds = NULL;
}

/* A thread that is born meanwhile may have inherited any part of the events. */
static void attach(struct perf_source *source, struct target *target)
{
	for (int tries = 1; ; tries++) {
		open_sites(source, target);
		target->thread_by_thread = !target->no_inherit;
		target_opened(target);
		if (!target->missed_threads || tries == ATTACH_TRIES)
			break;
		close_fds(source);
		target_resolve(target, 0);
	}
	if (!source->nr)
		die("the threads exited before they could be sampled");
	/* Even a thread is sampled only on the CPUs that have rings. */
	target_watch_hotplug(target);
}

/* Only a clock's period says how much time a thread's end can hide. */
static void watch_short_tasks(struct perf_source *source)
{
	struct short_tasks *tasks = &source->records.short_tasks;
	const struct perf_counter_event *first = source->events.list;

	if (!(first->flags & PERF_COUNTER_NANOSECONDS) || !first->hw.inherit)
		return;
	tasks->usual_period = first->hw.irq_period;
	tasks->fast_period = first->hw.irq_period;
	for (size_t i = 0; i < source->plan.nr; i++) {
		if (source->plan.requests[i].role == ROLE_FAST_CLOCK)
			tasks->fast_period = source->plan.requests[i].attr.sample_period;
	}
}

bool perf_source_open(struct perf_source *source, struct sampling_options *options,
		      struct perf_counter_error *error)
{
	const struct perf_counter_event *wall = event_set_wall_clock(&source->events);

	event_set_configure(&source->events, options);
	for (size_t i = 0; i < source->events.nr; i++) {
		if (!perf_event_try(&source->events.list[i], &options->target, error))
			return false;
	}
	perf_merge_map(&source->merge, options, 1 + perf_plan_samples_switches(&source->events));
	perf_plan_make(&source->plan, &source->events, options, source->merge.rings->size);
	source->records.plan = &source->plan;
	if (wall)
		perf_records_use_wall(&source->records, wall, &options->target);
	watch_short_tasks(source);
	perf_merge_start(&source->merge, &source->plan.layout);
	attach(source, &options->target);
	return true;
}

/* The copies that threads have inherited follow. */
static void switch_role(const struct perf_source *source, enum perf_role role, bool on)
{
	for (const struct perf_fd *fd = source->fds; fd < source->fds + source->nr; fd++) {
		if (fd->request->role == role && is_leader(fd->request) &&
		    ioctl(fd->fd, on ? PERF_EVENT_IOC_ENABLE : PERF_EVENT_IOC_DISABLE, 0))
			die("cannot control an event of perf_events: %m");
	}
}

void perf_source_switch(struct perf_source *source, bool on)
{
	/* What is read from a sleeper can be trusted only while switches are reported. */
	if (!on)
		perf_source_flush(source);
	/* No sample is taken while mappings go unreported. */
	if (on)
		switch_role(source, ROLE_TRACKER, true);
	switch_role(source, ROLE_SWITCH_STACKS, on);
	switch_role(source, ROLE_SAMPLER, on);
	switch_role(source, ROLE_USUAL_CLOCK, on);
	if (!on) {
		switch_role(source, ROLE_FAST_CLOCK, false);
		switch_role(source, ROLE_TRACKER, false);
	}
	source->has_stopped = !on;
	source->records.wall.has_ended = !on;
	if (on && has_wall(source))
		perf_wall_start(&source->records.wall);
}

uint64_t perf_source_settled(struct perf_source *source)
{
	/* Whether a thread sleeps must be known as of now. */
	uint64_t latest = has_wall(source) ? now_ns() : perf_merge_latest(&source->merge);

	return source->has_stopped ? UINT64_MAX : latest;
}

void perf_source_deliver(struct perf_source *source, uint64_t until)
{
	perf_merge_deliver(&source->merge, until, &source->records);
}

/* Return: whether it has lost more since it was last asked. */
static bool ask_for_losses(struct perf_source *source, struct perf_fd *fd)
{
	struct {
		uint64_t count, lost;
	} values;

	/* A pinned event that has lost its register reads as empty. */
	if (read(fd->fd, &values, sizeof(values)) != sizeof(values) || values.lost == fd->lost)
		return false;
	perf_records_lose(&source->records, fd->request, values.lost - fd->lost);
	fd->lost = values.lost;
	return true;
}

/* A ring tells of a loss only with its next record, and not whose records they were. */
static void count_losses(struct perf_source *source)
{
	const struct perf_plan *plan = &source->plan;
	uint64_t told = source->records.lost - source->lost;

	source->lost = source->records.lost;
	if (!plan->counts_losses) {
		/* Most were the tracker's switches, or else samples of the event after it. */
		size_t likeliest = source->events.tracks && !has_wall(source);

		perf_records_lose(&source->records, &plan->requests[likeliest], told);
	} else if (told || source->has_stopped) {
		for (size_t i = 0; i < source->nr; i++)
			ask_for_losses(source, &source->fds[i]);
	}
}

/* After a gap that no record has followed, threads would seem to stay as they were. */
static void look_for_gaps(struct perf_source *source)
{
	count_losses(source);
	for (struct perf_fd *fd = source->fds; fd < source->fds + source->nr; fd++) {
		if (fd->request->role == ROLE_TRACKER && ask_for_losses(source, fd))
			perf_wall_on_loss(&source->records.wall, fd->cpu, now_ns());
	}
}

void perf_source_flush(struct perf_source *source)
{
	uint64_t now;

	if (!has_wall(source) || source->has_stopped)
		return;
	perf_source_deliver(source, now_ns());
	look_for_gaps(source);
	perf_wall_read_sleepers(&source->records.wall, true);
	now = now_ns();
	perf_source_deliver(source, now);
	perf_wall_flush(&source->records.wall, now);
}

/* A thread that is being born can inherit the old state, so it is set again a round later. */
static void choose_clock(struct perf_source *source)
{
	struct short_tasks *tasks = &source->records.short_tasks;
	bool has_changed = short_tasks_end_round(tasks);

	if (has_changed || source->clock_is_unsure) {
		switch_role(source, tasks->is_fast ? ROLE_FAST_CLOCK : ROLE_USUAL_CLOCK, true);
		switch_role(source, tasks->is_fast ? ROLE_USUAL_CLOCK : ROLE_FAST_CLOCK, false);
	}
	source->clock_is_unsure = has_changed;
}

static void end_wall_round(struct perf_wall *wall, struct pipeline *pipeline)
{
	uint64_t nr = wall->clock.lost_time / wall->clock.period, weight = nr * wall->clock.period;

	if (!wall->has_ended)
		perf_wall_read_sleepers(wall, false);
	pipeline_lose_samples(pipeline, event_index(wall->event), nr, weight);
	wall->clock.lost_time -= weight;
}

void perf_source_end_round(struct perf_source *source)
{
	if (has_wall(source))
		end_wall_round(&source->records.wall, source->records.pipeline);
	count_losses(source);
	if (!source->has_stopped)
		choose_clock(source);
}

static void explain_deep_stacks(const struct perf_source *source)
{
	uint64_t nr = source->records.too_deep;
	uint32_t size = source->plan.stack_size;

	if (!nr)
		return;
	note("%" PRIu64 " stacks lack their outer callers: perf_events copies at most %u KB, %s",
	     nr, howmany(size, 1024), "and no page that is not in memory");
	if (size < PERF_MAX_STACK_SIZE)
		note("--call-graph dwarf,65528 copies more; it may need a larger -m and ulimit -l");
}

void perf_source_close(struct perf_source *source, struct target *target)
{
	explain_deep_stacks(source);
	if (has_wall(source))
		perf_wall_close(&source->records.wall);
	else
		short_tasks_explain(&source->records.short_tasks);
	target->revoked |= source->records.was_revoked && !target_is_cpus(target);
	close_fds(source);
	perf_merge_free(&source->merge);
	perf_records_free(&source->records);
	perf_plan_free(&source->plan);
}
