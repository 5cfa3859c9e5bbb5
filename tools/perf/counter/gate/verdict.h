/* SPDX-License-Identifier: GPL-2.0 */
/* Holding a benchmark against the one that was saved. */
#ifndef GATE_VERDICT_H
#define GATE_VERDICT_H

#include "gate/costs.h"
#include "util/containers.h"

/* One count that must not rise. */
struct check {
	const char *region;	/* NULL for the whole command */
	enum cost cost;
	int64_t before, now;
	bool passed;
};

struct change {
	const char *file, *function;
	struct costs rise;
	/* What matters of it, the weightiest first. NR_COSTS ends the list. */
	enum cost causes[NR_COSTS];
};

/* Its strings are those of the two benchmarks. */
struct verdict {
	const char *name;
	uint64_t limit;		/* as from parse_percent() */
	bool passed;
	struct check *checks;
	size_t nr_checks;
	struct change *changes;	/* the largest first */
	size_t nr_changes;
};

/* Each dies, saying what differs, if the two cannot be compared. */
void require_same_command(const json_t *old, const json_t *new);
void require_same_settings(const json_t *old, const json_t *new);

/* Fill in all but @name and @limit, and say how each check came out. */
void verdict_reach(struct verdict *verdict, const json_t *old, const json_t *new,
		   const struct weights *weights);

#endif /* GATE_VERDICT_H */
