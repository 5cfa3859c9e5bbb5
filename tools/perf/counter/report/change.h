/* SPDX-License-Identifier: GPL-2.0 */
/* Matches the functions of two recordings, which may be of different builds. */
#ifndef REPORT_CHANGE_H
#define REPORT_CHANGE_H

#include "report/profile.h"

enum side {
	OLD,
	NEW,
	NR_SIDES,
};

/* A function of the source, with all the copies and parts that a compiler made of it. */
struct change {
	const char *name;
	const char *object;
	enum thread_state state;	/* of a wall clock, unless its stacks end in that */
	bool inlined;			/* wherever it was seen */
	uint64_t samples[NR_SIDES];
	uint64_t weight[NR_SIDES];
	uint64_t total[NR_SIDES];	/* with what it calls, if that was asked for */

	const char *key;		/* tells it from the others of its @name */
	unsigned int on_stack;		/* while summing: how often above the current node */
};

struct changes {
	const struct event_profile *events[NR_SIDES];
	struct change **list;		/* the greatest first */
	size_t nr;

	/*
	 * The stacks of both, whatever their threads. The keys are changes, and a
	 * weight is the greater of the two sides', so that what has gone still shows.
	 */
	struct tree stacks;
	struct hash totals;		/* see changes_below() */

	struct hash by_frame;
	struct hash by_key;
	struct hash seen;
	struct strings strings;
};

void changes_build(struct changes *changes, const struct event_profile *old,
		   const struct event_profile *new, bool with_children);
const uint64_t *changes_below(const struct changes *changes, const struct node *node);
void changes_free(struct changes *changes);

static inline uint64_t distance(const uint64_t *sides)
{
	return sides[NEW] > sides[OLD] ? sides[NEW] - sides[OLD] : sides[OLD] - sides[NEW];
}

/* Return: the change from one of @sides to the other, in percent of all the old events. */
static inline double changes_percent(const struct changes *changes, const uint64_t *sides)
{
	double size = percent_of(distance(sides),
				 whole_of(changes->events[OLD]) ?: whole_of(changes->events[NEW]));

	return sides[NEW] < sides[OLD] ? -size : size;
}

#endif /* REPORT_CHANGE_H */
