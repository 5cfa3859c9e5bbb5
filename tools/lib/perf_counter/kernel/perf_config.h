/* SPDX-License-Identifier: (LGPL-2.1 OR BSD-2-Clause) */
/* What perf_events calls our events. */
#ifndef LIBPC_KERNEL_PERF_CONFIG_H
#define LIBPC_KERNEL_PERF_CONFIG_H

#include <stdbool.h>
#include <linux/perf_event.h>
#include <perf_counter/event.h>

/* Most have the same number, as do the three parts of a cache event. */
static inline bool libpc_perf_hardware_config(__u64 id, struct perf_event_attr *attr)
{
	attr->type = PERF_TYPE_HARDWARE;
	switch (id) {
	case PERF_COUNTER_HW_CPU_CYCLES ... PERF_COUNTER_HW_BUS_CYCLES:
		attr->config = id;
		return true;
	case PERF_COUNTER_HW_REF_CYCLES:
		attr->config = PERF_COUNT_HW_REF_CPU_CYCLES;
		return true;
	case PERF_COUNTER_HW_STALLED_CYCLES_FRONTEND:
		attr->config = PERF_COUNT_HW_STALLED_CYCLES_FRONTEND;
		return true;
	case PERF_COUNTER_HW_STALLED_CYCLES_BACKEND:
		attr->config = PERF_COUNT_HW_STALLED_CYCLES_BACKEND;
		return true;
	case PERF_COUNTER_HW_CACHE(0, 0, 0) ... PERF_COUNTER_HW_CACHE(0xf, 0xf, 0xf):
		attr->type = PERF_TYPE_HW_CACHE;
		attr->config = (id >> 8 & 0xf) | (id >> 4 & 0xf) << 8 | (id & 0xf) << 16;
		return true;
	default:
		return false;
	}
}

/* Sets the type and config of @attr. False if there is no such event. */
static inline bool libpc_perf_config(__u64 config, struct perf_event_attr *attr)
{
	if (config & PERF_COUNTER_RAW_FLAG) {
		attr->type = PERF_TYPE_RAW;
		attr->config = config & ~PERF_COUNTER_RAW_FLAG;
		return true;
	}

	attr->config = config & PERF_COUNTER_ID_MASK;
	switch (config >> PERF_COUNTER_TYPE_SHIFT) {
	case PERF_COUNTER_TYPE_HARDWARE:
		return libpc_perf_hardware_config(attr->config, attr);
	case PERF_COUNTER_TYPE_SOFTWARE:
		attr->type = PERF_TYPE_SOFTWARE;
		return attr->config <= PERF_COUNTER_SW_PAGE_FAULTS_MAJ;
	case PERF_COUNTER_TYPE_TRACEPOINT:
		attr->type = PERF_TYPE_TRACEPOINT;
		return true;
	default:
		return false;
	}
}

#endif /* LIBPC_KERNEL_PERF_CONFIG_H */
