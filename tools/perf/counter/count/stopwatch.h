/* SPDX-License-Identifier: GPL-2.0 */
/* The events that the tool takes by itself: duration_time, user_time and system_time. */
#ifndef STAT_STOPWATCH_H
#define STAT_STOPWATCH_H

#include "count/counters.h"
#include "target/workload.h"

#define NR_TIMES	(PERF_COUNTER_TOOL_SYSTEM_TIME + 1)

/* Nanoseconds, for each of enum perf_counter_tool_id. Only the first site has a duration. */
struct site_times {
	uint64_t	clock[NR_TIMES];	/* as last seen */
	uint64_t	sum[NR_TIMES];		/* of what passed while it ran */
	uint64_t	shown[NR_TIMES];	/* the sums at the last reading */
	bool		gone;
};

struct stopwatch {
	const struct counters	*counters;
	const struct workload	*workload;
	struct site_times	*sites;		/* NULL if no event needs them */
	bool			needs_cpu_times, running, has_run;
};

/* It starts stopped. */
void stopwatch_init(struct stopwatch *watch, const struct counters *counters,
		    const struct workload *workload);

/* Bring it up to @now, and have it run from then on or not. */
void stopwatch_set(struct stopwatch *watch, uint64_t now, bool running);

/* As counters_read(), up to the last stopwatch_set(). */
void stopwatch_read(struct stopwatch *watch, struct tally *tallies, enum span span);

void stopwatch_free(struct stopwatch *watch);

#endif /* STAT_STOPWATCH_H */
