// SPDX-License-Identifier: GPL-2.0
/* What counters on cgroups add to a switch, and what it costs to read one over all CPUs. */
#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <sched.h>
#include <signal.h>
#include <sys/param.h>
#include <sys/prctl.h>
#include <sys/resource.h>
#include <sys/stat.h>
#include <sys/wait.h>
#include <linux/perf_event.h>

#include "bench.h"

#define TOP		"/sys/fs/cgroup/perf_counter_bench"
#define MAX_CGROUPS	1000
#define NR_COUNTED	4
#define MAX_FILES	(NR_COUNTED * MAX_CGROUPS + 100)

/* The result lasts until the next call. */
static const char *path_in(int nth, const char *name)
{
	static char path[PATH_MAX];

	sprintf(path, TOP "/%d/%s", nth, name);
	return path;
}

/* They are threaded, so that the threads of one process can be in two. */
static void make_cgroups(int nr)
{
	if (mkdir(TOP, 0700) && errno != EEXIST)
		err(EXIT_FAILURE, TOP);
	for (int i = 0; i < nr; i++) {
		if (mkdir(path_in(i, ""), 0700) && errno != EEXIST)
			err(EXIT_FAILURE, "%s", path_in(i, ""));
		write_setting(path_in(i, "cgroup.type"), "threaded");
	}
}

static void remove_cgroups(int nr)
{
	for (int i = 0; i < nr; i++)
		must(rmdir(path_in(i, "")));
	must(rmdir(TOP));
}

static void move_process_to_first(void)
{
	write_setting(path_in(0, "cgroup.procs"), "0");
}

static void move_thread_to_second(void)
{
	write_setting(path_in(1, "cgroup.threads"), "0");
}

/* @cpu is the peer's: it needs one, where ours covers all. */
static void open_on_cgroup(struct counters *counters, const struct setup *setup, int nth, int cpu)
{
	bool ours = setup->side == OURS;
	int dir = open(path_in(nth, ""), O_RDONLY);

	must(dir);
	counters->setup = *setup;
	counters->nr = 0;
	for (; setup->side != BASELINE && counters->nr < setup->nr; counters->nr++) {
		struct call call = prepare_call(setup, counters->nr);
		int leader = setup->flags & GROUP && counters->nr ? counters->fd[0] : -1;
		int fd = syscall(call.number, call.event, dir, ours ? -1 : cpu, leader,
				 ours ? PERF_COUNTER_OPEN_CGROUP : PERF_FLAG_PID_CGROUP);

		if (fd < 0)
			err(EXIT_FAILURE, "cannot open a counter on a cgroup");
		counters->fd[counters->nr] = fd;
	}
	close(dir);
}

/* The calling thread is in the first cgroup, whose counters alone may see its work. */
static struct cost cost_among_cgroups(const struct setup *setup, void (*move_partner)(void))
{
	static struct counters first, last;
	struct cost cost;

	must(setrlimit(RLIMIT_NOFILE, &(struct rlimit){ MAX_FILES, MAX_FILES }));
	for (int i = 0; i < setup->nr_cgroups; i++)
		open_on_cgroup(i ? &last : &first, setup, i, sched_getcpu());
	move_process_to_first();
	cost = cost_of_switch(move_partner);
	require_counts(&first, HERE, 1);
	require_counts(&last, HERE, 0);
	return cost;
}

static struct cost measure_between(const struct setup *setup)
{
	return cost_among_cgroups(setup, move_thread_to_second);
}

static struct cost measure_inside(const struct setup *setup)
{
	return cost_among_cgroups(setup, NULL);
}

#define ROW(row, fn, percent, cgroups)							\
	{ row, fn, ADDED | EITHER | LIGHT | ALONE, { percent },				\
	  { .nr = NR_COUNTED, MIXED | USER, .nr_cgroups = cgroups } }

static struct row rows[] = {
	ROW("cgroup_inside", measure_inside, 50, 100),
	ROW("cgroup_switch_1", measure_between, 25, 1),
	ROW("cgroup_switch_100", measure_between, 25, 100),
	ROW("cgroup_switch_1000", measure_between, 25, MAX_CGROUPS),
};

