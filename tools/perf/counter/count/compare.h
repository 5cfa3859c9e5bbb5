/* SPDX-License-Identifier: GPL-2.0 */
/* Holding the results of stat against a baseline. */
#ifndef STAT_COMPARE_H
#define STAT_COMPARE_H

#include "count/baseline.h"
#include "count/counters.h"

/* A percentage in millionths, so that a count right at the limit is judged exactly. */
#define PERCENT	1000000

/* "0.1" or "0.1%", or die. */
uint64_t parse_percent(const char *option, const char *text);

/* The results, summed over the columns. Dies if an event was not counted. */
void baseline_of_results(struct baseline *baseline, const struct counters *counters);

/* Die unless @baseline has a count for each event. */
void require_in_baseline(const struct baseline *baseline, const struct counters *counters);

/* Say how each count has changed; false if one rose by more than @limit. */
bool compare_counts(const struct baseline *old, const struct baseline *new, uint64_t limit);

#endif /* STAT_COMPARE_H */
