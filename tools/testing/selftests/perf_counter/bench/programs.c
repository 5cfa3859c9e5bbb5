// SPDX-License-Identifier: GPL-2.0
/* The whole programs: which run under which tools, their goals, and their tables. */
#include <fnmatch.h>
#include <sys/param.h>

#include "programs.h"

#define SEVERAL_CPUS	4

static const struct program gcc = { "gcc -O2 -S \"$INPUTS/source.c\"" };

static const struct program build = {
	"sh -c 'for i in 1 2 3 4; do gcc -S -o $i.s \"$INPUTS/source.c\" & done; wait'"
};

static const struct program python = {
	"/usr/bin/python3 -ISc 'import json\n"
	"for i in range(3000): json.loads(json.dumps({\"a\": [i, 2.5, \"b\"]}))'"
};

static const struct program pool = {
	"/usr/bin/python3 -ISc 'import concurrent.futures as f\n"
	"with f.ThreadPoolExecutor(4) as pool:\n"
	"  for i in range(1500): pool.submit(abs, i).result()'"
};

static const struct program gofmt = { "gofmt \"$INPUTS/source.go\"" };

static const struct program gtest = { "\"$INPUTS/gtest\" --gtest_repeat=200" };

static const struct program bash = {
	"bash -c 'f() { (($1 < 2)) || { f $(($1 - 1)); f $(($1 - 2)); }; }; f 16'"
};

static const struct program node = {
	"node --single-threaded -e 'for (let i = 0; i < 30000; i++)\n"
	"  JSON.parse(JSON.stringify({a: [i, 2.5, \"b\"].map(String)}))'"
};

/* If its output went nowhere, it would stop at the first match. */
static const struct program grep = {
	"sh -c 'exec grep -cP \"(\\w+)\\W.*\\b\\1\\b\" \"$INPUTS/source.go\" >count'"
};

/* It compiles much code, with no frame pointers. */
static const struct program java = { "java -Xbatch -XX:+UseSerialGC --list-modules" };

static const struct program shell = { "sh -c 'for i in $(seq 100); do expr $i + 1; done'" };

static const struct program pipes = { "perf bench sched pipe --threaded --loop 15000" };

#define PGBENCH	"\"$INPUTS/postgresql/pgbench\" -h \"$PWD/db\" -U bench -n "
#define PG_CTL	"setpriv --reuid nobody \"$(realpath \"$INPUTS/postgresql\")/pg_ctl\" -s -D db "

/* The server's processes end during the sleep, and not by chance before or after pgbench. */
static const struct program postgres = {
	"sh -c '" PGBENCH "--select-only -c 4 -j 4 -t 250 --random-seed 1 postgres && sleep 0.03'",
	"tar -xf \"$INPUTS/db.tar\" && chown -R nobody db && "
	PG_CTL "-o \"-k $PWD/db\" -l db/log start",
	PG_CTL "-m immediate stop"
};

#define STAT		"stat -x, -o result -e instructions:u,cycles:u,branches:u," \
			"branch-misses:u,task-clock,context-switches,page-faults"
#define RECORD		"record -o result "
/* perf's cheaper ways: it does not read its file again at the end, nor sum by caller. */
#define PEER_RECORD	RECORD "--no-buildid --no-buildid-cache --no-bpf-event "
#define PEER_REPORT	"perf report -i result --no-inline --stdio --no-children"
#define OUR_REPORT	"perf-counter report -i result --no-inline"

struct tool {
	const char *commands[NR_SIDES];
	int percent;	/* the goal */
	bool records;
	bool unlike;	/* the two sides take different numbers of samples */
};

#define SAMPLER(is_unlike, ...) (&(const struct tool){					\
	{ NULL, "perf-counter " RECORD __VA_ARGS__ " -c $PERIOD --",			\
	  "perf " PEER_RECORD __VA_ARGS__ " -c $PERIOD --" }, 50, true, is_unlike })
#define IN_USER(callers)	SAMPLER(false, "--call-graph=" callers " -e instructions:u")
#define AS_ROOT(callers)	SAMPLER(false, "--call-graph=" callers " -e instructions")
/* Each tool then samples its own work too. */
#define ON_ALL(callers)		SAMPLER(true, "--call-graph=" callers " -e instructions -a")

static const struct tool counting = {
	{ NULL, "perf-counter " STAT " --", "perf " STAT " --" }, 33
};

static const struct tool wall = {
	{ NULL, "perf-counter " RECORD "-g --wall --",
	  "perf " PEER_RECORD "-g -e sched:sched_switch -e cpu-clock/period=1000000/ --" },
	25, true, true
};

