/* SPDX-License-Identifier: GPL-2.0 */
/* Holding a benchmark against the one that was saved. */
#ifndef GATE_VERDICT_H
#define GATE_VERDICT_H

#include "gate/benchmark.h"
#include "gate/limits.h"
#include "gate/reasons.h"

/* One measure, of the command or of a region */
struct check {
	const char *region;	/* NULL for the whole command */
	enum cost cost;
	int64_t before, now;
	uint64_t limit;		/* as from limits_of() */
	int64_t slack;		/* a rise that passes whatever the limit */
	int64_t excused;	/* a part of the rise that does not count */
	bool passed;
};

struct change {
	const char *file, *function;
	struct costs rise;
	double size;		/* in cycles */
	struct reason reasons[MAX_REASONS];
	size_t nr_reasons;
};

/* Its strings are those of the two benchmarks. */
struct verdict {
	const char *name;
	struct limits limits;

	bool passed;
	bool is_outdated;	/* the baseline is of another timing model */
	struct check *checks;
	size_t nr_checks;
	struct change *changes;	/* the largest first */
	size_t nr_changes;

	/* How many CPUs had work, on average over the time that any had */
	double busy_before, busy_now;
	bool lost_parallelism;
};

/* Each dies, saying what differs, if the two cannot be compared. */
void require_same_command(const struct benchmark *old, const struct benchmark *new);
void require_same_settings(const struct benchmark *old, const struct benchmark *new);

/* Fill in all but @name and @limits. */
void verdict_reach(struct verdict *verdict, const struct benchmark *old,
		   const struct benchmark *new);

#endif /* GATE_VERDICT_H */
