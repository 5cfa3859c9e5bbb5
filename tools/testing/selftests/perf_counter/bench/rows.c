// SPDX-License-Identifier: GPL-2.0
/* The table of operations, and the goal for each. */
#include <cpuid.h>
#include <string.h>
#include <sys/param.h>

#include "bench.h"

/* Goals for MSR writes, besides a number. */
#define ANY	(-1)
#define AS_PEER	(-2)

enum row_flags {
	ADDED		= 1 << 0,	/* less the same work with no counter */
	GROUP		= 1 << 1,
	EITHER		= 1 << 2,	/* the peer may make a group, if that is cheaper */
	NMI		= 1 << 3,
};

static const struct row {
	const char *name;
	struct cost (*measure)(const struct setup *setup);
	int nr_counters;
	unsigned int flags;
	int max_percent;	/* of the peer's cost */
	int max_writes;		/* with a global control */
	int starts_and_stops;	/* without one, each may write an MSR */
	int max_instructions;	/* or 0 */
} rows[] = {
	{ "read",             measure_read,            1, 0,              50, 0, 0, 0 },
	{ "group_read",       measure_group_read,      4, GROUP,          50, 0, 0, 0 },
	{ "user_read",        measure_user_read,       1, 0,              100, 0, 0, 25 },
	{ "user_group_read",  measure_user_group_read, 6, GROUP,          15, 0, 0, 0 },
	{ "toggle",           measure_toggle,          1, 0,              33, 2, 2, 0 },
	{ "group_toggle",     measure_toggle,          4, GROUP,          25, 2, 8, 0 },
	{ "prctl_toggle",     measure_prctl_toggle,    4, EITHER,         25, 2, 8, 0 },
	{ "switch_1",         measure_switch,          1, ADDED,          33, 2, 2, 0 },
	{ "switch_4",         measure_switch,          4, ADDED | EITHER, 25, 2, 8, 0 },
	{ "switch_bystander", measure_bystander,       4, ADDED,          50, 0, 0, 0 },
	{ "open_close",       measure_open_close,      1, 0,              50, ANY, 0, 0 },
	{ "fork_4",           measure_fork,            4, ADDED | EITHER, 50, ANY, 0, 0 },
	{ "fault_count",      measure_fault_count,     1, ADDED,          25, ANY, 0, 0 },
	{ "sample_fault",     measure_sample_fault,    1, ADDED,          50, ANY, 0, 0 },
	{ "sample_hw",        measure_overflow,        1, ADDED,          50, AS_PEER, 0, 0 },
	{ "sample_nmi",       measure_overflow,        1, ADDED | NMI,    50, AS_PEER, 0, 0 },
};

struct job {
	const struct row *row;
	struct setup setup;
	struct cost cost;
};

static struct result {
	bool picked, broken[NR_SIDES];
	struct cost costs[NR_SIDES];
} results[ARRAY_SIZE(rows)];

bool pick_rows(const char *name)
{
	bool found = false;

	for (int i = 0; i < ARRAY_SIZE(rows); i++) {
		if (!strcmp(name, "rows") || !strcmp(name, rows[i].name)) {
			results[i].picked = true;
			found = true;
		}
	}
	return found;
}

void list_rows(FILE *out)
{
	for (int i = 0; i < ARRAY_SIZE(rows); i++)
		fprintf(out, "%s%s", i % 6 ? " " : "\n\t", rows[i].name);
}

static void run_job(void *arg)
{
	struct job *job = arg;

	job->cost = job->row->measure(&job->setup);
}

static void measure_row(const struct row *row, struct result *result, enum side side,
			struct job *job)
{
	job->row = row;
	job->setup = (struct setup){ side, row->nr_counters, row->flags & GROUP, row->flags & NMI };
	result->broken[side] = !run_isolated(row->name, side, run_job, job);
	result->costs[side] = job->cost;

