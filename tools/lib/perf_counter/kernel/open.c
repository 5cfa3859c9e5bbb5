// SPDX-License-Identifier: GPL-2.0
#include <stdio.h>
#include <unistd.h>

#include "internal.h"
#include "kernel/explain.h"
#include "kernel/open.h"
#include "kernel/perf_events.h"

static int open_native(struct perf_counter_hw_event *hw, pid_t pid, int cpu, int group_fd,
		       struct perf_counter_error *error)
{
	int fd, code;

	if (!perf_counter_abi_version())
		return libpc_refuse(error, ENOSYS, PERF_COUNTER_REASON_NONE);
	fd = perf_counter_open(hw, pid, cpu, group_fd, 0);
	if (fd >= 0)
		return fd;
	code = errno;
	perf_counter_explain(code, hw, pid, cpu, group_fd, error);
	return -code;
}

static int open_as_is(int backend, struct perf_counter_hw_event *hw, pid_t pid, int cpu,
		      int group_fd, struct perf_counter_error *error)
{
	if (backend == PERF_COUNTER_BACKEND_PERF_EVENTS)
		return libpc_perf_open(hw, pid, cpu, group_fd, error);
	return open_native(hw, pid, cpu, group_fd, error);
}

static void narrow(struct perf_counter_event *event)
{
	size_t length = strnlen(event->name, sizeof(event->name) - 1);

	event->hw.exclude_kernel = 1;
	event->flags &= ~PERF_COUNTER_ANY_MODE;
	event->flags |= PERF_COUNTER_NARROWED;
	snprintf(event->name + length, sizeof(event->name) - length, ":u");
}

int libpc_event_open(int backend, struct perf_counter_event *event, pid_t pid, int cpu,
		     int group_fd, struct perf_counter_error *error)
{
	struct perf_counter_event tried = *event;
	struct perf_counter_error why;
	int fd = open_as_is(backend, &tried.hw, pid, cpu, group_fd, &why);

	if (fd == -EACCES && event->flags & PERF_COUNTER_ANY_MODE && !event->hw.exclude_kernel &&
	    !event->hw.exclude_user) {
		narrow(&tried);
		fd = open_as_is(backend, &tried.hw, pid, cpu, group_fd, &why);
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
	return libpc_event_open(PERF_COUNTER_BACKEND_NATIVE, event, pid, cpu, group_fd, error);
}

bool libpc_has_event(int backend, __u64 config)
{
	struct perf_counter_hw_event hw = { .config = config, .disabled = 1, .exclude_kernel = 1 };
	int fd = open_as_is(backend, &hw, 0, -1, -1, NULL);

	if (fd >= 0)
		close(fd);
	return fd >= 0 || fd == -EBUSY || fd == -ENOSPC;
}
