/* SPDX-License-Identifier: GPL-2.0 */
/* What perf-counter and perf add to whole programs, their own work included. */
#ifndef PERF_COUNTER_BENCH_PROGRAMS_H
#define PERF_COUNTER_BENCH_PROGRAMS_H

#include <sched.h>

#include "bench.h"

/* The machine's work while a command runs (timeline.c) */

/* The program is the first that a child of the command's own process executes. */
enum phase { BEFORE_PROGRAM, IN_PROGRAM, AFTER_PROGRAM, NR_PHASES };

struct busy {
	long ns[NR_PHASES];	/* in the emulator, instructions */
};

void timeline_open(void);
bool timeline_run(const char *command, struct busy *busy);
void timeline_close(void);

static inline long busy_in_all(const struct busy *busy)
{
	return busy->ns[BEFORE_PROGRAM] + busy->ns[IN_PROGRAM] + busy->ns[AFTER_PROGRAM];
}

/* One side's runs of a program (program_run.c) */

/*
 * Commands are for the shell, in an empty directory. $INPUTS is the directory that
 * make-inputs.sh filled, and $PERIOD a period for instructions. A tool writes "result".
 */
struct program {
	const char *command;
	const char *start_server, *stop_server;	/* or NULL */
};

struct run {
	const struct program *program;
	int nr_cpus;
	const char *tool;	/* goes before the program's command; NULL under BASELINE */
	const char *report;	/* reads the result, if that is a recording; else NULL */

	bool broken;
	struct busy busy;
	long reporting;
	long result;		/* instructions or samples, by the tool's account */
	long lost;		/* samples */
};

void measure_run(void *run);

#endif /* PERF_COUNTER_BENCH_PROGRAMS_H */
