// SPDX-License-Identifier: GPL-2.0
/* Every operation on every kind of counter, so that no cost hides between the rows. */
#include "bench.h"

#define MAX_PERCENT	60
#define NEVER		(1 << 30)	/* a period that no measurement reaches the end of */

enum operation { OPEN, READ, TOGGLE, SWITCH, FORK, EVENT, NR_OPERATIONS };

static const char *const operation_names[] = {
	"open", "read", "toggle", "switch", "fork", "event"
};

static const struct {
	const char *name;
	enum scope scope;
} scopes[] = {
	{ "own", OWN }, { "inherited", INHERITED }, { "other", OF_SLEEPER }, { "cpu", WHOLE_CPU },
};

static const struct kind {
	const char *name;
	enum event event;
	__u64 period;
	struct cost (*measure_event)(const struct setup *setup);	/* NULL if it is free */
} kinds[] = {
	{ "hw.count",     INSTRUCTIONS, 0,     NULL },
	{ "hw.sample",    INSTRUCTIONS, NEVER, measure_overflow },
	{ "fault.count",  PAGE_FAULTS,  0,     measure_fault_count },
	{ "fault.sample", PAGE_FAULTS,  NEVER, measure_sample_fault },
	{ "clock.count",  CLOCK,        0,     NULL },
	{ "clock.sample", CLOCK,        NEVER, measure_overflow },
};

/* Line by line, less those that are left out */
static struct row cells[ARRAY_SIZE(scopes) * ARRAY_SIZE(kinds) * NR_OPERATIONS];
static int nr_cells;

/* What a counter that is not inherited adds to a fork is less than the fork's own variation. */
static bool is_left_out(int scope, const struct kind *kind, enum operation operation)
{
	if (operation == FORK)
		return scopes[scope].scope != INHERITED;
	return operation == EVENT && !kind->measure_event;
}

static void add_cell(int scope, const struct kind *kind, enum operation operation)
{
	struct cost (*const measures[])(const struct setup *) = {
		measure_open_close, measure_read, measure_toggle, measure_switch, measure_fork,
		kind->measure_event,
	};
	struct row *cell = &cells[nr_cells];
	char *name;

	if (is_left_out(scope, kind, operation))
		return;
	must(asprintf(&name, "%s.%s.%s", scopes[scope].name, kind->name,
		      operation_names[operation]));
	*cell = (struct row){
		.name = name,
		.measure = measures[operation],
		.flags = operation >= SWITCH ? ADDED : 0,
		.goal = { .percent = MAX_PERCENT, .writes = ANY, .starts_and_stops = ANY },
		.setup = { .nr = 1, USER, scopes[scope].scope, kind->event, kind->period },
	};
	if (operation == FORK && kind->period)
		cell->measure_share = share_of_forked_ring;
	if (operation == EVENT && kind->event == CLOCK)
		cell->measure_share = share_of_timer;
	if (operation == FORK || cell->measure_share)
		cell->goal.percent = PERCENT_ABOVE_SHARE;
	/* The thread that is timed must be the one that is counted. */
	if (cell->setup.scope == OF_SLEEPER && cell->flags & ADDED)
		cell->setup.scope = BY_SLEEPER;
	nr_cells++;
}

static void make_cells(void)
{
	for (int scope = 0; scope < ARRAY_SIZE(scopes); scope++)
		for (const struct kind *kind = kinds; kind < kinds + ARRAY_SIZE(kinds); kind++)
			for (enum operation operation = 0; operation < NR_OPERATIONS; operation++)
				add_cell(scope, kind, operation);
}

static bool pick(const char *pattern)
{
	if (!nr_cells)
		make_cells();
	return pick_rows(cells, nr_cells, pattern);
}

static void list(FILE *out)
{
	fputs("\n\t{own,inherited,other,cpu}.{hw,fault,clock}.{count,sample}.", out);
	fputs("{open,read,toggle,switch,fork,event}", out);
}

static void show_cell(struct table *table, struct results *results, const struct row *cell)
{
	long ours = cell->costs[OURS].ticks, peer = cell->costs[PEER].ticks;
	const char *mark;

	if (row_is_broken(cell)) {
		results->verdicts.broken++;
		table_cell(table, "BROKEN");
		return;
	}
	mark = judge_row(results, cell) ? "" : "!";
	if (peer > 0)
		table_cell(table, "%s%.2f", mark, (double)ours / peer);
	else
		table_cell(table, "%s%ld/%ld", mark, ours, peer);
}

static void show_ratios(struct results *results)
{
	const char *titles[1 + NR_OPERATIONS + 1] = { "counter", [1 + NR_OPERATIONS] = "" };
	const struct row *cell = cells;
	struct table table;

	for (int i = 0; i < NR_OPERATIONS; i++)
		titles[1 + i] = operation_names[i];
	table_start(&table, titles, ARRAY_SIZE(titles));
	for (int scope = 0; scope < ARRAY_SIZE(scopes); scope++) {
		for (const struct kind *kind = kinds; kind < kinds + ARRAY_SIZE(kinds); kind++) {
			int missed = results->verdicts.missed + results->verdicts.broken;

			table_cell(&table, "%s.%s", scopes[scope].name, kind->name);
			for (enum operation operation = 0; operation < NR_OPERATIONS; operation++) {
				if (is_left_out(scope, kind, operation))
					table_cell(&table, "%s", "");
				else
					show_cell(&table, results, cell++);
			}
			missed -= results->verdicts.missed + results->verdicts.broken;
			table_end_line(&table, missed ? "MISSED" : "met");
		}
	}
	table_print(&table);
}

/* The whole sweep is shown as ratios, and a part of it in full. */
static void run(struct results *results)
{
	int picked = 0;

	for (int i = 0; i < nr_cells; i++)
		picked += cells[i].picked;
	measure_rows(cells, nr_cells, false);
	if (picked == nr_cells)
		show_ratios(results);
	else
		show_rows(results, cells, nr_cells);
}

const struct part sweep_part = {
	"sweep", "every operation on every kind of counter", pick, list, run
};
