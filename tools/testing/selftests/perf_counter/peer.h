/* SPDX-License-Identifier: GPL-2.0 */
/*
 * perf_events, as the other user of the PMU. Its ENABLE, DISABLE and RESET are ours,
 * and so is the layout of what read() gives, so the same helpers serve both.
 */
#ifndef SELFTESTS_PERF_COUNTER_PEER_H
#define SELFTESTS_PERF_COUNTER_PEER_H

#include <linux/perf_event.h>

#include "helpers.h"

#define WATCHDOG	"/proc/sys/kernel/nmi_watchdog"

/* PEER(INSTRUCTIONS, .pinned = 1) counts user mode. */
#define PEER(id, ...) \
	(&(struct perf_event_attr){ .config = PERF_COUNT_HW_##id, .exclude_kernel = 1, \
				    __VA_ARGS__ })

/* On a hybrid, the event counts only on the kind of core that @cpu or the caller is on. */
int open_peer(struct perf_event_attr *attr, pid_t pid, int cpu, int leader);

/* As open_branch_group() */
int open_peer_group(pid_t pid, int cpu, int size, bool pinned);

/* A counter that samples the IP into a ring, which is never read until the end */
struct peer_ring {
	int fd;
	struct perf_event_mmap_page *page;
};

void stop_throttling_peer(void);
struct peer_ring open_peer_ring(struct perf_event_attr *attr);
/* Counts the samples; the IP of each must lie between @start and @end. */
__u64 close_peer_ring(struct peer_ring ring, const void *start, const void *end);

/* The general counters of the CPU that the caller is on */
int general_counters_here(void);

/* Go to a CPU that has no more general counters than all have. */
void pin_to_smallest_core(void);

/* No hardware counter is left on any thread, so a sole owner can come. */
void check_no_thread_counts(void);

/* A CPU's figure in the row of /proc/interrupts that has this @name */
long long interrupts_on(const char *name, int cpu);

#endif /* SELFTESTS_PERF_COUNTER_PEER_H */