	if (side == PEER && row->flags & EITHER) {
		job->setup.grouped = true;
		result->broken[side] |= !run_isolated(row->name, side, run_job, job);
		if (job->cost.ticks < result->costs[side].ticks)
			result->costs[side] = job->cost;
	}
	if (side != BASELINE) {
		result->broken[side] |= result->broken[BASELINE];
		result->costs[side].ticks -= result->costs[BASELINE].ticks;
		result->costs[side].msr_writes -= result->costs[BASELINE].msr_writes;
	}
}

/* Intel's PMUs have one, and AMD's from PerfMonV2. */
static bool has_global_control(void)
{
	unsigned int eax, ebx, ecx, edx;

	return __builtin_cpu_is("intel") ||
	       (__get_cpuid(0x80000022, &eax, &ebx, &ecx, &edx) && eax & 1);
}

static long allowed_writes(const struct row *row, long peer_writes)
{
	if (row->max_writes == AS_PEER)
		return peer_writes;
	if (has_global_control())
		return row->max_writes;
	return row->max_writes == ANY ? peer_writes : MIN(row->starts_and_stops, peer_writes);
}

/* Return whether the goal was met. */
static bool show_writes(struct table *table, const struct row *row, const struct cost *costs)
{
	long allowed = allowed_writes(row, costs[PEER].msr_writes);

	table_cell(table, "%ld", costs[OURS].msr_writes);
	table_cell(table, "%ld", costs[PEER].msr_writes);
	table_cell(table, allowed == ANY ? "" : "%ld", allowed);
	return allowed == ANY || costs[OURS].msr_writes <= allowed;
}

static void show_row(struct table *table, struct verdicts *verdicts, const struct row *row,
		     const struct result *result)
{
	long ours = result->costs[OURS].ticks, peer = result->costs[PEER].ticks;
	bool met = 100 * ours <= row->max_percent * peer;

	table_cell(table, "%s", row->name);
	table_cell(table, result->broken[OURS] ? "" : "%ld", ours);
	table_cell(table, result->broken[PEER] ? "" : "%ld", peer);
	if (result->broken[OURS] || result->broken[PEER]) {
		table_broken(table, verdicts);
		return;
	}
	table_cell(table, peer > 0 ? "%.2f" : "", (double)ours / peer);
	table_cell(table, "%.2f", row->max_percent / 100.0);
	if (emulated) {
		met &= show_writes(table, row, result->costs);
		met &= !row->max_instructions || ours <= row->max_instructions;
	}
	table_verdict(table, verdicts, met);
}

static void write_csv(FILE *csv, const char *name, const char *pmu, const struct cost *costs)
{
	fprintf(csv, "%s,%s,%ld,%ld", name, pmu, costs[OURS].ticks, costs[PEER].ticks);
	fprintf(csv, emulated ? ",%ld,%ld\n" : ",,\n", costs[OURS].msr_writes,
		costs[PEER].msr_writes);
}

void run_rows(struct verdicts *verdicts, const char *pmu, FILE *csv)
{
	static const char *const in_instructions[] = {
		"row", "instructions", "peer", "ratio", "goal", "MSR writes", "peer", "goal", ""
	};
	static const char *const in_cycles[] = { "row", "cycles", "peer", "ratio", "goal", "" };
	struct job *job = shared_memory(sizeof(*job));
	struct table table;

	for (enum side side = BASELINE; side < NR_SIDES; side++)
		for (int i = 0; i < ARRAY_SIZE(rows); i++)
			if (results[i].picked && (side != BASELINE || rows[i].flags & ADDED))
				measure_row(&rows[i], &results[i], side, job);

	if (emulated)
		table_start(&table, in_instructions, ARRAY_SIZE(in_instructions));
	else
		table_start(&table, in_cycles, ARRAY_SIZE(in_cycles));
	for (int i = 0; i < ARRAY_SIZE(rows); i++) {
		const struct result *result = &results[i];

		if (!result->picked)
			continue;
		show_row(&table, verdicts, &rows[i], result);
		if (csv && !result->broken[OURS] && !result->broken[PEER])
			write_csv(csv, rows[i].name, pmu, result->costs);
	}
	table_print(&table);
}
