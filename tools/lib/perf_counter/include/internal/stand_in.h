/* SPDX-License-Identifier: (LGPL-2.1 OR BSD-2-Clause) */
/* Which of the emulator's counts only stand in for their events. The tool asks that of files. */
#ifndef LIBPC_STAND_IN_H
#define LIBPC_STAND_IN_H

#include <stdbool.h>
#include <perf_counter/event.h>

/* Of a hardware or a raw event. Instructions, branches and conditional branches are real. */
static inline bool libpc_is_stand_in(__u64 config, bool is_intel)
{
	switch (config) {
	case PERF_COUNTER_CONFIG(PERF_COUNTER_TYPE_HARDWARE, PERF_COUNTER_HW_INSTRUCTIONS):
	case PERF_COUNTER_CONFIG(PERF_COUNTER_TYPE_HARDWARE, PERF_COUNTER_HW_BRANCH_INSTRUCTIONS):
	case PERF_COUNTER_RAW(0x00c0):
		return false;
	case PERF_COUNTER_RAW(0x00c4):
	case PERF_COUNTER_RAW(0x01c4):
		return !is_intel;
	case PERF_COUNTER_RAW(0x00c2):
	case PERF_COUNTER_RAW(0x00d1):
		return is_intel;
	default:
		return true;
	}
}

/* What users are told of an event that has %PERF_COUNTER_MODELLED. */
static inline const char *libpc_emulation_word(unsigned int flags)
{
	return flags & PERF_COUNTER_SIMULATED ? "simulated" : "stand-in";
}

#endif /* LIBPC_STAND_IN_H */
