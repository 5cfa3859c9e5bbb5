// SPDX-License-Identifier: GPL-2.0
/* Give each measurement a process of its own, on one CPU of a kernel at rest. */
#include <errno.h>
#include <sched.h>
#include <sys/mman.h>
#include <sys/resource.h>
#include <sys/wait.h>

#include "bench.h"

/* perf_events turns its hooks off a second after the last close. */
#define SETTLE_US	1200000
#define MAX_FILES	(2 * PERF_COUNTER_MAX_COUNTERS)

static const char *const side_names[] = {
	[BASELINE]	= "no counter",
	[OURS]		= "perf_counter",
	[PEER]		= "perf_events",
};

static cpu_set_t usable_cpus;
static enum side last_side = BASELINE;
static bool settled = true;

void isolate_init(void)
{
	const struct rlimit files = { MAX_FILES, MAX_FILES };

	must(sched_getaffinity(0, sizeof(usable_cpus), &usable_cpus));
	must(setrlimit(RLIMIT_NOFILE, &files));
}

int nr_usable_cpus(void)
{
	return CPU_COUNT(&usable_cpus);
}

void move_to_cpu(int nth)
{
	cpu_set_t one;
	int cpu = 0;

	while (!CPU_ISSET(cpu, &usable_cpus) || nth--)
		cpu++;
	CPU_ZERO(&one);
	CPU_SET(cpu, &one);
	must(sched_setaffinity(0, sizeof(one), &one));
}

/* Let the caller run on any of the first @nr. */
void use_cpus(int nr)
{
	cpu_set_t some = usable_cpus;

	for (int cpu = CPU_SETSIZE - 1; CPU_COUNT(&some) > nr; cpu--)
		CPU_CLR(cpu, &some);
	must(sched_setaffinity(0, sizeof(some), &some));
}

/* Write to one of the kernel's files. */
void write_setting(const char *path, const char *value)
{
	FILE *file = fopen(path, "w");

	if (!file || fputs(value, file) < 0 || fclose(file))
		err(EXIT_FAILURE, "%s", path);
}

void *shared_memory(size_t size)
{
	void *memory = mmap(NULL, size, PROT_READ | PROT_WRITE, MAP_SHARED | MAP_ANONYMOUS, -1, 0);

	if (memory == MAP_FAILED)
		err(EXIT_FAILURE, "cannot map %zu bytes", size);
	return memory;
}

/* Wait for what earlier measurements left to timers and to RCU. */
void let_kernel_settle(void)
{
	if (!settled)
		usleep(SETTLE_US);
	settled = true;
}

/* Call @measure in a child, and return whether its checks held. */
bool run_isolated(const char *name, enum side side, void (*measure)(void *), void *arg)
{
	/* Under this policy a yield always switches, and a fork never does. */
	const struct sched_param fifo = { .sched_priority = 1 };
	static char label[80];
	int status;
	pid_t pid;

	/* Neither side is to pay for the other's hooks, nor the baseline for either's. */
	if (side != last_side && last_side != BASELINE)
		let_kernel_settle();
	last_side = side;

	snprintf(label, sizeof(label), "%s with %s", name, side_names[side]);
	fflush(NULL);
	pid = fork();
	must(pid);
	if (!pid) {
		program_invocation_short_name = label;
		move_to_cpu(0);
		must(sched_setscheduler(0, SCHED_FIFO, &fifo));
		measure(arg);
		_exit(EXIT_SUCCESS);
	}
	must(waitpid(pid, &status, 0));
	settled = false;
	if (WIFSIGNALED(status))
		warnx("%s: killed by signal %d", label, WTERMSIG(status));
	return !status;
}
