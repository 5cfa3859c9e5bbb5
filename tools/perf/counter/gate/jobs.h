/* SPDX-License-Identifier: GPL-2.0 */
/* Running benchmarks, several at a time, each from a process of its own. */
#ifndef GATE_JOBS_H
#define GATE_JOBS_H

#include "gate/benchmark.h"
#include "gate/checkout.h"
#include "gate/limits.h"

/* A benchmark, as the user has described it */
struct job {
	const char *name, *cpus;
	char **command;
	struct buffer launcher;		/* its arguments */
	struct buffer variables;	/* the values of --env */
	struct limit *limits;
};

struct job_result {
	int status;			/* the benchmark is empty unless this is 0 */
	struct benchmark benchmark;
};

struct batch {
	const struct job *jobs;
	size_t nr_jobs, nr_at_once;
	const struct buffer *hidden;	/* arguments that every launcher gets */
	const struct checkout *checkout;	/* if they are to run in its copy */
	bool is_list;			/* they get no input, and their output is not mixed */
	bool is_baseline;		/* as for run_benchmark() */
	bool is_of_revision;		/* the copy is not of the files as they are now */
};

/* Return a result for each job. */
struct job_result *jobs_run(const struct batch *batch);

#endif /* GATE_JOBS_H */
