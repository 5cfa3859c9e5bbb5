// SPDX-License-Identifier: GPL-2.0
/* What perf-counter and perf add to whole programs, their own work included. */
#include <fnmatch.h>
#include <limits.h>
#include <sched.h>
#include <string.h>
#include <time.h>
#include <sys/param.h>
#include <linux/perf_event.h>

#include "bench.h"

#define MAX_RUNS	3
#define MAX_EMPTY_RUNS	5	/* perf takes longer to settle on it */
#define EMPTY_PROGRAM	"/bin/true"
#define AFTERMATH_US	50000	/* for what a program leaves to RCU and to kernel threads */

#define STAT		"stat -x, -o \"$RESULT\" -e instructions:u,cycles:u,branches:u," \
			"branch-misses:u,task-clock,context-switches,page-faults"
#define RECORD		"record -o \"$RESULT\" -e instructions:u -c $PERIOD"
/* perf's cheaper way: it does not read its file again at the end. */
#define PEER_OPTIONS	" --no-buildid --no-buildid-cache --no-bpf-event"
#define PEER_RECORD	RECORD PEER_OPTIONS
#define WALL		"record -o \"$RESULT\" -g --wall"
#define PEER_WALL	"record -o \"$RESULT\" -g -e sched:sched_switch " \
			"-e cpu-clock/period=1000000/" PEER_OPTIONS

#define OWN_PROGRAM(name)	"\"$WORKLOADS\" " name
#define PIPE		"perf bench sched pipe --threaded --loop 15000"
#define PYTHON		"/usr/bin/python3 -ISc 'import concurrent.futures as f\n" \
			"with f.ThreadPoolExecutor(4) as pool:\n" \
			"  for i in range(1500): pool.submit(abs, i).result()'"
#define SHELL_LOOP	"sh -c 'for i in $(seq 100); do expr $i + 1; done'"
#define BASH_RECURSION	"bash -c 'f() { (($1 < 2)) || { f $(($1 - 1)); f $(($1 - 2)); }; }; f 16'"

static long instructions_in(FILE *file);
static long samples_in(FILE *file);

enum tool_id { TOOL_STAT, TOOL_RECORD, TOOL_DWARF, TOOL_WALL, NR_TOOLS };

static const struct tool {
	const char *name;
	const char *commands[NR_SIDES];
	long (*result_in)(FILE *file);
	int max_percent;
	bool unlike;	/* the two sides take different numbers of samples */
} tools[NR_TOOLS] = {
	[TOOL_STAT] = {
		"stat", { "", "perf-counter " STAT " --", "perf " STAT " --" }, instructions_in, 33
	},
	[TOOL_RECORD] = {
		"record", { "", "perf-counter " RECORD " --call-graph=fp --",
			    "perf " PEER_RECORD " --call-graph=fp --" }, samples_in, 50
	},
	[TOOL_DWARF] = {
		"dwarf", { "", "perf-counter " RECORD " --call-graph=dwarf --",
			   "perf " PEER_RECORD " --call-graph=dwarf --" }, samples_in, 100
	},
	[TOOL_WALL] = {
		"wall", { "", "perf-counter " WALL " --", "perf " PEER_WALL " --" }, samples_in, 25,
		.unlike = true
	},
};

static const struct program {
	const char *name;
	enum tool_id tool;
	const char *command;
} programs[] = {
	{ "stat.queue",    TOOL_STAT,   OWN_PROGRAM("queue") },
	{ "stat.pipe",     TOOL_STAT,   PIPE },
	{ "stat.python",   TOOL_STAT,   PYTHON },
	{ "stat.shell",    TOOL_STAT,   SHELL_LOOP },
	{ "record.queue",  TOOL_RECORD, OWN_PROGRAM("queue") },
	{ "record.python", TOOL_RECORD, PYTHON },
	{ "record.deep",   TOOL_RECORD, OWN_PROGRAM("deep") },
	{ "dwarf.deep",    TOOL_DWARF,  OWN_PROGRAM("deep") },
	{ "dwarf.bash",    TOOL_DWARF,  BASH_RECURSION },
	{ "wall.queue",    TOOL_WALL,   OWN_PROGRAM("queue") },
	{ "wall.pipe",     TOOL_WALL,   PIPE },
	{ "wall.python",   TOOL_WALL,   PYTHON },
};

