/* SPDX-License-Identifier: GPL-2.0 */
/* Mainline's perf_events, as the emulator's tests use it. */
#ifndef EVENTS_H
#define EVENTS_H

#include <sched.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>
#include <sys/syscall.h>
#include <linux/perf_event.h>

#include "test.h"

/* On a hybrid CPU, the type of the kind of core under test; else 0 */
extern __u64 core_type;

/* A disabled event that counts this thread in user mode */
#define ANY_EVENT(kind, code, ...)	(&(struct perf_event_attr){			\
	.size = sizeof(struct perf_event_attr), .type = (kind), .config = (code),	\
	.disabled = 1, .exclude_kernel = 1, __VA_ARGS__ })

#define EVENT(id, ...)	\
	ANY_EVENT(PERF_TYPE_HARDWARE, PERF_COUNT_HW_##id | core_type << 32, __VA_ARGS__)

#define CACHE_EVENT(cache, operation, result)						\
	ANY_EVENT(PERF_TYPE_HW_CACHE, PERF_COUNT_HW_CACHE_##cache | core_type << 32 |	\
		  PERF_COUNT_HW_CACHE_OP_##operation << 8 |				\
		  PERF_COUNT_HW_CACHE_RESULT_##result << 16)

#define RAW_EVENT(code)	ANY_EVENT(core_type ?: PERF_TYPE_RAW, code)

static inline int try_open(struct perf_event_attr *attr, int group)
{
	return syscall(__NR_perf_event_open, attr, 0, -1, group, 0);
}

#define open_event(attr)	CHECK_SYS(try_open(attr, -1))

static inline __u64 read_count(int fd)
{
	__u64 count;

	CHECK_EQ(read(fd, &count, sizeof(count)), sizeof(count));
	return count;
}

static inline void pin_to_cpu(int cpu)
{
	cpu_set_t set;

	CPU_ZERO(&set);
	CPU_SET(cpu, &set);
	CHECK_SYS(sched_setaffinity(0, sizeof(set), &set));
}

/*
 * Enable @fd, call @routine, and disable @fd (routines.S). In user mode, that is
 * the routine's own instructions and branches, and this many more.
 */
#define EXTRA_INSNS	5
#define EXTRA_BRANCHES	3

void measure(int fd, const char *routine, unsigned long turns, void *data);

extern const char loop[], loop_end[], touch_pages[], system_calls[];
extern const char split_locks[], rewrites[], rewrites_end[];

#endif
