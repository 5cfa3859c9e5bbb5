/* SPDX-License-Identifier: (LGPL-2.1 OR BSD-2-Clause) */
/*
 * Whose counters take in whom. A thread's counters count the threads that it starts, so
 * marks must know of those. The caller holds one lock around all of these.
 */
#ifndef LIBPC_MARK_FAMILY_H
#define LIBPC_MARK_FAMILY_H

#include <stdbool.h>
#include <sys/types.h>

/* A thread that has marked */
struct relative {
	pid_t			tid;
	bool			inherits;	/* its counters pass to what it starts */
	bool			counts_all;	/* and to all that its process has started */

	struct relative		*parent, *next;
	long			slack, tag;
};

/* The threads of this process, as a list */
struct relative *libpc_family(void);

/* @self is the calling thread, and has its first three fields set. */
void libpc_family_join(struct relative *self);
void libpc_family_leave(struct relative *self);

bool libpc_family_counts(const struct relative *elder, const struct relative *other);

/* In the child of a fork, the threads that counted the caller become those of elder processes. */
void libpc_family_note_fork(void);
bool libpc_family_is_elder(pid_t tid);

#endif /* LIBPC_MARK_FAMILY_H */
