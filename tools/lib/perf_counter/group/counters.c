// SPDX-License-Identifier: (LGPL-2.1 OR BSD-2-Clause)
#include "group/counters.h"
#include "group/parts.h"
#include "kernel/backend.h"
#include "kernel/syscall.h"

static int open_on_backend(struct group_state *state, int backend, struct scope scope,
			   struct perf_counter_error *error)
{
	state->backend = backend;
	if (scope.is_cgroup && backend == PERF_COUNTER_BACKEND_PERF_EVENTS)
		return libpc_each_cpu_open(state, scope, error);
	return libpc_open_parts(state, scope, error);
}

static int open_beside_native(struct group_state *state, struct scope scope,
			      struct perf_counter_error *error)
{
	for (unsigned int i = 0; i < state->nr; i++) {
		state->events[i].flags |= PERF_COUNTER_VIA_PERF_EVENTS;
		/* The caller could not know that it was not to ask for these. */
		state->events[i].hw.thread_control = 0;
		state->events[i].hw.await_cpu = 0;
	}
	return open_on_backend(state, PERF_COUNTER_BACKEND_PERF_EVENTS, scope, error);
}

int libpc_open_counters(struct group_state *state, int backend, struct scope scope,
			struct perf_counter_error *error)
{
	int result;

	if (backend != EITHER_BACKEND)
		return open_on_backend(state, backend, scope, error);
	if (!perf_counter_abi_version())
		return open_on_backend(state, PERF_COUNTER_BACKEND_PERF_EVENTS, scope, error);

	for (unsigned int i = 0; i < state->nr; i++)
		if (state->events[i].flags & PERF_COUNTER_VIA_PERF_EVENTS)
			return open_beside_native(state, scope, error);

	/* Of the rest only the kernel knows, and it is asked only once it has refused. */
	result = open_on_backend(state, PERF_COUNTER_BACKEND_NATIVE, scope, error);
	for (unsigned int i = 0; (result == -ENOENT || result == -ENODEV) && i < state->nr; i++)
		if (libpc_native_lacks(&state->events[i]))
			return open_beside_native(state, scope, error);
	return result;
}

void libpc_close_counters(struct group_state *state)
{
	if (is_on_each_cpu(state))
		libpc_each_cpu_close(state);
	libpc_close_parts(state);
}
