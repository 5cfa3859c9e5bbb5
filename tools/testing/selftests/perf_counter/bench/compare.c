// SPDX-License-Identifier: GPL-2.0
/* Measures operations on both sides, and holds them to their goals. */
#include <cpuid.h>
#include <fnmatch.h>
#include <sys/param.h>

#include "bench.h"

#define PERCENT_OF_LINES	50
#define PERCENT_IF_LIGHT	33

struct job {
	const struct row *row;
	struct setup setup;
	struct cost cost;
};

static bool races;

static void run_job(void *arg)
{
	struct job *job = arg;

	job->cost = job->row->measure(&job->setup);
}

static void run_racer(int nth, void *arg)
{
	struct job *job = arg;
	struct cost cost = job->row->measure(&job->setup);

	/* Even its first run follows one of the other's. */
	if (nth == 1)
		job->cost.lines.taken = cost.lines.taken;
}

/* Lines can be taken only from a CPU that is at work: here, on the same with its own counters. */
static void run_job_twice(void *job)
{
	run_race(2, run_racer, job);
}

static bool is_raced(const struct row *row)
{
	return races && !(row->flags & ALONE);
}

static void measure_job(struct row *row, struct job *job)
{
	enum side side = job->setup.side;

	row->broken[side] |= !run_isolated(row->name, side, run_job, job);
	if (is_raced(row) && !row->broken[side])
		row->broken[side] = !run_isolated(row->name, side, run_job_twice, job);
}

static void measure_row(struct row *row, enum side side, struct job *job)
{
	struct cost *cost = &row->costs[side];

	*job = (struct job){ .row = row, .setup = row->setup };
	job->setup.side = side;
	measure_job(row, job);
	*cost = job->cost;

	if (side == PEER && row->flags & EITHER) {
		job->setup.flags |= GROUP;
		measure_job(row, job);
		if (job->cost.ticks < cost->ticks)
			*cost = job->cost;
	}
	if (side != BASELINE) {
		row->broken[side] |= row->broken[BASELINE];
		*cost = cost_plus(*cost, -1, row->costs[BASELINE]);
	}
}

static void run_share(void *arg)
{
	struct job *job = arg;

	job->cost = job->row->measure_share();
}

static void measure_share(struct row *row, struct job *job)
{
	*job = (struct job){ .row = row };
	row->broken[BASELINE] |= !run_isolated(row->name, BASELINE, run_share, job);
	row->share = job->cost;
}

/* Those that are picked. */
void measure_rows(struct row *rows, int nr, bool with_lines)
{
	struct job *job = shared_memory(sizeof(*job));
	bool any = false;

	races = with_lines && emulated && nr_usable_cpus() > 1;
	for (const struct row *row = rows; row < rows + nr; row++)
		any |= row->picked;
	meter_lines(any && with_lines);
	for (enum side side = BASELINE; side < NR_SIDES; side++) {
		for (struct row *row = rows; row < rows + nr; row++) {
			if (row->picked && (side != BASELINE || row->flags & ADDED))
				measure_row(row, side, job);
			if (row->picked && side == BASELINE && row->measure_share)
				measure_share(row, job);
		}
	}
	meter_lines(false);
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

static double allowance(long peer, long share, int percent)
{
	return share + percent * (peer - share) / 100.0;
}

static double allowed_ticks(const struct row *row)
{
	return allowance(row->costs[PEER].ticks, row->share.ticks, row->goal.percent);
}

static long lines_of(const struct cost *cost)
{
	return cost->lines.code + cost->lines.data;
}

static double allowed_lines(const struct row *row)
{
	return allowance(lines_of(&row->costs[PEER]), lines_of(&row->share),
			 row->flags & LIGHT ? PERCENT_IF_LIGHT :
					      MAX(PERCENT_OF_LINES, row->goal.percent));
}

static bool meets_goal(const struct row *row)
{
	const struct cost *ours = &row->costs[OURS];
	long allowed = allowed_writes(row);

	if (ours->ticks > allowed_ticks(row) || lines_of(ours) > allowed_lines(row))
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

static void show_pair(struct table *table, bool is_known, long ours, long peer)
{
	table_cell(table, is_known ? "%ld/%ld" : "", ours, peer);
}

/* Two cells: the ratio, and its goal */
static void show_ratio(struct table *table, double ours, double allowed, long peer)
{
	table_cell(table, peer > 0 ? "%s%.2f" : "", ours > allowed ? "!" : "", ours / peer);
	table_cell(table, peer > 0 ? "%.2f" : "", allowed / peer);
}

static void show_emulated(struct table *table, const struct row *row)
{
	const struct cost *ours = &row->costs[OURS], *peer = &row->costs[PEER];
	long allowed = allowed_writes(row);
	bool has_lines = lines_of(peer);

	show_pair(table, has_lines, ours->lines.code, peer->lines.code);
	show_pair(table, has_lines, ours->lines.data, peer->lines.data);
	show_ratio(table, lines_of(ours), allowed_lines(row), lines_of(peer));
	show_pair(table, has_lines, ours->lines.locked, peer->lines.locked);
	show_pair(table, is_raced(row), ours->lines.taken, peer->lines.taken);
	show_pair(table, true, ours->msr_writes, peer->msr_writes);
	table_cell(table, allowed == ANY ? "" : "%ld", allowed);
	show_pair(table, true, ours->rdpmcs, peer->rdpmcs);
}

static void show_row(struct table *table, struct results *results, const struct row *row)
{
	long ours = row->costs[OURS].ticks, peer = row->costs[PEER].ticks;

	table_cell(table, "%s", row->name);
	if (row_is_broken(row)) {
		table_broken(table, &results->verdicts);
		return;
	}
	show_pair(table, true, ours, peer);
	table_cell(table, row->measure_share ? "%ld" : "", row->share.ticks);
	show_ratio(table, ours, allowed_ticks(row), peer);
	if (emulated)
		show_emulated(table, row);
	table_end_line(table, judge_row(results, row) ? "met" : "MISSED");
}

void show_rows(struct results *results, const struct row *rows, int nr)
{
	static const char *const in_instructions[] = {
		"row", "instructions", "share", "ratio", "goal", "code", "data", "ratio", "goal",
		"locked", "taken", "wrmsr", "goal", "rdpmc", ""
	};
	static const char *const in_cycles[] = {
		"row", "cycles", "share", "ratio", "goal", ""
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
