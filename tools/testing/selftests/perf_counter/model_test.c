// SPDX-License-Identifier: GPL-2.0
/*
 * The group scheduler against a model of its rules. Each step makes one random
 * change to the groups of this thread and of its CPU, runs a loop, and checks
 * what each group counted. SEED repeats a run, and STEPS makes it longer.
 *
 * Every hardware event is one that any general register takes, so that whether
 * groups fit is a matter of adding up.
 */
#include <sys/resource.h>

#include "helpers.h"
#include "test.h"

#define MAX_GROUPS	8
#define MAX_SIZE	10
#define TURNS		20000
#define STEPS_PER_ROUND	25

struct group {
	int fds[MAX_SIZE];
	int size;		/* 0 for a free slot */
	bool wide, software, pinned, exclusive;
	bool enabled, error;
	struct group_reading start, gain;
};

/* What some groups ask of the PMU together. */
struct demand {
	int groups, registers, for_threads;
	bool exclusive;
};

static struct group groups[MAX_GROUPS];
static int cpu, reserve;

/* The group in use that follows @g; the first for NULL. */
static struct group *after(struct group *g)
{
	for (g = g ? g + 1 : groups; g < groups + MAX_GROUPS; g++)
		if (g->size)
			return g;
	return NULL;
}

static struct demand with(struct demand sum, const struct group *g)
{
	sum.groups++;
	sum.registers += g->size;
	sum.for_threads += g->wide ? 0 : g->size;
	sum.exclusive |= g->exclusive;
	return sum;
}

static bool fits(struct demand demand)
{
	return demand.registers <= machine()->general_counters &&
	       demand.for_threads <= machine()->general_counters - reserve &&
	       !(demand.exclusive && demand.groups > 1);
}

static bool wants_pmu(const struct group *g)
{
	return g->enabled && !g->error && !g->software;
}

static struct demand pinned_demand(bool threads_too)
{
	struct demand demand = {};

	for (struct group *g = after(NULL); g; g = after(g))
		if (wants_pmu(g) && g->pinned && (g->wide || threads_too))
			demand = with(demand, g);
	return demand;
}

/* The changes */

static void grow(struct group *g)
{
	struct perf_counter_hw_event event = {
		.config		= g->software ? SW(TASK_CLOCK) : HW(BRANCH_INSTRUCTIONS),
		.read_format	= WITH_TIMES | WITH_GROUP,
		.exclude_kernel	= !g->software,
		.disabled	= !g->size && !g->enabled,
		.pinned		= !g->size && g->pinned,
		.exclusive	= !g->size && g->exclusive,
	};
	int fd = try_open(&event, g->wide ? -1 : 0, g->wide ? cpu : -1, g->size ? g->fds[0] : -1);

	g->fds[g->size++] = fd;
	if (g->software || fits(with((struct demand){}, g))) {
		CHECK_SYS(fd);
	} else {
		CHECK_ERRNO(fd, ENOSPC);
		g->size--;
	}
}

static void create(struct group *g)
{
	*g = (struct group){};
	g->wide = !random_below(3);
	g->software = !random_below(8);
	g->pinned = !random_below(4);
	g->exclusive = !random_below(8);
	g->enabled = random_below(4);
	grow(g);
}

/* Members become plain groups of one, as far as there are slots to follow them in. */
static void close_leader(struct group *g)
{
	struct group old = *g;

	close(g->fds[0]);
	g->size = 0;
	for (g = groups; g < groups + MAX_GROUPS && old.size > 1; g++)
		if (!g->size)
			*g = (struct group){ .fds = { old.fds[--old.size] }, .size = 1,
					     .wide = old.wide, .software = old.software,
					     .enabled = true };
	while (old.size > 1)
		close(old.fds[--old.size]);
}

static void enable(struct group *g)
{
	g->enabled = true;
	g->error = false;
}

static const char *change(struct group *g)
{
	if (!g->size) {
		create(g);
		return "open";
	}

	switch (random_below(10)) {
	case 0 ... 1:
		if (g->size < MAX_SIZE)
			grow(g);
		return "add a member";
	case 2:
		close(g->fds[--g->size]);
		return "close the last member";
	case 3:
		close_leader(g);
		return "close the leader";
	case 4 ... 5:
		control(g->fds[0], ENABLE);
		enable(g);
		return "enable";
	case 6 ... 7:
		control(g->fds[0], DISABLE);
		g->enabled = false;
		return "disable";
	case 8:
		CHECK_SYS(prctl(PR_TASK_PERF_COUNTERS_ENABLE));
		for (struct group *own = after(NULL); own; own = after(own))
			if (!own->wide)
				enable(own);
		return "prctl";
	default:
		switch_out(1);
		return "sleep";
	}
}

/* The checks */

