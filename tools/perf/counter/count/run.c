// SPDX-License-Identifier: GPL-2.0
#include <signal.h>
#include <stdlib.h>
#include <string.h>
#include <sys/param.h>
#include <sys/wait.h>

#include "count/opening.h"
#include "count/run.h"
#include "util/util.h"

#define NEVER		UINT64_MAX

enum { MARKS_FD, CONTROL_FD, FIRST_RING_FD };

static void start_watching(struct run *run)
{
	const struct counters *counters = &run->counters;
	pid_t command = target_is_command(counters->target) ? run->workload.pid : 0;
	bool on_threads = false, any_native = false;

	for (size_t i = 0; i < counters->nr_instances; i++) {
		on_threads |= !is_uncore(&counters->instances[i]);
		any_native |= is_native(&counters->instances[i]);
	}
	mark_server_start(&run->marks, on_threads && !run->interval_ms ? command : 0);

	/* One counter of perf_counter's tells of a set-uid exec for all. */
	run->execs = (struct exec_watch){};
	if (command && on_threads && !any_native)
		exec_watch_start(&run->execs, command, !counters->target->no_inherit);
	stopwatch_init(&run->stopwatch, counters, &run->workload);
}

void run_prepare(struct run *run)
{
	struct target *target = run->counters.target;

	workload_prepare(&run->workload, run->command);
	for (int tries = 1; ; tries++) {
		target_resolve(target, run->workload.pid);
		counters_open(&run->counters);
		if (!target->missed_threads || tries == ATTACH_TRIES)
			break;
		counters_close(&run->counters);
	}
	start_watching(run);
}

/* Add @span to the results, as one more run. */
static void collect(struct run *run, enum span span, enum outcome at_best)
{
	struct results *results = run->counters.results;
	size_t width = results->events->nr;
	struct tally *tallies = xcalloc(results->nr_sheets * width, sizeof(*tallies));

	counters_read(&run->counters, tallies, span);
	stopwatch_read(&run->stopwatch, tallies, span);
	for (size_t i = 0; i < results->nr_sheets; i++)
		results_add(results, &results->sheets[i], &tallies[i * width], at_best);
	free(tallies);
}

static void show_interval(struct run *run, uint64_t now, enum outcome at_best)
{
	stopwatch_set(&run->stopwatch, now, run->stopwatch.running);
	collect(run, SINCE_LAST_READ, at_best);
	output_interval(run->output, now - run->start, now - run->interval_start);
	results_clear(run->counters.results);
	run->interval_start = now;
	run->nr_intervals++;
}

static void turn(void *arg, bool on)
{
	struct run *run = arg;

	if (run->end != NEVER)
		return;
	(on ? counters_enable : counters_disable)(&run->counters);
	stopwatch_set(&run->stopwatch, now_ns(), on);
}

/* The counters of a command that has exited stand still by themselves. */
static void end_counting(struct run *run, uint64_t now)
{
	if (!target_is_command(run->counters.target) || !run->workload.exited)
		counters_disable(&run->counters);
	stopwatch_set(&run->stopwatch, now, false);
	run->end = now;
}

static int milliseconds_until(uint64_t deadline)
{
	uint64_t now = now_ns();

	if (deadline == NEVER)
		return -1;
	return deadline > now ? howmany(deadline - now, NSEC_PER_MSEC) : 0;
}

static uint64_t after(uint64_t start, int ms)
{
	return ms > 0 ? start + ms * NSEC_PER_MSEC : NEVER;
}

struct deadlines {
	uint64_t	enable, show, stop;
};

static void meet_deadlines(struct run *run, struct deadlines *at)
{
	uint64_t now = now_ns(), interval = run->interval_ms * NSEC_PER_MSEC;

	if (now >= at->enable) {
		turn(run, true);
		at->enable = NEVER;
	}
	if (now >= at->stop) {
		end_counting(run, now);
		run->timed_out |= run->workload.pid;
		if (run->workload.pid)
			kill(run->workload.pid, SIGTERM);
	} else if (now >= at->show) {
		show_interval(run, now, COUNTED);
		at->show = now + interval - (now - run->start) % interval;
		if (run->nr_intervals == run->max_intervals)
			end_counting(run, now);
	}
	if (run->end != NEVER)
		*at = (struct deadlines){ NEVER, NEVER, NEVER };
}

