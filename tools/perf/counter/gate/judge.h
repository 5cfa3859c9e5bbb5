/* SPDX-License-Identifier: GPL-2.0 */
/* Pairing the benchmarks of two sides, each pair into a verdict. */
#ifndef GATE_JUDGE_H
#define GATE_JUDGE_H

#include "gate/file.h"
#include "gate/options.h"
#include "gate/summary.h"

/* Return the list's name, as a baseline has it, or NULL if there is no list in a file. */
const char *judge_list_name(const struct gate_options *options);

/*
 * Add a verdict for each job, in their order. @before has the results of the revision, and a
 * benchmark in it is empty where the baseline lacks one.
 */
void judge_jobs(struct summary *summary, const struct gate_options *options,
		const struct job_result *before, const struct job_result *now);

/* Whether the list has a benchmark of this name. */
bool judge_is_listed(const struct gate_options *options, const char *name);

/* Add one for each benchmark that the list lacks, unless it was saved from another list. */
void judge_removed(struct summary *summary, const struct gate_options *options,
		   const struct gate_file *baseline);

/* Add one for each of @names that the list lacks. Each is followed by a NUL. */
void judge_unlisted(struct summary *summary, const struct gate_options *options,
		    const struct buffer *names);

/* Add one for each benchmark of either file, or for the one that --name gives. */
void judge_files(struct summary *summary, const struct gate_options *options,
		 const struct gate_file *old, const struct gate_file *new);

#endif /* GATE_JUDGE_H */