static bool picked[ARRAY_SIZE(programs)];

/* One side's run of one command. */
struct run {
	const struct tool *tool;
	const char *command;
	enum side side;
	bool done, broken;
	long busy;	/* nanoseconds, which in the emulator are instructions */
	long result;	/* instructions or samples, by the tool's account */
};

/* Both tools put the count first on its line. */
static long instructions_in(FILE *file)
{
	char line[256];
	long sum = 0;

	/* On a hybrid CPU, perf has a line for each kind of core. */
	while (fgets(line, sizeof(line), file))
		if (strstr(line, "instructions"))
			sum += atol(line);
	return sum;
}

/* Both tools write perf.data, whose sixth and seventh words say where the records are. */
static long samples_in(FILE *file)
{
	struct perf_event_header header;
	__u64 words[7];
	long nr = 0;

	require(fread(words, sizeof(words), 1, file), "the recording is empty");
	for (__u64 at = words[5]; at < words[5] + words[6]; at += header.size) {
		require(!fseek(file, at, SEEK_SET) && fread(&header, sizeof(header), 1, file) &&
			header.size, "the recording is damaged");
		nr += header.type == PERF_RECORD_SAMPLE;
	}
	return nr;
}

/* All that this CPU has done, in any task or interrupt: the time, less its time idle. */
static long busy_ns(void)
{
	FILE *file = fopen("/proc/timer_list", "r");
	struct timespec now;
	long idle = -1;
	char line[256];
	int cpu = -1;

	if (!file)
		err(EXIT_FAILURE, "/proc/timer_list");
	while (idle < 0 && fgets(line, sizeof(line), file))
		if (sscanf(line, "cpu: %d", &cpu) != 1 && cpu == sched_getcpu())
			sscanf(line, " .idle_sleeptime : %ld", &idle);
	fclose(file);
	require(idle >= 0, "/proc/timer_list does not give the idle time");
	clock_gettime(CLOCK_MONOTONIC, &now);
	return now.tv_sec * 1000000000L + now.tv_nsec - idle;
}

/* The commands find our own programs, and where to write, in the environment. */
static void prepare_environment(char *result)
{
	char path[PATH_MAX];

	require(realpath("/proc/self/exe", path), "cannot find this program");
	strcpy(strrchr(path, '/'), "/workloads");
	must(setenv("WORKLOADS", path, 1));
	must(setenv("RESULT", result, 1));
	/* Silicon would pass both sides' limits on the rate of samples. */
	must(setenv("PERIOD", emulated ? "100003" : "1000003", 1));
	must(setenv("PERF_CONFIG", "/dev/null", 1));
	must(setenv("LC_ALL", "C", 1));
}

static void measure(void *arg)
{
	char dir[] = "/tmp/perf_counter_bench.XXXXXX", *result, *line;
	struct run *run = arg;
	int most = strcmp(run->command, EMPTY_PROGRAM) ? MAX_RUNS : MAX_EMPTY_RUNS;
	FILE *file;

	require(mkdtemp(dir), "cannot make a directory in /tmp");
	must(asprintf(&result, "%s/result", dir));
	must(asprintf(&line, "exec 2>%s/said >/dev/null; exec %s %s", dir,
		      run->tool->commands[run->side], run->command));
	prepare_environment(result);
	must(sched_setscheduler(0, SCHED_OTHER, &(struct sched_param){}));

	run->busy = LONG_MAX;
	/* One more than is asked for, since the first reads the files in. */
	for (int i = 0; i < MIN(nr_runs + 1, most); i++) {
		long start;

		unlink(result);
		start = busy_ns();
		require(!system(line), "failed: %s", line);
		usleep(AFTERMATH_US);
		start = busy_ns() - start;
		run->busy = MIN(run->busy, start);
	}
	file = fopen(result, "r");
	run->result = file ? run->tool->result_in(file) : 0;

	must(asprintf(&line, "rm -r %s", dir));
	require(!system(line), "cannot remove %s", dir);
}

static void run_once(struct run *run, const char *name, enum tool_id tool, const char *command,
		     enum side side)
{
	if (run->done)
		return;
	*run = (struct run){ &tools[tool], command, side, .done = true };
	run->broken = !run_isolated(name, side, measure, run);
}

