/* SPDX-License-Identifier: GPL-2.0 */
/* The counters of one stat command, and a table of what they counted. */
#ifndef STAT_COUNTERS_H
#define STAT_COUNTERS_H

#include <stdbool.h>
#include <stdint.h>
#include <perf_counter/group.h>

#include "target/target.h"

/* From better to worse: a sum is as bad as its worst part. */
enum outcome {
	COUNTED,
	NOT_COUNTED,
	ERROR_STATE,
	NOT_SUPPORTED,
};

/* Over the runs so far. A long double holds every 64-bit count exactly. */
struct series {
	long double	mean;
	long double	squares;	/* of the distances from the mean */
	unsigned long	nr;
};

void series_add(struct series *series, long double value);

/* The standard error of the mean, in percent of the mean, as perf gives it. */
double series_spread(const struct series *series);

struct result {
	enum outcome	outcome;
	struct series	count;
	uint64_t	enabled, running;	/* summed over the runs */
};

struct counters {
	struct perf_counter_event	*events;
	size_t				nr_events;
	bool				per_cpu;
	bool				unscaled;
	bool				start_disabled;

	/* A result for each event, in one column or in one for each CPU. */
	struct result			*results;
	size_t				nr_columns;

	const struct target		*target;
	bool				*unsupported;
	struct instance			*instances;
	size_t				nr_instances;
};

static inline struct result *result_of(const struct counters *counters, size_t event,
				       size_t column)
{
	return &counters->results[event * counters->nr_columns + column];
}

static inline bool is_clock(const struct perf_counter_event *event)
{
	return event->flags & PERF_COUNTER_NANOSECONDS;
}

/* Append a list of events, or die. */
void counters_add(struct counters *counters, const char *names);

/* Open them on each site. Name those that the machine lacks, and die of the rest. */
void counters_open(struct counters *counters, const struct target *target);
void counters_enable(struct counters *counters);
void counters_disable(struct counters *counters);
void counters_close(struct counters *counters);

/* Add what was counted since the last call to the results, as one more run. */
void counters_collect(struct counters *counters);
void counters_clear_results(struct counters *counters);

#endif /* STAT_COUNTERS_H */
