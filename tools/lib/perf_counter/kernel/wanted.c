// SPDX-License-Identifier: (LGPL-2.1 OR BSD-2-Clause)
/* The back ends' names, and the one that the environment asks for. */
#include <stdlib.h>

#include "internal.h"
#include "kernel/backend.h"

#define VARIABLE	"PERF_COUNTER_BACKEND"

const char *perf_counter_backend_name(int backend)
{
	if (backend == PERF_COUNTER_BACKEND_NATIVE)
		return "perf_counter";
	return backend == PERF_COUNTER_BACKEND_PERF_EVENTS ? "perf_events" : NULL;
}

int libpc_wanted_backend(struct perf_counter_error *error)
{
	const char *wanted = secure_getenv(VARIABLE);

	if (!wanted || !*wanted)
		return EITHER_BACKEND;
	for (int backend = 1; perf_counter_backend_name(backend); backend++)
		if (same_name(wanted, perf_counter_backend_name(backend)))
			return backend;
	return libpc_fail(error, EINVAL,
			  "%s is '%.100s'; set it to perf_counter or perf_events, or unset it",
			  VARIABLE, wanted);
}
