/* SPDX-License-Identifier: GPL-2.0 */
/*
 * What the samples of a wall clock say of a wait.
 *
 * Periods go on through a wait as they do on the CPU, so each state of a thread gets
 * its share of them however short its stretches are. All that end in one stretch make
 * one sample.
 */
#ifndef _PERF_COUNTER_SAMPLE_WAIT_H
#define _PERF_COUNTER_SAMPLE_WAIT_H

#include "core/counter.h"
#include "sample/site.h"

/* In order of time. A switch puts samples of the first off if it has taken too many. */
enum perf_counter_wait_part { WAIT_BEFORE, WAIT_ASLEEP, WAIT_FOR_CPU, NR_WAIT_PARTS };

void perf_counter_describe_wait(const struct perf_counter_instance *inst, unsigned long ip,
				struct perf_counter_wait *parts);
struct perf_counter_site perf_counter_site_of_wait(struct perf_counter_instance *inst,
						   struct perf_counter_wait *part);

#endif /* _PERF_COUNTER_SAMPLE_WAIT_H */
