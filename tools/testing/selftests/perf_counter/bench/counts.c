// SPDX-License-Identifier: GPL-2.0
/*
 * Both sides count loops of known length, and must agree with arithmetic and with
 * each other, and the library must find nothing in an empty region. This is for a PMU
 * that the driver has not met before.
 */
#include <fnmatch.h>
#include <limits.h>
#include <perf_counter/perf_counter.h>
#include <sched.h>
#include <sys/param.h>

#include "bench.h"

#define RUNS		10
#define EMPTY_REGIONS	101
#define PLACES		2	/* the first CPU and the last, which may differ in kind */

static const unsigned long lengths[] = { 1000, 100000, 10000000 };

/* In the order of a setup with MIXED. Silicon's interrupts add a few to each. */
static const struct {
	const char *name;
	int per_turn;		/* 0 if only the peer can tell */
	int slack, slack_per_mille;
} events[] = {
	{ "instructions",  2, 10,  1 },
	{ "cycles",        0, 500, 250 },
	{ "branches",      1, 10,  1 },
	{ "branch-misses", 0, 100, 250 },
};

struct tallies {
	enum side side;
	int cpus[PLACES];
	long counts[PLACES][ARRAY_SIZE(events)][ARRAY_SIZE(lengths)];
	long empty[PLACES];	/* the instructions of an empty region, in the median */
};

static bool picked;

static long least_count(int fd, unsigned long turns)
{
	long least = LONG_MAX;

	for (int run = 0; run < MIN(nr_runs, RUNS); run++) {
		long count = -read_count(fd);

		spin(turns);
		count += read_count(fd);
		least = MIN(least, count);
	}
	return least;
}

static int by_size(const void *a, const void *b)
{
	return (*(const long *)a > *(const long *)b) - (*(const long *)a < *(const long *)b);
}

/* The least would hide a read that only sometimes slips. */
static long count_empty_region(enum side side)
{
	unsigned int only = side == OURS ? PERF_COUNTER_ONLY_NATIVE : PERF_COUNTER_ONLY_PERF_EVENTS;
	struct perf_counter_error error;
	struct perf_counter_group *group;
	struct perf_counter_region region;
	struct perf_counter_values values;
	long counts[EMPTY_REGIONS];

	group = perf_counter_group_open_with("instructions:u", only, &error);
	require(group, "%s", error.message);
	for (int i = 0; i < EMPTY_REGIONS; i++) {
		perf_counter_region_begin(&region, group);
		perf_counter_region_end(&region);
		require(!perf_counter_region_values(&region, PERF_COUNTER_NET, &values),
			"cannot read a region");
		counts[i] = values.count[0];
	}
	perf_counter_group_close(group);
	qsort(counts, EMPTY_REGIONS, sizeof(*counts), by_size);
	return counts[EMPTY_REGIONS / 2];
}

static void count_loops(void *arg)
{
	struct tallies *tallies = arg;
	const struct setup setup = { tallies->side, .flags = MIXED | USER };

	for (int cpu = 0; cpu < PLACES; cpu++) {
		move_to_cpu(cpu * (nr_usable_cpus() - 1));
		tallies->cpus[cpu] = sched_getcpu();
		for (int event = 0; event < ARRAY_SIZE(events); event++) {
			int fd = open_counter(&setup, event, -1);

			/* A loop of one turn has all that surrounds a longer one. */
			for (int i = 0; i < ARRAY_SIZE(lengths); i++)
				tallies->counts[cpu][event][i] = least_count(fd, 1 + lengths[i]) -
								 least_count(fd, 1);
			close(fd);
		}
		tallies->empty[cpu] = count_empty_region(tallies->side);
	}
}

static bool is_near(int event, long count, long wanted)
{
	return labs(count - wanted) <= events[event].slack +
				       wanted * events[event].slack_per_mille / 1000;
}

static void show(struct table *table, struct verdicts *verdicts, const struct tallies *sides,
		 int cpu, int event, int length)
{
	long ours = sides[OURS].counts[cpu][event][length];
	long peer = sides[PEER].counts[cpu][event][length];
	long known = events[event].per_turn * lengths[length];

	table_cell(table, "%d", sides[OURS].cpus[cpu]);
	table_cell(table, "%s", events[event].name);
	table_cell(table, "%lu", lengths[length]);
	table_cell(table, known ? "%ld" : "", known);
	table_cell(table, "%ld", ours);
	table_cell(table, "%ld", peer);
	if (is_near(event, ours, peer) && (!known || is_near(event, ours, known)))
		table_verdict(table, verdicts, true);
	else
		table_broken(table, verdicts);
}

static void show_empty(struct table *table, struct verdicts *verdicts, const struct tallies *sides,
		       int cpu)
{
	table_cell(table, "%d", sides[OURS].cpus[cpu]);
	table_cell(table, "empty region");
	table_cell(table, "0");
	table_cell(table, "0");
	table_cell(table, "%ld", sides[OURS].empty[cpu]);
	table_cell(table, "%ld", sides[PEER].empty[cpu]);
	if (!sides[OURS].empty[cpu] && !sides[PEER].empty[cpu])
		table_verdict(table, verdicts, true);
	else
		table_broken(table, verdicts);
}

static void run(struct results *results)
{
	static const char *const titles[] = {
		"CPU", "event", "turns", "arithmetic", "perf_counter", "perf_events", ""
	};
	struct tallies *sides = shared_memory(NR_SIDES * sizeof(*sides));
	struct table table;

	if (!picked)
		return;
	for (enum side side = OURS; side < NR_SIDES; side++) {
		sides[side].side = side;
		if (!run_isolated("counts", side, count_loops, &sides[side])) {
			results->verdicts.broken++;
			return;
		}
	}
	table_start(&table, titles, ARRAY_SIZE(titles));
	for (int cpu = 0; cpu < MIN(PLACES, nr_usable_cpus()); cpu++) {
		for (int event = 0; event < ARRAY_SIZE(events); event++)
			for (int length = 0; length < ARRAY_SIZE(lengths); length++)
				show(&table, &results->verdicts, sides, cpu, event, length);
		show_empty(&table, &results->verdicts, sides, cpu);
	}
	table_print(&table);
}

static bool pick(const char *pattern)
{
	bool found = !fnmatch(pattern, "loops", 0);

	picked |= found;
	return found;
}

static void list(FILE *out)
{
	fputs("\n\tloops", out);
}

const struct part counts_part = { "counts", "whether the two sides agree", pick, list, run };
