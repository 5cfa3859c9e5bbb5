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

/* A disabled event that counts this thread in user mode */
#define EVENT(id, ...)	(&(struct perf_event_attr){				\
	.size = sizeof(struct perf_event_attr), .config = PERF_COUNT_HW_##id,	\
	.disabled = 1, .exclude_kernel = 1, __VA_ARGS__ })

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
