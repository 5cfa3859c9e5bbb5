// SPDX-License-Identifier: GPL-2.0
#include <stdlib.h>
#include <string.h>
#include <sys/param.h>
#include <sys/wait.h>

#include "count/run.h"
#include "util/util.h"

#define NEVER		UINT64_MAX
#define ATTACH_TRIES	10

void run_prepare(struct run *run)
{
	struct target *target = run->counters.target;
	pid_t command;

	workload_prepare(&run->workload, run->command);
	for (int tries = 1; ; tries++) {
		target_resolve(target, run->workload.pid);
		counters_open(&run->counters);
		if (!target->missed_threads || tries == ATTACH_TRIES)
			break;
		counters_close(&run->counters);
	}

	command = target_is_command(target) ? run->workload.pid : 0;
	mark_server_start(&run->marks, run->interval_ms ? 0 : command);
	run->execs = (struct exec_watch){};
	if (command && perf_counter_backend(NULL) == PERF_COUNTER_BACKEND_PERF_EVENTS)
		exec_watch_start(&run->execs, command, !target->no_inherit);
}

static void show_interval(struct run *run, uint64_t start, uint64_t *previous,
			  enum outcome at_best)
{
	uint64_t now = now_ns();

	counters_collect(&run->counters, at_best);
	output_interval(run->output, now - start, now - *previous);
	results_clear(run->counters.results);
	*previous = now;
}

static int milliseconds_until(uint64_t deadline)
{
	uint64_t now = now_ns();

	if (deadline == NEVER)
		return -1;
	return deadline > now ? howmany(deadline - now, NSEC_PER_MSEC) : 0;
}

/* Wait for the end, and serve -D, -I and marks. Return when the last interval began. */
static uint64_t follow(struct run *run, uint64_t start)
{
	uint64_t interval = run->interval_ms * NSEC_PER_MSEC, previous = start;
	uint64_t delay = MAX(run->delay_ms, 0) * NSEC_PER_MSEC;
	uint64_t enable_at = delay ? start + delay : NEVER;
	uint64_t show_at = interval ? start + interval : NEVER;
	size_t nr_fds = 1 + run->execs.nr_rings;
	struct pollfd *fds = xcalloc(nr_fds, sizeof(*fds));

	fds[0] = (struct pollfd){ .fd = run->marks.listener, .events = POLLIN };
	exec_watch_fds(&run->execs, fds + 1);

	/* Once the output fails, only a command is worth waiting for. */
	while ((run->workload.pid || !ferror(run->output->file)) &&
	       workload_wait(&run->workload, run->counters.target, fds, nr_fds,
			     milliseconds_until(MIN(enable_at, show_at)))) {
		if (fds[0].revents)
			mark_server_answer(&run->marks, &run->counters);
		exec_watch_drain(&run->execs);
		for (size_t i = 1; i < nr_fds; i++)
			if (fds[i].revents & POLLHUP)
				fds[i].fd = -1;

		if (now_ns() >= enable_at) {
			counters_enable(&run->counters);
			enable_at = NEVER;
		}
		if (now_ns() >= show_at) {
			show_interval(run, start, &previous, COUNTED);
			show_at = previous + interval - (previous - start) % interval;
		}
	}
	free(fds);
	return previous;
}

/* False if something went uncounted. */
static bool collect(struct run *run, uint64_t start, uint64_t last_interval)
{
	enum outcome at_best;

	run->counters.target->revoked |= exec_watch_finish(&run->execs);
	at_best = counters_are_whole(&run->counters) ? COUNTED : PARTIAL;
	if (run->interval_ms)
		show_interval(run, start, &last_interval, at_best);
	else
		counters_collect(&run->counters, at_best);
	return mark_server_finish(&run->marks, &run->counters, at_best) && at_best == COUNTED;
}

static uint64_t nanoseconds(const struct timeval *time)
{
	return time->tv_sec * NSEC_PER_SEC + time->tv_usec * 1000ULL;
}

int run_measure(struct run *run)
{
	bool of_command = target_is_command(run->counters.target), whole;
	struct workload *workload = &run->workload;
	uint64_t start = now_ns(), last_interval;
	int status;

	if (!run->delay_ms && !of_command)
		counters_enable(&run->counters);
	workload_start(workload);
	last_interval = follow(run, start);
	if (!of_command)
		counters_disable(&run->counters);
	series_add(&run->times.elapsed, now_ns() - start);
	whole = collect(run, start, last_interval);
	counters_close(&run->counters);
	status = workload_finish(workload);

	if (of_command) {
		series_add(&run->times.user, nanoseconds(&workload->usage.ru_utime));
		series_add(&run->times.system, nanoseconds(&workload->usage.ru_stime));
	}
	if (WIFSIGNALED(workload->status) && !workload_interrupted())
		note("%s: %s", run->command[0], strsignal(WTERMSIG(workload->status)));
	return status ?: whole ? 0 : EXIT_TROUBLE;
}
