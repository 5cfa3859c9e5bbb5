// SPDX-License-Identifier: GPL-2.0
#include <inttypes.h>
#include <time.h>

#include "record/short_tasks.h"
#include "util/util.h"

/* What a round's counts are worth a round later. */
#define FADING		0.93

/* Sample faster once the usual period would miss the first share, until it is below the second. */
#define SHARE_TO_HURRY	0.03
#define SHARE_TO_REST	0.01
#define SHARE_TO_TELL	0.05

/* Fewer threads than this miss too little to matter, however idle the rest is. */
#define MIN_EXITS	6
#define MIN_TO_TELL	50

/* Rounds are short at first and while threads end, so that the faster clock starts soon. */
#define SHORT_ROUND_MS	10
#define LONG_ROUND_MS	50
#define FIRST_ROUNDS	20
#define EXITS_TO_WATCH	0.1

/*
 * A recorder that has waited so long for a CPU in one round can barely keep up as it is.
 * It must then have had so many easy rounds before it asks for more samples.
 */
#define MAX_WAIT_MS	10
#define ROUNDS_TO_WAIT	30

void short_tasks_add_sample(struct short_tasks *tasks, uint64_t period)
{
	tasks->recent_time += period;
	tasks->sampled_time += period;
}

void short_tasks_add_exit(struct short_tasks *tasks)
{
	tasks->recent_exits++;
	tasks->exits++;
	tasks->missed_time += (tasks->is_fast ? tasks->fast_period : tasks->usual_period) / 2;
}

static bool is_short_of_cpu(struct short_tasks *tasks)
{
	struct timespec used;
	uint64_t time_off;

	clock_gettime(CLOCK_THREAD_CPUTIME_ID, &used);
	time_off = now_ns() - (used.tv_sec * NSEC_PER_SEC + used.tv_nsec);
	if (tasks->time_off &&
	    time_off > tasks->time_off + (tasks->round_ms + MAX_WAIT_MS) * NSEC_PER_MSEC)
		tasks->rounds_to_wait = ROUNDS_TO_WAIT;
	else if (tasks->rounds_to_wait)
		tasks->rounds_to_wait--;
	tasks->time_off = time_off;
	return tasks->rounds_to_wait;
}

bool short_tasks_end_round(struct short_tasks *tasks)
{
	double missed = tasks->recent_exits * tasks->usual_period / 2;
	bool has_fast_clock = tasks->fast_period < tasks->usual_period;
	bool was_fast = tasks->is_fast, is_alert;

	if (!has_fast_clock || is_short_of_cpu(tasks))
		tasks->is_fast = false;
	else if (was_fast)
		tasks->is_fast = tasks->recent_exits >= 1 &&
				 missed > SHARE_TO_REST * tasks->recent_time;
	else
		tasks->is_fast = tasks->recent_exits >= MIN_EXITS &&
				 missed > SHARE_TO_HURRY * tasks->recent_time;
	is_alert = ++tasks->rounds < FIRST_ROUNDS || tasks->recent_exits > EXITS_TO_WATCH;
	tasks->round_ms = has_fast_clock && is_alert ? SHORT_ROUND_MS : LONG_ROUND_MS;
	tasks->recent_exits *= FADING;
	tasks->recent_time *= FADING;
	return tasks->is_fast != was_fast;
}

void short_tasks_explain(const struct short_tasks *tasks)
{
	double whole = tasks->sampled_time + tasks->missed_time;

	if (tasks->exits >= MIN_TO_TELL && tasks->missed_time > SHARE_TO_TELL * whole)
		note("perf_events does not sample a thread's last part of a period, so %" PRIu64
		     " short ones may lack %.0f%% of the time; try a higher -F, or -a",
		     tasks->exits, 100 * tasks->missed_time / whole);
}
