// SPDX-License-Identifier: (LGPL-2.1 OR BSD-2-Clause)
#include <stdio.h>
#include <unistd.h>

#include "kernel/encoding.h"
#include "kernel/explain.h"
#include "kernel/open.h"
#include "kernel/perf_events.h"
#include "kernel/syscall.h"

static int open_native(const struct perf_counter_event *event, int kind, struct scope scope,
		       int group_fd, struct perf_counter_error *error)
{
	/* The whole room, since the caller's size may cover more than we know. */
	struct perf_counter_event copy = *event;
	struct perf_counter_hw_event *hw = &copy.hw;
	int fd, code;

	if (!perf_counter_abi_version())
		return libpc_refuse(error, ENOSYS, PERF_COUNTER_REASON_NONE);
	if (event->flags & PERF_COUNTER_VIA_PERF_EVENTS)
		return libpc_fail(error, EOPNOTSUPP,
				  "only perf_events has this event; do not insist on perf_counter");
	if (kind == ANY_KIND && encoding_of(event)->kinds)
		return libpc_fail(error, EOPNOTSUPP,
				  "each kind of core has another code for it; name one, as in cpu_core/NAME/");
	if (kind != ANY_KIND) {
		hw->config = libpc_code_on(event, kind).config;
		hw->core_type = core_type_of_kind(kind);
	}

	fd = libpc_native_open(hw, scope, group_fd);
	if (fd >= 0)
		return fd;
	code = errno;
	libpc_explain(code, hw, scope, group_fd, error);
	return -code;
}

static int open_as_is(int backend, const struct perf_counter_event *event, int kind,
		      struct scope scope, int group_fd, struct perf_counter_error *error)
{
	if (event->flags & PERF_COUNTER_TOOL)
		return libpc_fail(error, EOPNOTSUPP,
				  "only 'perf-counter stat' takes this time; use task-clock, or getrusage()");
	if (!uses_pmu(event->hw.config))
		kind = ANY_KIND;
	if (backend == PERF_COUNTER_BACKEND_PERF_EVENTS)
		return libpc_perf_open(event, kind, scope, group_fd, error);
	return open_native(event, kind, scope, group_fd, error);
}

/* A PMU or a kernel that cannot tell guests apart will do, unless the name insists. */
static int open_with_any_guests(int backend, struct perf_counter_event *event, int kind,
				struct scope scope, int group_fd, struct perf_counter_error *error)
{
	int fd = open_as_is(backend, event, kind, scope, group_fd, error);
	int refusal = backend == PERF_COUNTER_BACKEND_PERF_EVENTS ? -EOPNOTSUPP : -EINVAL;

	if (fd != refusal || !(event->flags & PERF_COUNTER_HOST_BY_DEFAULT))
		return fd;
	event->flags &= ~PERF_COUNTER_HOST_BY_DEFAULT;
	event->hw.exclude_guest = 0;
	return open_as_is(backend, event, kind, scope, group_fd, error);
}

static void narrow(struct perf_counter_event *event)
{
	size_t length = strnlen(event->name, sizeof(event->name) - 1);

	event->hw.exclude_kernel = 1;
	event->flags &= ~PERF_COUNTER_ANY_MODE;
	event->flags |= PERF_COUNTER_NARROWED;
	snprintf(event->name + length, sizeof(event->name) - length, ":u");
}

int libpc_event_open(int backend, struct perf_counter_event *event, int kind, struct scope scope,
		     int group_fd, struct perf_counter_error *error)
{
	struct perf_counter_event tried = *event;
	struct perf_counter_error why;
	int fd = open_with_any_guests(backend, &tried, kind, scope, group_fd, &why);

	if (fd == -EACCES && event->flags & PERF_COUNTER_ANY_MODE && !event->hw.exclude_kernel &&
	    !event->hw.exclude_user && !(event->flags & PERF_COUNTER_UNCORE)) {
		narrow(&tried);
		fd = open_with_any_guests(backend, &tried, kind, scope, group_fd, &why);
	}
	if (fd >= 0) {
		*event = tried;
		return fd;
	}

	if (!event->name[0])
		return libpc_fail(error, why.code, "%s", why.message);
	return libpc_fail(error, why.code, "cannot count %.*s: %s", (int)sizeof(event->name),
			  event->name, why.message);
}

int perf_counter_event_open(struct perf_counter_event *event, pid_t pid, int cpu, int group_fd,
			    struct perf_counter_error *error)
{
	return libpc_event_open(PERF_COUNTER_BACKEND_NATIVE, event, ANY_KIND, TASK_SCOPE(pid, cpu),
				group_fd, error);
}

int perf_counter_event_open_cgroup(struct perf_counter_event *event, int cgroup, int cpu,
				   int group_fd, struct perf_counter_error *error)
{
	return libpc_event_open(PERF_COUNTER_BACKEND_NATIVE, event, ANY_KIND,
				CGROUP_SCOPE(cgroup, cpu), group_fd, error);
}

bool libpc_has_event(int backend, __u64 config)
{
	struct perf_counter_event event = {
		.hw = { .config = config, .disabled = 1, .exclude_kernel = 1, .exclude_guest = 1 },
		.flags = PERF_COUNTER_HOST_BY_DEFAULT,
	};
	int fd = open_with_any_guests(backend, &event, ANY_KIND, OWN_THREAD, -1, NULL);

	if (fd >= 0)
		close(fd);
	return fd >= 0 || fd == -EBUSY || fd == -ENOSPC;
}