/* Among equals, the rules do not say which pinned group loses; but it must have had to. */
static void check_error_states(void)
{
	bool fresh[MAX_GROUPS] = {};

	for (struct group *g = after(NULL); g; g = after(g)) {
		bool error = in_error_state(g->fds[0]);

		CHECK(error || !g->error);
		fresh[g - groups] = error && !g->error;
		CHECK(!fresh[g - groups] || (g->pinned && wants_pmu(g)));
		g->error = error;
	}

	CHECK(fits(pinned_demand(true)));
	for (struct group *g = after(NULL); g; g = after(g))
		if (fresh[g - groups])
			CHECK(!fits(with(pinned_demand(!g->wide), g)));
}

static void measure_loop(void)
{
	for (struct group *g = after(NULL); g; g = after(g))
		if (!g->error)
			g->start = read_group(g->fds[0]);
	spin(TURNS);

	for (struct group *g = after(NULL); g; g = after(g)) {
		if (g->error)
			continue;
		g->gain = read_group(g->fds[0]);
		g->gain.enabled -= g->start.enabled;
		g->gain.running -= g->start.running;
		CHECK_EQ(g->gain.nr, g->size);
		for (int i = 0; i < g->size; i++) {
			g->gain.counts[i] -= g->start.counts[i];
			CHECK_EQ(g->gain.counts[i], g->gain.counts[0]);
		}
	}
}

static long preemptions(void)
{
	struct rusage usage;

	CHECK_SYS(getrusage(RUSAGE_THREAD, &usage));
	return usage.ru_nivcsw;
}

/* While this thread is away, the groups of the CPU have the PMU to themselves. */
static void run_loop(void)
{
	long before;

	do {
		before = preemptions();
		measure_loop();
	} while (preemptions() != before);
}

static void check_always_on(const struct group *g)
{
	CHECK_GT(g->gain.enabled, 0);
	CHECK_EQ(g->gain.running, g->gain.enabled);
	if (!g->software)
		CHECK_ABOUT(g->gain.counts[0], TURNS);
}

static bool can_run(const struct group *g)
{
	return wants_pmu(g) && (g->pinned || fits(with(pinned_demand(true), g)));
}

static void check_gains(void)
{
	__u64 all = 0, threads = 0, alone = 0, busiest_sharer = 0;
	int general = machine()->general_counters;
	struct demand demand = {};

	for (struct group *g = after(NULL); g; g = after(g))
		if (wants_pmu(g))
			demand = with(demand, g);

	for (struct group *g = after(NULL); g; g = after(g)) {
		__u64 count = g->gain.counts[0];

		if (g->error)
			continue;
		if (!g->enabled) {
			CHECK_EQ(count | g->gain.enabled | g->gain.running, 0);
		} else if (!g->software && !can_run(g)) {
			CHECK_GT(g->gain.enabled, 0);
			CHECK_EQ(count | g->gain.running, 0);
		} else if (g->software || g->pinned || fits(demand)) {
			check_always_on(g);
		} else {
			CHECK_LE(g->gain.running, g->gain.enabled);
		}

		if (g->software)
			continue;
		all += count * g->size;
		threads += g->wide ? 0 : count * g->size;
		if (g->exclusive)
			alone += count;
		else if (count > busiest_sharer)
			busiest_sharer = count;
	}

	CHECK_LE(all, general * (TURNS + OVERHEAD));
	CHECK_LE(threads, (general - reserve) * (TURNS + OVERHEAD));
	CHECK_LE(alone + busiest_sharer, TURNS + OVERHEAD);
}

/* A group that starves makes this run into the deadline. */
static void await_everyones_turn(void)
{
	for (struct group *g = after(NULL); g; g = after(g)) {
		if (!can_run(g))
			continue;
		do {
			run_loop();
			check_gains();
		} while (!g->gain.counts[0]);
	}
}

TEST_DEADLINE(follows_the_rules, has_pmu() && machine()->emulated, 1200)
{
	int steps = getenv("STEPS") ? atoi(getenv("STEPS")) : thorough() ? 500 : 150;

	/* Keep other programs out of the counts of the CPU. */
	cpu = machine()->nr_cpus - 1;
	pin_to_cpu(cpu);
	become_real_time();

	for (int step = 0; step < steps; step++) {
		struct group *g = &groups[random_below(MAX_GROUPS)];

		if (step % STEPS_PER_ROUND == 0) {
			await_everyones_turn();
			for (struct group *old = after(NULL); old; old = after(old))
				while (old->size)
					close(old->fds[--old->size]);
			reserve = random_below(2) * random_below(machine()->general_counters);
			set_setting(PMU_DIR "reserve_percpu", reserve);
		}

		context("step %d", step);
		context("step %d: %s, group %td", step, change(g), g - groups);
		check_error_states();
		run_loop();
		check_gains();
	}
}
