// SPDX-License-Identifier: (LGPL-2.1 OR BSD-2-Clause)
#include <unistd.h>

#include "group/parts.h"
#include "kernel/encoding.h"
#include "kernel/open.h"
#include "kernel/perf_events.h"

/* The leader goes last, or each member would become a group first. */
static void close_part(struct group_state *state, unsigned int part)
{
	for (unsigned int i = state->nr; i--; state->fds[part][i] = -1)
		if (state->fds[part][i] >= 0)
			close(state->fds[part][i]);
	state->leaders[part] = -1;
}

void libpc_close_parts(struct group_state *state)
{
	for (unsigned int part = 0; part < MAX_PARTS && state->leaders[part] >= 0; part++)
		close_part(state, part);
}

static int open_part(struct group_state *state, unsigned int part, int kind, struct scope scope,
		     struct perf_counter_error *error)
{
	for (unsigned int i = 0; i < state->nr; i++) {
		int fd = libpc_event_open(state->backend, &state->events[i], kind, scope,
					  state->leaders[part], error);

		if (fd < 0) {
			close_part(state, part);
			return fd;
		}
		state->fds[part][i] = fd;
		state->leaders[part] = state->fds[part][0];
	}
	return 0;
}

/* perf_counter needs parts only where the codes differ, and then tells two kinds apart. */
static bool needs_parts(const struct group_state *state, unsigned int *kinds)
{
	bool native = state->backend == PERF_COUNTER_BACKEND_NATIVE, needed = false;

	*kinds = native ? ALL_KINDS & ~KIND_BIT(KIND_LOW_POWER) : ALL_KINDS;
	for (unsigned int i = 0; i < state->nr; i++) {
		const struct perf_counter_event *event = &state->events[i];
		unsigned int own = native ? encoding_of(event)->kinds : libpc_perf_kinds(event);

		needed |= own;
		*kinds &= own ?: libpc_kinds_of(event);
	}
	return needed;
}

int libpc_open_parts(struct group_state *state, struct scope scope,
		     struct perf_counter_error *error)
{
	unsigned int kinds, part = 0;
	int result = 0;

	if (!needs_parts(state, &kinds))
		return open_part(state, 0, ANY_KIND, scope, error);
	if (!kinds)
		return libpc_fail(error, ENOSPC,
				  "no kind of core has all of the group's events; split it");

	for (; kinds; kinds &= kinds - 1) {
		result = open_part(state, part, first_kind(kinds), scope, error);
		part += !result;
		/* A CPU refuses the other kinds, unless it is awaited and of unknown kind. */
		if (result && (scope.cpu < 0 || result != -ENOENT)) {
			libpc_close_parts(state);
			return result;
		}
	}
	return part ? 0 : result;
}
