// SPDX-License-Identifier: (LGPL-2.1 OR BSD-2-Clause)
#include <unistd.h>

#include "kernel/backend.h"
#include "kernel/encoding.h"
#include "kernel/explain.h"
#include "kernel/pmus.h"
#include "kernel/syscall.h"

int perf_counter_backend(struct perf_counter_error *error)
{
	return libpc_wanted_backend(error) ?:
	       perf_counter_abi_version() ? PERF_COUNTER_BACKEND_NATIVE :
					    PERF_COUNTER_BACKEND_PERF_EVENTS;
}

static bool is_left_to_perf_events(__u64 config, enum perf_counter_core_type core_type)
{
	const struct perf_counter_hw_event hw = {
		.config = config, .core_type = core_type, .exclude_kernel = 1,
		.exclude_guest = perf_counter_abi_version() >= ABI_OF_GUESTS,
	};

	switch (libpc_ask_reason(hw, OWN_THREAD, -1)) {
	case PERF_COUNTER_REASON_NO_SUCH_TRACEPOINT:
	case PERF_COUNTER_REASON_PSEUDO_EVENT:
	case PERF_COUNTER_REASON_SECOND_REGISTER:
	case PERF_COUNTER_REASON_MISCOUNTS:
		return true;
	case PERF_COUNTER_REASON_NO_PMU:
		return !access(PMUS_DIR "cpu", F_OK);
	default:
		return false;
	}
}

bool libpc_native_lacks(const struct perf_counter_event *event)
{
	const struct encoding *encoding = encoding_of(event);

	if (event->flags & PERF_COUNTER_VIA_PERF_EVENTS)
		return true;
	if (!encoding->kinds)
		return is_left_to_perf_events(event->hw.config, event->hw.core_type);
	for (int kind = 0; kind < NR_KINDS; kind++)
		if (encoding->kinds & KIND_BIT(kind) &&
		    is_left_to_perf_events(encoding->on[kind].config, core_type_of_kind(kind)))
			return true;
	return false;
}

int perf_counter_event_backend(const struct perf_counter_event *event,
			       struct perf_counter_error *error)
{
	return libpc_wanted_backend(error) ?:
	       perf_counter_abi_version() && !libpc_native_lacks(event) ?
	       PERF_COUNTER_BACKEND_NATIVE : PERF_COUNTER_BACKEND_PERF_EVENTS;
}
