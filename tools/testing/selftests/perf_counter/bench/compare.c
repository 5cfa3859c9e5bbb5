// SPDX-License-Identifier: GPL-2.0
/* Measures operations on both sides, and holds them to their goals. */
#include <cpuid.h>
#include <fnmatch.h>
#include <sys/param.h>

#include "bench.h"

struct job {
	const struct row *row;
	struct setup setup;
	struct cost cost;
};

static void run_job(void *arg)
{
	struct job *job = arg;

	job->cost = job->row->measure(&job->setup);
}

static void measure_row(struct row *row, enum side side, struct job *job)
{
	struct cost *cost = &row->costs[side];

	*job = (struct job){ .row = row, .setup = row->setup };
	job->setup.side = side;
	row->broken[side] = !run_isolated(row->name, side, run_job, job);
	*cost = job->cost;

	if (side == PEER && row->flags & EITHER) {
		job->setup.flags |= GROUP;
		row->broken[side] |= !run_isolated(row->name, side, run_job, job);
		if (job->cost.ticks < cost->ticks)
			*cost = job->cost;
	}
	if (side != BASELINE) {
		row->broken[side] |= row->broken[BASELINE];
		cost->ticks -= row->costs[BASELINE].ticks;
		cost->msr_writes -= row->costs[BASELINE].msr_writes;
		cost->rdpmcs -= row->costs[BASELINE].rdpmcs;
	}
}

static void run_share(void *arg)
{
	struct job *job = arg;

	job->cost.ticks = job->row->measure_share();
}

static void measure_share(struct row *row, struct job *job)
{
	*job = (struct job){ .row = row };
	row->broken[BASELINE] |= !run_isolated(row->name, BASELINE, run_share, job);
	row->share = job->cost.ticks;
}

/* Those that are picked. */
void measure_rows(struct row *rows, int nr)
{
	struct job *job = shared_memory(sizeof(*job));

	for (enum side side = BASELINE; side < NR_SIDES; side++) {
		for (struct row *row = rows; row < rows + nr; row++) {
			if (row->picked && (side != BASELINE || row->flags & ADDED))
				measure_row(row, side, job);
			if (row->picked && side == BASELINE && row->measure_share)
				measure_share(row, job);
		}
	}
}

bool row_is_broken(const struct row *row)
{
	return row->broken[OURS] || row->broken[PEER];
}

/* Intel's PMUs have one, and AMD's from PerfMonV2. */
static bool has_global_control(void)
{
	unsigned int eax, ebx, ecx, edx;

	return __builtin_cpu_is("intel") ||
	       (__get_cpuid(0x80000022, &eax, &ebx, &ecx, &edx) && eax & 1);
}

static long allowed_writes(const struct row *row)
{
	long peer = row->costs[PEER].msr_writes;
	const struct goal *goal = &row->goal;

	if (goal->writes == AS_PEER ||
	    (goal->starts_and_stops == AS_PEER && !__builtin_cpu_is("intel")))
		return peer;
	if (has_global_control() || goal->starts_and_stops == ANY)
		return goal->writes;
	return MIN(goal->starts_and_stops, peer);
}

static double allowed_ticks(const struct row *row)
{
	return row->share + row->goal.percent * (row->costs[PEER].ticks - row->share) / 100.0;
}

static bool meets_goal(const struct row *row)
{
	const struct cost *ours = &row->costs[OURS];
	long allowed = allowed_writes(row);

	if (ours->ticks > allowed_ticks(row))
		return false;
	return !emulated || ((allowed == ANY || ours->msr_writes <= allowed) &&
			     (!row->goal.instructions || ours->ticks <= row->goal.instructions));
}

/* Enter a row that is not broken in @results, and return whether it met its goal. */
bool judge_row(struct results *results, const struct row *row)
{
	const struct cost *ours = &row->costs[OURS], *peer = &row->costs[PEER];
	bool met = meets_goal(row);

	results->verdicts.met += met;
	results->verdicts.missed += !met;
	if (!results->csv)
		return met;

	fprintf(results->csv, "%s,%s,%ld,%ld", row->name, results->machine, ours->ticks,
		peer->ticks);
	fprintf(results->csv, emulated ? ",%ld,%ld,%ld,%ld" : ",,,,", ours->msr_writes,
		peer->msr_writes, ours->rdpmcs, peer->rdpmcs);
	fprintf(results->csv, ",%s\n", met ? "met" : "missed");
	return met;
}

static void show_row(struct table *table, struct results *results, const struct row *row)
{
	const struct cost *ours = &row->costs[OURS], *peer = &row->costs[PEER];
	long allowed = allowed_writes(row);

	table_cell(table, "%s", row->name);
	table_cell(table, row->broken[OURS] ? "" : "%ld", ours->ticks);
	table_cell(table, row->broken[PEER] ? "" : "%ld", peer->ticks);
	if (row_is_broken(row)) {
		table_broken(table, &results->verdicts);
		return;
	}
	table_cell(table, row->measure_share ? "%ld" : "", row->share);
	table_cell(table, peer->ticks > 0 ? "%.2f" : "", (double)ours->ticks / peer->ticks);
	table_cell(table, peer->ticks > 0 ? "%.2f" : "", allowed_ticks(row) / peer->ticks);
	if (emulated) {
		table_cell(table, "%ld", ours->msr_writes);
		table_cell(table, "%ld", peer->msr_writes);
		table_cell(table, allowed == ANY ? "" : "%ld", allowed);
		table_cell(table, "%ld", ours->rdpmcs);
		table_cell(table, "%ld", peer->rdpmcs);
	}
	table_end_line(table, judge_row(results, row) ? "met" : "MISSED");
}

void show_rows(struct results *results, const struct row *rows, int nr)
{
	static const char *const in_instructions[] = {
		"row", "instructions", "peer", "share", "ratio", "goal", "MSR writes", "peer",
		"goal", "rdpmc", "peer", ""
	};
	static const char *const in_cycles[] = {
		"row", "cycles", "peer", "share", "ratio", "goal", ""
	};
	struct table table;

	if (emulated)
		table_start(&table, in_instructions, ARRAY_SIZE(in_instructions));
	else
		table_start(&table, in_cycles, ARRAY_SIZE(in_cycles));
	for (const struct row *row = rows; row < rows + nr; row++)
		if (row->picked)
			show_row(&table, results, row);
	table_print(&table);
}

/* Return whether the name of any of @rows matches. */
bool pick_rows(struct row *rows, int nr, const char *pattern)
{
	bool found = false;

	for (struct row *row = rows; row < rows + nr; row++) {
		if (!fnmatch(pattern, row->name, 0)) {
			row->picked = true;
			found = true;
		}
	}
	return found;
}
