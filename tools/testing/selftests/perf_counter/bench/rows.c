// SPDX-License-Identifier: GPL-2.0
/* The operations that have a name and a goal of their own. */
#include <limits.h>

#include "bench.h"

#define ROW(row, fn, how, goals, ...) \
	{ .name = #row, .measure = measure_##fn, .flags = (how), .goal = goals, \
	  .setup = { .nr = __VA_ARGS__ } }
#define GOAL(...)	{ .percent = 50, .writes = __VA_ARGS__ }
#define ABOVE_SHARE(...) { .percent = PERCENT_ABOVE_SHARE, .writes = __VA_ARGS__ }
/* Both sides have the same few steps there. */
#define INLINE_READ	{ .percent = 100, .instructions = 15 }

static struct row rows[] = {
	ROW(read, read, 0, GOAL(0), 1),
	ROW(group_read, group_read, 0, GOAL(0), 4, GROUP | READ_GROUP),
	ROW(cpu_read, read, 0, GOAL(0, AS_PEER), 1, USER, WHOLE_CPU),
	ROW(inherited_read, read, 0, GOAL(0, AS_PEER), 1, USER, INHERITED),
	ROW(user_read, user_read, 0, INLINE_READ, 1),
	ROW(user_group_read, user_group_read, 0, GOAL(0), 6, GROUP | READ_GROUP | MIXED),

	ROW(toggle, toggle, 0, GOAL(2, 2), 1),
	ROW(group_toggle, toggle, 0, GOAL(2, 8), 4, GROUP),
	ROW(prctl_toggle, prctl_toggle, EITHER, GOAL(2, 8), 4),
	ROW(inherited_toggle, toggle, 0, GOAL(2, AS_PEER), 1, USER, INHERITED),

	ROW(switch_1, switch, ADDED | LIGHT, GOAL(2, 2), 1),
	ROW(switch_4, switch, ADDED | LIGHT | EITHER, GOAL(2, 8), 4),
	ROW(switch_inherited, switch_of_others, ADDED | LIGHT, GOAL(0),
	    4, GROUP | MIXED | USER, INHERITED),
	ROW(switch_both, switch_both, ADDED | LIGHT, GOAL(0), 4, GROUP | MIXED | USER),
	ROW(switch_bystander, switch_of_others, ADDED | LIGHT, GOAL(0), 4),

	ROW(open_close, open_close, 0, GOAL(ANY, INT_MAX), 1),
	ROW(lone_open_close, open_close, ALONE, GOAL(7, AS_PEER), 0, USER),
	ROW(fork_4, fork, ADDED | EITHER | ALONE, ABOVE_SHARE(ANY, INT_MAX), 4, 0, INHERITED),

	ROW(fault_count, fault_count, ADDED, GOAL(ANY), 1, .event = PAGE_FAULTS),
	ROW(sample_fault, sample_fault, ADDED | LIGHT, GOAL(ANY), 1, .event = PAGE_FAULTS),
	ROW(sample_hw, overflow, ADDED | LIGHT, GOAL(AS_PEER), 1),
	ROW(sample_nmi, overflow, ADDED | LIGHT, GOAL(AS_PEER), 1, NMI),
	ROW(sample_chain, overflow, ADDED | LIGHT, GOAL(4, AS_PEER), 1, USER | CALLERS),
	{ "refresh_signal", measure_refresh_signal, ADDED, ABOVE_SHARE(4, AS_PEER),
	  { .nr = 1, USER | NO_RING }, .measure_share = share_of_signal },
};

static bool pick(const char *pattern)
{
	return pick_rows(rows, ARRAY_SIZE(rows), pattern);
}

static void list(FILE *out)
{
	for (int i = 0; i < ARRAY_SIZE(rows); i++)
		fprintf(out, "%s%s", i % 5 ? " " : "\n\t", rows[i].name);
}

static void run(struct results *results)
{
	measure_rows(rows, ARRAY_SIZE(rows), true);
	show_rows(results, rows, ARRAY_SIZE(rows));
}

const struct part rows_part = { "rows", "the cost of each operation", pick, list, run };
