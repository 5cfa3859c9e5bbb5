/* SPDX-License-Identifier: GPL-2.0 */
/* The gate's command line, and the lines of a list. */
#ifndef GATE_OPTIONS_H
#define GATE_OPTIONS_H

#include "gate/jobs.h"

#define DEFAULT_CPUS	"4"

/* A path is NULL unless it was given. */
struct gate_options {
	const char *baseline, *save;
	const char *compared;		/* the second file of --compare; the first is @baseline */
	const char *json, *markdown, *flame_graph;
	const char *list;
	struct checkout checkout;	/* it has a revision only with --against */
	size_t nr_at_once;

	struct job common;		/* what the options have said, for any benchmark */
	struct job *jobs;		/* none for --compare without a list */
	size_t nr_jobs;
	json_t *places;			/* of a list's jobs by name, from 1 */
};

/* Die if they are wrong. */
void gate_options_parse(struct gate_options *options, int argc, char **argv);

/* Return the names in another list, each with a NUL. There are none if it is malformed. */
struct buffer gate_options_names_in(const char *list);

#endif /* GATE_OPTIONS_H */
