/* SPDX-License-Identifier: GPL-2.0 */
/*
 * What a sample holds. It is built in a buffer of this CPU, since its size is known
 * only afterwards.
 */
#ifndef _PERF_COUNTER_SAMPLE_RECORD_H
#define _PERF_COUNTER_SAMPLE_RECORD_H

#include "core/counter.h"
#include "sample/site.h"

const struct perf_counter_event_header *
perf_counter_build_sample(struct perf_counter_instance *inst, const struct perf_counter_site *site);

#endif /* _PERF_COUNTER_SAMPLE_RECORD_H */