static const struct trial {
	const char *name;
	const struct tool *tool;
	const struct program *program;
	int nr_cpus;
} trials[] = {
	{ "stat.pipe",			&counting,		&pipes,		1 },
	{ "stat.pool",			&counting,		&pool,		1 },
	{ "stat.shell",			&counting,		&shell,		1 },
	{ "fp.gcc",			IN_USER("fp"),		&gcc,		1 },
	{ "fp.python",			IN_USER("fp"),		&python,	1 },
	{ "fp.gofmt",			IN_USER("fp"),		&gofmt,		1 },
	{ "fp.gtest",			IN_USER("fp"),		&gtest,		1 },
	{ "fp.pool.root",		AS_ROOT("fp"),		&pool,		1 },
	{ "fp.postgres.all",		ON_ALL("fp"),		&postgres,	1 },
	{ "fp.build.root.smp",		AS_ROOT("fp"),		&build,		SEVERAL_CPUS },
	{ "fp.build.all.smp",		ON_ALL("fp"),		&build,		SEVERAL_CPUS },
	{ "dwarf.gcc",			IN_USER("dwarf"),	&gcc,		1 },
	{ "dwarf.python",		IN_USER("dwarf"),	&python,	1 },
	{ "dwarf.gofmt",		IN_USER("dwarf"),	&gofmt,		1 },
	{ "dwarf.gtest",		IN_USER("dwarf"),	&gtest,		1 },
	{ "dwarf.bash",			IN_USER("dwarf"),	&bash,		1 },
	{ "dwarf.node",			IN_USER("dwarf"),	&node,		1 },
	{ "dwarf.grep",			IN_USER("dwarf"),	&grep,		1 },
	{ "dwarf.java",			IN_USER("dwarf"),	&java,		1 },
	{ "dwarf.pool.root",		AS_ROOT("dwarf"),	&pool,		1 },
	{ "dwarf.postgres.all",		ON_ALL("dwarf"),	&postgres,	1 },
	{ "dwarf.build.root.smp",	AS_ROOT("dwarf"),	&build,		SEVERAL_CPUS },
	{ "dwarf.postgres.all.smp",	ON_ALL("dwarf"),	&postgres,	SEVERAL_CPUS },
	{ "wall.pipe",			&wall,			&pipes,		1 },
	{ "wall.pool",			&wall,			&pool,		1 },
};

#define NR_TRIALS	ARRAY_SIZE(trials)

static bool picked[NR_TRIALS];

/* Return an earlier trial that ran the same program on as many CPUs, or else @nth. */
static int first_like(int nth)
{
	int i = 0;

	while (!picked[i] || trials[i].program != trials[nth].program ||
	       trials[i].nr_cpus != trials[nth].nr_cpus)
		i++;
	return i;
}

static void run_trial(const struct trial *trial, enum side side, struct run *run)
{
	static const char *const reports[NR_SIDES] = { NULL, OUR_REPORT, PEER_REPORT };

	*run = (struct run){
		.program = trial->program,
		.nr_cpus = trial->nr_cpus,
		.tool = trial->tool->commands[side],
		.report = trial->tool->records ? reports[side] : NULL,
	};
	run->broken = !run_isolated(trial->name, side, measure_run, run);
}

/*
 * The two tools must have seen the same program, to within a tenth. Where they cannot be
 * compared, each must have a sample for every two milliseconds of it at least.
 */
static bool is_sound(const struct trial *trial, const struct run *runs)
{
	long ours = runs[OURS].result + runs[OURS].lost, peer = runs[PEER].result + runs[PEER].lost;

	if (runs[BASELINE].broken || runs[OURS].broken || runs[PEER].broken)
		return false;
	if (trial->tool->unlike ? MIN(ours, peer) > runs[BASELINE].busy.ns[IN_PROGRAM] / 2000000 :
				  peer && labs(ours - peer) <= peer / 10)
		return true;
	warnx("%s: perf-counter's result is %ld, and perf's %ld", trial->name, ours, peer);
	return false;
}

static long added(const struct run *runs, enum side side, enum phase phase)
{
	return runs[side].busy.ns[phase] - runs[BASELINE].busy.ns[phase];
}

static long added_in_all(const struct run *runs, enum side side)
{
	return busy_in_all(&runs[side].busy) - busy_in_all(&runs[BASELINE].busy) +
	       runs[side].reporting;
}

