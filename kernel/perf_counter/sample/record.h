/* SPDX-License-Identifier: GPL-2.0 */
/*
 * What a sample holds. It is built in a buffer of this CPU, so that a ring which
 * several CPUs share is locked for the copy alone.
 */
#ifndef _PERF_COUNTER_SAMPLE_RECORD_H
#define _PERF_COUNTER_SAMPLE_RECORD_H

#include "core/counter.h"
#include "sample/site.h"

const struct perf_counter_event_header *
perf_counter_build_sample(struct perf_counter_instance *inst, const struct perf_counter_site *site);
void perf_counter_task_ids(const struct perf_counter *counter, struct task_struct *task,
			   u32 *pid, u32 *tid);

#endif /* _PERF_COUNTER_SAMPLE_RECORD_H */