/* Once the counting has ended or the output fails, only a command is worth waiting for. */
static bool is_worth_waiting(const struct run *run)
{
	return run->workload.pid || (run->end == NEVER && !ferror(run->output->file));
}

/* Wait for the end, and serve the deadlines, --control and marks. */
static void follow(struct run *run)
{
	struct deadlines at = {
		.enable = after(run->start, run->delay_ms),
		.show = after(run->start, run->interval_ms),
		.stop = after(run->start + MAX(run->delay_ms, 0) * NSEC_PER_MSEC, run->timeout_ms),
	};
	size_t nr_fds = FIRST_RING_FD + run->execs.nr_rings;
	struct pollfd *fds = xcalloc(nr_fds, sizeof(*fds));

	fds[MARKS_FD] = (struct pollfd){ .fd = run->marks.listener, .events = POLLIN };
	fds[CONTROL_FD] = (struct pollfd){ .fd = control_fd(&run->control), .events = POLLIN };
	exec_watch_fds(&run->execs, fds + FIRST_RING_FD);

	while (is_worth_waiting(run) &&
	       workload_wait(&run->workload, run->counters.target, fds, nr_fds,
			     milliseconds_until(MIN(MIN(at.enable, at.show), at.stop)))) {
		if (fds[MARKS_FD].revents)
			mark_server_answer(&run->marks, &run->counters);
		if (fds[CONTROL_FD].revents)
			control_serve(&run->control, turn, run);
		fds[CONTROL_FD].fd = control_fd(&run->control);
		exec_watch_drain(&run->execs);
		for (size_t i = FIRST_RING_FD; i < nr_fds; i++)
			if (fds[i].revents & POLLHUP)
				fds[i].fd = -1;
		meet_deadlines(run, &at);
	}
	free(fds);
}

/* False if something went uncounted. */
static bool collect_totals(struct run *run)
{
	enum outcome at_best;

	run->counters.target->revoked |= exec_watch_finish(&run->execs);
	at_best = counters_are_whole(&run->counters) ? COUNTED : PARTIAL;
	if (run->interval_ms && run->interval_start != run->end)
		show_interval(run, run->end, at_best);
	collect(run, run->interval_ms ? UP_TO_LAST_READ : SINCE_LAST_READ, at_best);
	return mark_server_finish(&run->marks, &run->counters, at_best) && at_best == COUNTED;
}

static int status_of_command(struct run *run)
{
	struct workload *workload = &run->workload;
	int status = workload_finish(workload);

	if (target_is_command(run->counters.target)) {
		series_add(&run->times.user, timeval_ns(&workload->usage.ru_utime));
		series_add(&run->times.system, timeval_ns(&workload->usage.ru_stime));
	}
	if (WIFSIGNALED(workload->status) && !workload_interrupted())
		note("%s: %s", run->command[0], strsignal(WTERMSIG(workload->status)));
	return run->timed_out && status == 128 + SIGTERM && !workload_interrupted() ? 0 : status;
}

int run_measure(struct run *run)
{
	bool whole;

	run->start = now_ns();
	run->end = NEVER;
	run->interval_start = run->start;
	if (!run->delay_ms)
		stopwatch_set(&run->stopwatch, run->start, true);
	counters_start(&run->counters);
	workload_start(&run->workload);
	follow(run);
	if (run->end == NEVER)
		end_counting(run, now_ns());

	series_add(&run->times.elapsed, run->end - run->start);
	whole = collect_totals(run);
	stopwatch_free(&run->stopwatch);
	counters_close(&run->counters);
	return status_of_command(run) ?: whole ? 0 : EXIT_TROUBLE;
}
