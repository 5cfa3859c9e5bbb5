/* SPDX-License-Identifier: (LGPL-2.1 OR BSD-2-Clause) */
/*
 * A group is three pages, and what callers hold is the address of the second:
 *
 *	struct group_state	copied by fork
 *	__reader and the rest	zero in a forked child
 *	the control page	a hole in a forked child; zero if it is not mapped
 */
#ifndef LIBPC_GROUP_STATE_H
#define LIBPC_GROUP_STATE_H

#include <pthread.h>

#include "group/call.h"
#include "internal.h"
#include "kernel/scope.h"

struct group_state {
	int				backend;
	unsigned int			nr;
	struct perf_counter_event	*events;
	int				fds[MAX_PARTS][PERF_COUNTER_MAX_MEMBERS];
	int				leaders[MAX_PARTS];	/* -1 past the last part */

	/* Whether threads besides __owner may be among those counted. */
	bool				shared;
	/* What an empty region counts, once __calibrated is set. */
	__u64				overhead[PERF_COUNTER_MAX_MEMBERS];

	/* Native: the control page has taken the place of the third page. */
	bool				mapped;

	/* perf_events: each member's page, or none; and the reading at the last reset. */
	struct perf_event_mmap_page	*pages[PERF_COUNTER_MAX_MEMBERS];
	struct perf_counter_values	base;

	/* A cgroup through perf_events: see group/each_cpu.h. */
	int				cgroup;		/* its directory, or -1 */
	int				cpu;
	int				witness;	/* or -1 */
	__u64				onlining;	/* tells one time online from the next */
	bool				ended;		/* that time is over */
	struct group_state		*next;
};

/* @state is zeroed. */
static inline void init_state(struct group_state *state, struct perf_counter_event *events,
			      unsigned int nr)
{
	state->events = events;
	state->nr = nr;
	state->cgroup = -1;
	state->witness = -1;
	memset(state->fds, -1, sizeof(state->fds));
	memset(state->leaders, -1, sizeof(state->leaders));
}

static inline struct group_state *next_state(const struct group_state *state)
{
	return __atomic_load_n(&state->next, __ATOMIC_ACQUIRE);
}

static inline struct group_state *state_of(const struct perf_counter_group *group)
{
	return (struct group_state *)((char *)group - PAGE_BYTES);
}

static inline void *this_thread(void)
{
#ifdef ON_X86
	return __perf_counter_thread();
#else
	return (void *)pthread_self();
#endif
}

#endif /* LIBPC_GROUP_STATE_H */
