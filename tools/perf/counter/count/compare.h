/* SPDX-License-Identifier: GPL-2.0 */
/* The results of stat as a benchmark, and the verdict on that in stat's words. */
#ifndef STAT_COMPARE_H
#define STAT_COMPARE_H

#include "count/baseline.h"
#include "count/results.h"

/* The results, summed over the CPUs. Dies if an event was not counted. */
void baseline_of_results(struct benchmark *baseline, const struct results *results);

/* Die unless @baseline has a count for each event. */
void require_in_baseline(const struct benchmark *baseline, const struct event_list *events);

/*
 * Say how the counts have changed in each region of @old or, if it has none, in the whole
 * command; and in each cgroup. Return false if one rose by more than @limit, which is as
 * from parse_percent().
 */
bool compare_counts(const struct benchmark *old, const struct benchmark *new, uint64_t limit);

#endif /* STAT_COMPARE_H */
