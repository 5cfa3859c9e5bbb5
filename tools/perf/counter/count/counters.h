/* SPDX-License-Identifier: GPL-2.0 */
/* The open counters of one run of stat. */
#ifndef STAT_COUNTERS_H
#define STAT_COUNTERS_H

#include <perf_counter/group.h>

#include "count/results.h"
#include "target/target.h"

/* One group on one site. */
struct instance {
	struct perf_counter_group	*group;
	size_t				sheet;
	size_t				first;	/* its leader's place among the supported events */
	struct perf_counter_values	last;
};

struct counters {
	struct event_list	*events;
	struct target		*target;
	struct results		*results;
	bool			per_cpu;
	bool			start_disabled;

	/* In the order of the events. */
	struct instance		*instances;
	size_t			nr_instances;
	size_t			nr_supported;
};

/* Open the events on each site. Name those that the machine lacks, and die of the rest. */
void counters_open(struct counters *counters);
void counters_enable(struct counters *counters);
void counters_disable(struct counters *counters);
void counters_close(struct counters *counters);

/* False, after saying why, if a part of the target went uncounted. */
bool counters_are_whole(const struct counters *counters);

/* Add what was counted since the last call to the results, as one more run. */
void counters_collect(struct counters *counters, enum outcome at_best);

#endif /* STAT_COUNTERS_H */
