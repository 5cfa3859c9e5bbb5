/* SPDX-License-Identifier: GPL-2.0 */
/* The open counters of one run of stat. */
#ifndef STAT_COUNTERS_H
#define STAT_COUNTERS_H

#include <perf_counter/group.h>

#include "count/results.h"
#include "target/target.h"

/* One group on one site or, outside the core, on one place. */
struct instance {
	struct perf_counter_group	*group;
	size_t				site;
	const size_t			*events;	/* each member's place in the list */
	struct perf_counter_values	last;
	bool				error_state;

	/* For one that is never switched off: see runs_on() */
	bool				paused;
	struct perf_counter_values	at_pause, in_pauses;
};

struct counters {
	struct event_list	*events;
	struct target		*target;
	struct results		*results;
	bool			start_disabled;
	bool			switched;	/* they may be disabled while the target runs */

	struct parts		parts;		/* one for each sheet of the results */
	/* In the order of the events. */
	struct instance		*instances;
	size_t			nr_instances;
	size_t			*members;	/* what their @events point into */
	bool			were_enabled;	/* by us or by the exec, and not by a prctl */
};

static inline bool is_native(const struct instance *instance)
{
	return perf_counter_group_backend(instance->group) == PERF_COUNTER_BACKEND_NATIVE;
}

static inline bool is_uncore(const struct instance *instance)
{
	return perf_counter_group_event(instance->group, 0)->flags & PERF_COUNTER_UNCORE;
}

/* Enable those that no exec will, or with @start_disabled, get ready for that. */
void counters_start(struct counters *counters);
void counters_enable(struct counters *counters);
void counters_disable(struct counters *counters);
void counters_close(struct counters *counters);

/* False, after saying why, if a part of the target went uncounted. */
bool counters_are_whole(const struct counters *counters);

enum span {
	SINCE_LAST_READ,
	UP_TO_LAST_READ,
};

/* @tallies has one for each event of the first sheet, then of the second, and so on. */
static inline struct tally *tally_of(const struct counters *counters, struct tally *tallies,
				     size_t site, size_t event)
{
	return &tallies[counters->parts.of_site[site] * counters->events->nr + event];
}

/* Add to @tallies what was counted in @span. */
void counters_read(struct counters *counters, struct tally *tallies, enum span span);

#endif /* STAT_COUNTERS_H */
