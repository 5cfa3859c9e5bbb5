/* SPDX-License-Identifier: GPL-2.0 */
/* Holding the results of stat against a baseline. */
#ifndef STAT_COMPARE_H
#define STAT_COMPARE_H

#include "count/baseline.h"
#include "count/results.h"

/* A percentage in millionths, so that a count right at the limit is judged exactly. */
#define PERCENT	1000000

/* "0.1" or "0.1%", or die. */
uint64_t parse_percent(const char *option, const char *text);

/* The results, summed over the CPUs. Dies if an event was not counted. */
void baseline_of_results(struct baseline *baseline, const struct results *results);

/* Die unless @baseline has a count for each event. */
void require_in_baseline(const struct baseline *baseline, const struct event_list *events);

/* Say how a count has changed; false if it rose by more than @limit. */
bool compare_count(const char *what, uint64_t before, uint64_t now, uint64_t limit);

/* The same for each region of @old or, if it has none, for the whole command. */
bool compare_counts(const struct baseline *old, const struct baseline *new, uint64_t limit);

#endif /* STAT_COMPARE_H */
