/* SPDX-License-Identifier: GPL-2.0 */
/*
 * perf_events starts each new thread on a whole period, and forgets what is left over
 * when the thread ends. So a thread lacks half a period on average, and a very short one
 * is never sampled. This estimates that loss for a clock, and says when it is worth
 * sampling faster.
 */
#ifndef RECORD_SHORT_TASKS_H
#define RECORD_SHORT_TASKS_H

#include <stdbool.h>
#include <stdint.h>

/* Zero it and set the periods, which are equal if there is no faster clock. */
struct short_tasks {
	uint64_t usual_period, fast_period;
	bool is_fast;
	int round_ms;			/* how long the next round should be */
	uint64_t rounds;

	/* Older rounds count for less and less in these. */
	double recent_exits, recent_time;
	uint64_t time_off;		/* the clock, less the recorder's CPU time */
	unsigned int rounds_to_wait;

	uint64_t exits, sampled_time, missed_time;
};

void short_tasks_add_sample(struct short_tasks *tasks, uint64_t period);
void short_tasks_add_exit(struct short_tasks *tasks);

/* Return: whether tasks->is_fast has changed. */
bool short_tasks_end_round(struct short_tasks *tasks);

/* Says how much went unsampled, if that matters. */
void short_tasks_explain(const struct short_tasks *tasks);

#endif /* RECORD_SHORT_TASKS_H */
