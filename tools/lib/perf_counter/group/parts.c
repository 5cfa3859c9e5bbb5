// SPDX-License-Identifier: GPL-2.0
#include <unistd.h>

#include "group/parts.h"
#include "kernel/backend.h"
#include "kernel/encoding.h"
#include "kernel/explain.h"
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

static int open_part(struct group_state *state, unsigned int part, int kind, pid_t pid, int cpu,
		     struct perf_counter_error *error)
{
	for (unsigned int i = 0; i < state->nr; i++) {
		int fd = libpc_event_open(state->backend, &state->events[i], kind, pid, cpu,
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

static int open_on_backend(struct group_state *state, int backend, pid_t pid, int cpu,
			   struct perf_counter_error *error)
{
	unsigned int kinds, part = 0;
	int result = 0;

	state->backend = backend;
	if (!needs_parts(state, &kinds))
		return open_part(state, 0, ANY_KIND, pid, cpu, error);
	if (!kinds)
		return libpc_fail(error, ENOSPC,
				  "no kind of core has all of the group's events; split it");

	for (; kinds; kinds &= kinds - 1) {
		result = open_part(state, part, first_kind(kinds), pid, cpu, error);
		part += !result;
		/* A CPU refuses the other kinds, unless it is awaited and of unknown kind. */
		if (result && (cpu < 0 || result != -ENOENT)) {
			libpc_close_parts(state);
			return result;
		}
	}
	return part ? 0 : result;
}

static int open_beside_native(struct group_state *state, pid_t pid, int cpu,
			      struct perf_counter_error *error)
{
	for (unsigned int i = 0; i < state->nr; i++) {
		state->events[i].flags |= PERF_COUNTER_VIA_PERF_EVENTS;
		/* The caller could not know that it was not to ask for these. */
		state->events[i].hw.thread_control = 0;
		state->events[i].hw.await_cpu = 0;
	}
	return open_on_backend(state, PERF_COUNTER_BACKEND_PERF_EVENTS, pid, cpu, error);
}

int libpc_open_parts(struct group_state *state, int backend, pid_t pid, int cpu,
		     struct perf_counter_error *error)
{
	int result;

	if (backend != EITHER_BACKEND)
		return open_on_backend(state, backend, pid, cpu, error);
	if (!perf_counter_abi_version())
		return open_on_backend(state, PERF_COUNTER_BACKEND_PERF_EVENTS, pid, cpu, error);

	for (unsigned int i = 0; i < state->nr; i++)
		if (state->events[i].flags & PERF_COUNTER_VIA_PERF_EVENTS)
			return open_beside_native(state, pid, cpu, error);

	/* Of the rest only the kernel knows, and it is asked only once it has refused. */
	result = open_on_backend(state, PERF_COUNTER_BACKEND_NATIVE, pid, cpu, error);
	for (unsigned int i = 0; (result == -ENOENT || result == -ENODEV) && i < state->nr; i++)
		if (libpc_native_lacks(&state->events[i]))
			return open_beside_native(state, pid, cpu, error);
	return result;
}