static void end_with_verdict(struct table *table, struct results *results, const char *name,
			     int percent, long ours, long peer)
{
	struct row row = {
		.name = name,
		.goal = { percent, ANY, ANY },
		.costs = { [OURS] = { ours }, [PEER] = { peer } },
	};

	table_cell(table, "%.2f", (double)ours / peer);
	table_cell(table, "%.2f", percent / 100.0);
	table_end_line(table, judge_row(results, &row) ? "met" : "MISSED");
}

static void show_running(struct table *table, struct results *results, const struct trial *trial,
			 const struct run *runs)
{
	table_cell(table, "%s", trial->name);
	table_cell(table, "%.0f", runs[BASELINE].busy.ns[IN_PROGRAM] / 1e6);
	for (enum side side = OURS; side < NR_SIDES; side++)
		table_cell(table, "%ld", runs[side].lost);
	for (enum side side = OURS; side < NR_SIDES; side++)
		table_cell(table, "%.1f", added(runs, side, IN_PROGRAM) / 1e6);
	end_with_verdict(table, results, trial->name, trial->tool->percent,
			 added(runs, OURS, IN_PROGRAM), added(runs, PEER, IN_PROGRAM));
}

static void show_rest(struct table *table, struct results *results, const struct trial *trial,
		      const struct run *runs)
{
	char name[80];

	table_cell(table, "%s", trial->name);
	for (enum side side = OURS; side < NR_SIDES; side++)
		table_cell(table, "%.0f", added(runs, side, BEFORE_PROGRAM) / 1e6);
	for (enum side side = OURS; side < NR_SIDES; side++)
		table_cell(table, "%.0f", added(runs, side, AFTER_PROGRAM) / 1e6);
	for (enum side side = OURS; side < NR_SIDES; side++)
		table_cell(table, "%.0f", runs[side].reporting / 1e6);
	snprintf(name, sizeof(name), "%s.in_all", trial->name);
	end_with_verdict(table, results, name, trial->tool->percent, added_in_all(runs, OURS),
			 added_in_all(runs, PEER));
}

static void show(struct results *results, struct run (*runs)[NR_SIDES])
{
	static const char *const running_titles[] = {
		"program", "alone", "lost", "peer", "running", "peer", "ratio", "goal", ""
	};
	static const char *const rest_titles[] = {
		"program", "start", "peer", "end", "peer", "report", "peer", "in all", "goal", ""
	};
	struct table running, rest;

	table_start(&running, running_titles, ARRAY_SIZE(running_titles));
	table_start(&rest, rest_titles, ARRAY_SIZE(rest_titles));
	for (int i = 0; i < NR_TRIALS; i++) {
		if (!picked[i])
			continue;
		if (is_sound(&trials[i], runs[i])) {
			show_running(&running, results, &trials[i], runs[i]);
			show_rest(&rest, results, &trials[i], runs[i]);
		} else {
			table_cell(&running, "%s", trials[i].name);
			table_broken(&running, &results->verdicts);
		}
	}
	table_print(&running);
	table_print(&rest);
}

static void run_programs(struct results *results)
{
	struct run (*runs)[NR_SIDES] = shared_memory(NR_TRIALS * sizeof(*runs));
	bool any = false;

	for (int i = 0; i < NR_TRIALS; i++) {
		if (picked[i] && trials[i].nr_cpus > nr_usable_cpus()) {
			warnx("too few CPUs for %s", trials[i].name);
			picked[i] = false;
		}
		any |= picked[i];
	}
	if (!any)
		return;

	/* Or perf_events takes other CPUs' turns for the time of its handler, and samples less. */
	if (emulated)
		write_setting("/proc/sys/kernel/perf_cpu_time_max_percent", "0");
	timeline_open();
	for (enum side side = BASELINE; side < NR_SIDES; side++) {
		for (int i = 0; i < NR_TRIALS; i++) {
			if (!picked[i])
				continue;
			if (side == BASELINE && first_like(i) < i)
				runs[i][side] = runs[first_like(i)][side];
			else
				run_trial(&trials[i], side, &runs[i][side]);
		}
	}
	timeline_close();
	show(results, runs);
}

static bool pick(const char *pattern)
{
	bool found = false;

	for (int i = 0; i < NR_TRIALS; i++) {
		if (!fnmatch(pattern, trials[i].name, 0)) {
			picked[i] = true;
			found = true;
		}
	}
	return found;
}

static void list(FILE *out)
{
	for (int i = 0; i < NR_TRIALS; i++)
		fprintf(out, "%s%s", i % 4 ? " " : "\n\t", trials[i].name);
}

const struct part programs_part = {
	"programs", "what perf-counter and perf, from the PATH, add to a program", pick, list,
	run_programs
};