static long added(const struct run *runs, enum side side)
{
	return runs[side].busy - runs[BASELINE].busy;
}

/*
 * The two tools must have seen the same program, to within a tenth. Where they cannot be
 * compared, each must have a sample for every two milliseconds of it at least.
 */
static bool is_sound(const char *name, const struct run *runs, const struct run *starts)
{
	long ours = runs[OURS].result, peer = runs[PEER].result;

	for (enum side side = BASELINE; side < NR_SIDES; side++)
		if (runs[side].broken || starts[side].broken)
			return false;
	if (runs->tool->unlike ? MIN(ours, peer) > runs[BASELINE].busy / 2000000 :
				 peer && labs(ours - peer) <= peer / 10)
		return true;
	warnx("%s: perf-counter's result is %ld, and perf's %ld", name, ours, peer);
	return false;
}

/*
 * A short program would be flattered by perf's slow start. So the ratio that is
 * judged is the worse of two: with each tool's cost on an empty program, and without.
 */
static void show(struct table *table, struct results *results, const struct program *program,
		 const struct run *runs, const struct run *starts)
{
	struct row row = {
		.name = program->name,
		.goal = { tools[program->tool].max_percent, ANY, ANY },
	};
	long start[NR_SIDES], rest[NR_SIDES];
	double whole, running;

	table_cell(table, "%s", program->name);
	if (!is_sound(program->name, runs, starts)) {
		table_broken(table, &results->verdicts);
		return;
	}
	table_cell(table, "%.1f", runs[BASELINE].busy / 1e6);
	for (enum side side = OURS; side < NR_SIDES; side++) {
		start[side] = added(starts, side);
		rest[side] = added(runs, side) - start[side];
		table_cell(table, "%.1f", added(runs, side) / 1e6);
	}
	whole = (double)added(runs, OURS) / added(runs, PEER);
	running = (double)rest[OURS] / rest[PEER];
	table_cell(table, "%.2f", whole);
	table_cell(table, "%.1f", rest[OURS] / 1e6);
	table_cell(table, "%.1f", rest[PEER] / 1e6);
	table_cell(table, "%.2f", running);
	table_cell(table, "%.2f", row.goal.percent / 100.0);

	for (enum side side = OURS; side < NR_SIDES; side++)
		row.costs[side].ticks = rest[side] + (whole > running ? start[side] : 0);
	table_end_line(table, judge_row(results, &row) ? "met" : "MISSED");
}

static void run_programs(struct results *results)
{
	static const char *const titles[] = {
		"program", "alone", "added", "peer", "ratio", "after start", "peer", "ratio",
		"goal", ""
	};
	struct run (*runs)[NR_SIDES] = shared_memory(ARRAY_SIZE(programs) * sizeof(*runs));
	struct run (*starts)[NR_SIDES] = shared_memory(NR_TOOLS * sizeof(*starts));
	struct table table;

	for (enum side side = BASELINE; side < NR_SIDES; side++) {
		for (int i = 0; i < ARRAY_SIZE(programs); i++) {
			enum tool_id tool = programs[i].tool;

			if (!picked[i])
				continue;
			run_once(&starts[tool][side], tools[tool].name, tool, EMPTY_PROGRAM, side);
			run_once(&runs[i][side], programs[i].name, tool, programs[i].command, side);
		}
	}

	table_start(&table, titles, ARRAY_SIZE(titles));
	for (int i = 0; i < ARRAY_SIZE(programs); i++)
		if (picked[i])
			show(&table, results, &programs[i], runs[i], starts[programs[i].tool]);
	table_print(&table);
}

static bool pick(const char *pattern)
{
	bool found = false;

	for (int i = 0; i < ARRAY_SIZE(programs); i++) {
		if (!fnmatch(pattern, programs[i].name, 0)) {
			picked[i] = true;
			found = true;
		}
	}
	return found;
}

static void list(FILE *out)
{
	for (int i = 0; i < ARRAY_SIZE(programs); i++)
		fprintf(out, "%s%s", i % 5 ? " " : "\n\t", programs[i].name);
}

const struct part programs_part = {
	"programs", "what perf-counter and perf, from the PATH, add to a program", pick, list,
	run_programs
};
