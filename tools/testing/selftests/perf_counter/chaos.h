/* SPDX-License-Identifier: GPL-2.0 */
/* Random requests, for the fuzzer and the torture test. */
#ifndef SELFTESTS_PERF_COUNTER_CHAOS_H
#define SELFTESTS_PERF_COUNTER_CHAOS_H

#include <limits.h>

#include "records.h"

__u64 first_seed(void);			/* SEED, or 1 */
unsigned int stress_seconds(void);	/* STRESS_SECONDS, or 0 for a short run */

/* A run has no deadline as a whole; each seed has one from begin_seed() on. */
#define NO_DEADLINE	(INT_MAX / 1000)	/* the harness may count milliseconds */
void begin_seed(__u64 seed);

/* Each thread has a sequence of its own. */
void seed_dice(__u64 seed);
__u64 roll_bits(void);
__u32 roll(__u32 limit);

#define one_in(n)	(!roll(n))
#define pick(array)	((array)[roll(sizeof(array) / sizeof((array)[0]))])

/* Call once, as root, before any of the rest. Returns top_cgroup(). */
int prepare_chaos(void);

__u64 random_period(void);

/* A request for which no EINVAL is due, if it is a leader or matches its leader. */
struct perf_counter_hw_event random_event(bool cpu_wide, bool hardware);

static inline bool is_hardware(const struct perf_counter_hw_event *event)
{
	return event->config & PERF_COUNTER_RAW_FLAG || !(event->config >> PERF_COUNTER_TYPE_SHIFT);
}

static inline bool inherits(const struct perf_counter_hw_event *event)
{
	return event->inherit || event->inherit_once || event->inherit_thread;
}

void make_member(struct perf_counter_hw_event *event, const struct perf_counter_hw_event *leader);

/* One of a few cgroups that come and go, or -1. The caller closes it. */
int open_random_cgroup(void);
/* Try to move process @pid to one, and to remove another. */
void shuffle_cgroups(pid_t pid);

/* Have @fd send the caller a signal that prepare_chaos() blocked. */
void request_random_signal(int fd);
void discard_signals(void);

/* Cause events of one kind or another. */
void random_work(void);

/* Run @fn in a thread that nobody joins, with a random argument to seed it. */
void spawn_thread(void *(*fn)(void *));

/* @call must succeed, or fail with one of the errno values that follow. */
#define MAY_FAIL(call, ...) \
	check_allowed(__FILE__, __LINE__, #call, (long)(call), (const int[]){ __VA_ARGS__, 0 })
long check_allowed(const char *file, int line, const char *text, long ret, const int *allowed);

#endif /* SELFTESTS_PERF_COUNTER_CHAOS_H */
