/* SPDX-License-Identifier: GPL-2.0 */
/*
 * Who belongs to a group. A group is stopped while that changes, and started
 * again as of the same instant, so that its times show no gap.
 */
#ifndef _PERF_COUNTER_SCHED_MEMBERS_H
#define _PERF_COUNTER_SCHED_MEMBERS_H

#include "core/instance.h"

bool perf_counter_has_room(const struct perf_counter_instance *first);
void perf_counter_add(struct perf_counter_instance *inst, void *leader);
void perf_counter_take_out(struct perf_counter_instance *inst);
void perf_counter_take_out_group(struct perf_counter_instance *leader);
void perf_counter_set_mapped(struct perf_counter_instance *inst);

#endif /* _PERF_COUNTER_SCHED_MEMBERS_H */