static bool pick(const char *pattern)
{
	return pick_rows(rows, ARRAY_SIZE(rows), pattern);
}

static void list(FILE *out)
{
	for (int i = 0; i < ARRAY_SIZE(rows); i++)
		fprintf(out, "%s%s", i ? " " : "\n\t", rows[i].name);
}

static void run(struct results *results)
{
	struct row *most = &rows[ARRAY_SIZE(rows) - 1], *fewer = most - 1;
	int nr = 0;

	for (int i = 0; i < ARRAY_SIZE(rows); i++)
		if (rows[i].picked)
			nr = MAX(nr, MAX(2, rows[i].setup.nr_cgroups));
	if (!nr)
		return;
	make_cgroups(nr);
	measure_rows(rows, ARRAY_SIZE(rows), true);
	remove_cgroups(nr);

	most->goal.instructions = fewer->costs[OURS].ticks * PERCENT_IF_FLAT / 100;
	show_rows(results, rows, ARRAY_SIZE(rows));
}

const struct part cgroups_part = {
	"cgroups", "what counters on cgroups add to a switch", pick, list, run
};

/* The groups that together count the first cgroup on all CPUs */
struct leaders {
	int nr;
	int fd[CPU_SETSIZE];
	__u64 instructions;	/* at the last read */
};

static bool read_all(struct leaders *leaders)
{
	__u64 values[1 + NR_COUNTED];

	leaders->instructions = 0;
	for (int i = 0; i < leaders->nr; i++) {
		if (read(leaders->fd[i], values, sizeof(values)) != sizeof(values))
			return false;
		leaders->instructions += values[1];
	}
	return true;
}

/* Return when it has run the loop there. PAUSE has the emulator go on to the next CPU. */
static pid_t start_worker(int nth_cpu)
{
	volatile bool *ready = shared_memory(sizeof(*ready));
	pid_t pid = fork();

	must(pid);
	if (!pid) {
		must(prctl(PR_SET_PDEATHSIG, SIGKILL));
		move_to_cpu(nth_cpu);
		move_process_to_first();
		run_loop();
		for (*ready = true;;)
			__builtin_ia32_pause();
	}
	while (!*ready) {
		require(!waitpid(pid, NULL, WNOHANG), "a process failed");
		usleep(1000);
	}
	return pid;
}

/* Figures: a read of four events, while the cgroup runs on other CPUs; and after it has. */
void grow_cgroup_cpus(void *arg)
{
	struct growth *growth = arg;
	struct setup setup = { growth->side, NR_COUNTED, GROUP | READ_GROUP | MIXED | USER };
	int nr_groups = growth->side == PEER ? sysconf(_SC_NPROCESSORS_ONLN) : 1;
	int others = nr_usable_cpus() - 1;
	static struct counters counters;
	static struct leaders leaders;

	make_cgroups(1);
	for (; growth->side != BASELINE && leaders.nr < nr_groups; leaders.nr++) {
		open_on_cgroup(&counters, &setup, 0, leaders.nr);
		leaders.fd[leaders.nr] = counters.fd[0];
	}
	for (int i = 0; i < NR_SIZES && growth->sizes[i] <= others; growth->nr_done = ++i) {
		__u64 before = leaders.instructions;
		int nr = growth->sizes[i];
		pid_t workers[nr];

		if (growth->side == BASELINE)
			continue;
		for (int n = 0; n < nr; n++)
			workers[n] = start_worker(1 + n);
		growth->figures[0][i] = CHEAPEST(nr_runs, read_all(&leaders)).ticks;
		for (int n = 0; n < nr; n++) {
			must(kill(workers[n], SIGKILL));
			must(waitpid(workers[n], NULL, 0));
		}
		growth->figures[1][i] = CHEAPEST(nr_runs, read_all(&leaders)).ticks;
		require(leaders.instructions - before >= nr * 2ULL * LOOP_TURNS,
			"a CPU was not counted");
	}
	remove_cgroups(1);
}
