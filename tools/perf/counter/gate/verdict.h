/* SPDX-License-Identifier: GPL-2.0 */
/* Holding a benchmark against the one that was saved, for the gate and for stat. */
#ifndef GATE_VERDICT_H
#define GATE_VERDICT_H

#include "gate/changes.h"
#include "gate/limits.h"

/* In the order in which people are told */
enum standing {
	STANDING_SLOWER,
	STANDING_UNJUDGED,
	STANDING_CHANGED,	/* by more than noise, and it passes */
	STANDING_NEW,
	STANDING_REMOVED,
	STANDING_UNCHANGED,
	NR_STANDINGS
};

/* One measure or event. Its amounts are for the new number of calls. */
struct check {
	long double before, now;
	const char *key, *words;	/* for JSON, and for people */
	enum unit unit;
	uint64_t limit;		/* as from limits_of() */
	double slack;		/* a rise that passes whatever the limit */
	double excused;		/* a part of the rise that does not count */
	bool passed;
	bool has_changed;	/* by more than noise */
};

/* Of a region, or of the whole command */
struct comparison {
	const char *region;	/* NULL for the whole command */
	enum standing standing;
	struct sides sides;	/* one of them is empty if it is new or removed */
	int64_t calls;		/* by which its amounts are divided for people; at least 1 */
	struct check *checks;
	size_t nr_checks;
	struct function_changes changes;
};

/* Set the first two, and zero the rest. Its strings are those of the two benchmarks. */
struct verdict {
	const char *name;
	struct limit *limits;

	enum standing standing;
	char *why;		/* it is unjudged or new; else NULL */
	bool is_mismatch;	/* the two runs are not of the same thing */
	bool is_outdated;	/* they are of different timing models */
	bool is_amended;	/* one of them may be off by noise */
	bool has_harness;	/* only its regions say anything of speed */
	bool by_region;		/* its regions stand in for the work of the whole command */
	struct buffer libraries;	/* the names of those that differ */

	/* The regions by name, the removed ones, and then the whole command */
	struct comparison *comparisons;
	size_t nr_comparisons;

	/* How many CPUs had work, on average over the time that any had */
	double busy_before, busy_now;
	bool lost_parallelism;
};

void verdict_reach(struct verdict *verdict, const struct benchmark *old,
		   const struct benchmark *new);

/* For a benchmark that was not compared. @why is taken, and may be NULL. */
void verdict_declare(struct verdict *verdict, enum standing standing, char *why);

/* Whether @check is within @limit, which need not be its own. */
bool check_is_within(const struct check *check, uint64_t limit);

/* Return the change in percent, which is infinite after a rise from nothing. */
double check_percent(const struct check *check);

#endif /* GATE_VERDICT_H */
