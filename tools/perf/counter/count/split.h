/* SPDX-License-Identifier: GPL-2.0 */
/* Showing the counts of each CPU, core, socket or thread by themselves. */
#ifndef STAT_SPLIT_H
#define STAT_SPLIT_H

#include "target/target.h"

enum split { SPLIT_NONE, SPLIT_THREAD, SPLIT_CPU, SPLIT_CORE, SPLIT_DIE, SPLIT_SOCKET, SPLIT_NODE };

/* Whether a row is the sum of several CPUs, whose number perf then shows. */
static inline bool split_adds_cpus(enum split split)
{
	return split > SPLIT_CPU;
}

/* perf's key for such a part in JSON: "core". */
const char *split_key(enum split split);

/* The parts of a target, in the order in which they are shown. */
struct parts {
	char	**labels;	/* perf's: "CPU3", "S0-D0-C1", "bash-4711"; NULL for the whole */
	size_t	nr;
	size_t	*of_site;	/* for each site, its part */
};

void parts_find(struct parts *parts, enum split split, const struct target *target);
void parts_free(struct parts *parts);

#endif /* STAT_SPLIT_H */
