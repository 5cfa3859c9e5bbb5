// SPDX-License-Identifier: GPL-2.0
/* System calls on counters, and what counters add to switches and forks. */
#include <sys/prctl.h>

#include "bench.h"

#define SLEEPING_COPIES	8

static struct counters counters;

/* Return the first. */
static int add_counters_and_copies(const struct setup *setup)
{
	add_counters(&counters, setup);
	if (setup->scope == INHERITED)
		add_sleepers(SLEEPING_COPIES);
	return counters.fd[0];
}

struct cost measure_read(const struct setup *setup)
{
	int fd = add_counters_and_copies(setup);
	struct cost cost;
	__u64 count;

	cost = CHEAPEST(nr_runs, read(fd, &count, sizeof(count)) == sizeof(count));
	require_counts(&counters, HERE, 1);
	return cost;
}

struct cost measure_group_read(const struct setup *setup)
{
	ssize_t size = (1 + setup->nr) * sizeof(__u64);
	int leader = add_counters_and_copies(setup);
	__u64 values[1 + PERF_COUNTER_MAX_MEMBERS];
	struct cost cost;

	cost = CHEAPEST(nr_runs, read(leader, values, size) == size);
	require_group_counts(leader, setup->nr);
	return cost;
}

/* In a group, only the leader is switched: it gates its members. */
struct cost measure_toggle(const struct setup *setup)
{
	int leader = add_counters_and_copies(setup);
	struct cost cost = CHEAPEST(nr_runs, toggle(leader));

	require_counts(&counters, HERE, 1);
	must(ioctl(leader, PERF_COUNTER_IOC_DISABLE, 0));
	require_counts(&counters, HERE, 0);
	return cost;
}

/* Both sides use the same numbers. */
static inline bool toggle_all(void)
{
	return !prctl(PR_TASK_PERF_EVENTS_DISABLE, 0, 0, 0, 0) &&
	       !prctl(PR_TASK_PERF_EVENTS_ENABLE, 0, 0, 0, 0);
}

struct cost measure_prctl_toggle(const struct setup *setup)
{
	struct cost cost;

	add_counters(&counters, setup);
	cost = CHEAPEST(nr_runs, toggle_all());
	require_counts(&counters, HERE, 1);
	must(prctl(PR_TASK_PERF_EVENTS_DISABLE, 0, 0, 0, 0));
	require_counts(&counters, HERE, 0);
	return cost;
}

/* A child's work is counted if the scope takes it in, and only then. */
static void require_scope(const struct counters *checked)
{
	enum scope scope = checked->setup.scope;

	require_counts(checked, HERE | IN_CHILD, scope == INHERITED || scope == WHOLE_CPU ? 2 : 1);
}

struct cost measure_switch(const struct setup *setup)
{
	struct cost cost;

	add_counters(&counters, setup);
	cost = cost_of_switch(NULL);
	require_scope(&counters);
	return cost;
}

static void time_switch(void *cost)
{
	*(struct cost *)cost = cost_of_switch(NULL);
}

/* Between two new threads, which have copies if the counters are inherited, and else none. */
struct cost measure_switch_of_others(const struct setup *setup)
{
	struct cost cost;

	add_counters(&counters, setup);
	in_new_thread(time_switch, &cost);
	require_scope(&counters);
	return cost;
}

static void add_partners_counters(void)
{
	static struct counters partners;

	add_counters(&partners, &counters.setup);
	require_counts(&partners, HERE, 1);
}

struct cost measure_switch_both(const struct setup *setup)
{
	struct cost cost;

	add_counters(&counters, setup);
	cost = cost_of_switch(add_partners_counters);
	require_scope(&counters);
	return cost;
}

/* With as many others open as @setup says, which may be none. */
struct cost measure_open_close(const struct setup *setup)
{
	struct call call = prepare_call(setup, 0);
	struct setup one_more = *setup;
	struct cost cost;

	add_counters(&counters, setup);
	cost = cost_of_open_close(&call);
	one_more.nr++;
	add_counters(&counters, &one_more);
	require_counts(&counters, HERE, 1);
	return cost;
}

struct cost measure_fork(const struct setup *setup)
{
	struct cost cost;

	add_counters(&counters, setup);
	cost = cost_of_fork();
	require_scope(&counters);
	return cost;
}
