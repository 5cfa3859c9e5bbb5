// SPDX-License-Identifier: (LGPL-2.1 OR BSD-2-Clause)
/*
 * Linux does not tell which thread has started which. But a thread inherits the slack of
 * its timers, 50 microseconds by default, at the same moment as it inherits counters. So a
 * marking thread adds a few nanoseconds to its own, by which its descendants know it.
 */
#include <stddef.h>
#include <sys/prctl.h>

#include "mark/family.h"

#define TAGS		4096
#define MAX_ELDERS	64

static struct relative *family;
static pid_t elders[MAX_ELDERS];
static unsigned int nr_elders;

struct relative *libpc_family(void)
{
	return family;
}

static struct relative *find_tag(long tag)
{
	struct relative *relative = family;

	while (relative && relative->tag != tag)
		relative = relative->next;
	return relative;
}

void libpc_family_join(struct relative *self)
{
	static unsigned int tags_used;
	long slack = prctl(PR_GET_TIMERSLACK, 0, 0, 0, 0);

	self->parent = self->counts_all ? NULL : find_tag(slack);
	self->slack = self->parent ? self->parent->slack : slack;
	self->tag = -1;
	if (self->inherits && !self->counts_all && slack > 0) {
		self->tag = self->slack + 1 + tags_used++ % TAGS;
		prctl(PR_SET_TIMERSLACK, self->tag, 0, 0, 0);
	}
	self->next = family;
	family = self;
}

void libpc_family_leave(struct relative *self)
{
	for (struct relative **link = &family; *link;) {
		if ((*link)->parent == self)
			(*link)->parent = self->parent;
		if (*link == self)
			*link = self->next;
		else
			link = &(*link)->next;
	}
}

bool libpc_family_counts(const struct relative *elder, const struct relative *other)
{
	const struct relative *parent = other->parent;

	while (parent && parent != elder)
		parent = parent->parent;
	return elder != other && (parent || elder->counts_all);
}

/* Past MAX_ELDERS, the nearest are kept. */
void libpc_family_note_fork(void)
{
	struct relative self = { .parent = find_tag(prctl(PR_GET_TIMERSLACK, 0, 0, 0, 0)) };

	for (const struct relative *relative = family; relative; relative = relative->next)
		if (libpc_family_counts(relative, &self))
			elders[nr_elders++ % MAX_ELDERS] = relative->tid;
	family = NULL;
}

bool libpc_family_is_elder(pid_t tid)
{
	for (unsigned int i = 0; i < MAX_ELDERS; i++)
		if (elders[i] == tid)
			return true;
	return false;
}
