// SPDX-License-Identifier: GPL-2.0
/*
 * How long the machine is busy before a program starts, while it runs and after it ends.
 * The kernel's trace tells, so a tool gets the program itself as its command, no counter is
 * needed, and the work of every task is in the figure.
 */
#include <errno.h>
#include <string.h>
#include <sys/stat.h>

#include "programs.h"

#define INSTANCE	"/sys/kernel/tracing/instances/perf_counter_bench"
#define EVENTS		"power:cpu_idle sched:sched_process_exec sched:sched_process_exit"
#define BUFFER_KB	"8192"
#define AFTERMATH_US	50000	/* for what a program leaves to RCU and to kernel threads */
#define LEAVES_IDLE	4294967295UL

struct timeline {
	cpu_set_t ours;		/* where the command may run */
	cpu_set_t awake;
	long now;
	int shell, program;	/* their pids, or 0 */
	enum phase phase;
	struct busy busy;
};

void timeline_open(void)
{
	if (mkdir(INSTANCE, 0700) && errno != EEXIST)
		err(EXIT_FAILURE, INSTANCE);
	write_setting(INSTANCE "/tracing_on", "0");
	write_setting(INSTANCE "/trace_clock", "mono");
	write_setting(INSTANCE "/buffer_size_kb", BUFFER_KB);
	write_setting(INSTANCE "/options/irq-info", "0");
	write_setting(INSTANCE "/set_event", EVENTS);
}

void timeline_close(void)
{
	must(rmdir(INSTANCE));
}

/*
 * Emulated CPUs take turns, and their one clock counts the instructions of all. Real ones
 * run at once, and those that the command cannot use have other work.
 */
static int nr_working(const struct timeline *timeline)
{
	cpu_set_t working;

	if (emulated)
		return !!CPU_COUNT(&timeline->awake);
	CPU_AND(&working, &timeline->awake, &timeline->ours);
	return CPU_COUNT(&working);
}

static void follow_exec(struct timeline *timeline, int pid)
{
	if (!timeline->shell) {
		timeline->shell = pid;
	} else if (!timeline->program && pid != timeline->shell) {
		timeline->program = pid;
		timeline->phase = IN_PROGRAM;
	}
}

/* A line is "NAME-PID [CPU] SECONDS.MICROSECONDS: EVENT: FIELDS", with 16 columns of NAME. */
static void follow_line(struct timeline *timeline, const char *line)
{
	long seconds, us, now;
	unsigned long state;
	int pid, cpu, at = 0;
	const char *event;

	if (sscanf(line, "%*16c-%d [%d] %ld.%ld: %n", &pid, &cpu, &seconds, &us, &at) != 4 || !at)
		errx(EXIT_FAILURE, "cannot read this line of the trace: %s", line);
	event = line + at;
	now = 1000 * (1000000 * seconds + us);
	timeline->busy.ns[timeline->phase] += (now - timeline->now) * nr_working(timeline);
	timeline->now = now;

	CPU_SET(cpu, &timeline->awake);
	if (sscanf(event, "cpu_idle: state=%lu", &state) == 1 && state != LEAVES_IDLE)
		CPU_CLR(cpu, &timeline->awake);
	else if (strstr(event, "sched_process_exec:") == event)
		follow_exec(timeline, pid);
	else if (strstr(event, "sched_process_exit:") == event && pid == timeline->program)
		timeline->phase = AFTER_PROGRAM;
}

static struct busy read_trace(void)
{
	FILE *file = fopen(INSTANCE "/trace", "r");
	struct timeline timeline = {};
	long kept, written;
	char *line = NULL;
	size_t size;

	if (!file)
		err(EXIT_FAILURE, INSTANCE "/trace");
	must(sched_getaffinity(0, sizeof(timeline.ours), &timeline.ours));
	while (getline(&line, &size, file) > 0) {
		if (*line != '#')
			follow_line(&timeline, line);
		else if (sscanf(line, "# entries-in-buffer/entries-written: %ld/%ld", &kept,
				&written) == 2)
			require(kept == written, "the trace overflowed");
	}
	free(line);
	fclose(file);
	return timeline.busy;
}

/* Return whether @command succeeded. */
bool timeline_run(const char *command, struct busy *busy)
{
	int status;

	write_setting(INSTANCE "/trace", "");
	write_setting(INSTANCE "/tracing_on", "1");
	write_setting(INSTANCE "/trace_marker", "start");
	status = system(command);
	usleep(AFTERMATH_US);
	write_setting(INSTANCE "/tracing_on", "0");
	*busy = read_trace();
	return !status;
}
