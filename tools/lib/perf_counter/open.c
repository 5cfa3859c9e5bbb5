// SPDX-License-Identifier: GPL-2.0
/* Opening one counter. */
#include <stdio.h>
#include <string.h>
#include <unistd.h>

#include "internal.h"

/* Elsewhere that number may mean another call, while -1 gives ENOSYS. */
#if defined(__x86_64__) || defined(__i386__)
#define NR_OPEN	PERF_COUNTER_NR_OPEN
#else
#define NR_OPEN	(-1)
#endif

int perf_counter_open(struct perf_counter_hw_event *hw_event, pid_t pid, int cpu, int group_fd,
		      unsigned long flags)
{
	return syscall(NR_OPEN, hw_event, pid, cpu, group_fd, flags);
}

static void narrow(struct perf_counter_event *event)
{
	size_t length = strnlen(event->name, sizeof(event->name) - 1);

	event->hw.exclude_kernel = 1;
	event->flags &= ~PERF_COUNTER_ANY_MODE;
	event->flags |= PERF_COUNTER_NARROWED;
	snprintf(event->name + length, sizeof(event->name) - length, ":u");
}

int perf_counter_event_open(struct perf_counter_event *event, pid_t pid, int cpu, int group_fd,
			    struct perf_counter_error *error)
{
	struct perf_counter_event tried = *event;
	struct perf_counter_error why;
	int fd = perf_counter_open(&tried.hw, pid, cpu, group_fd, 0);

	if (fd < 0 && errno == EACCES && event->flags & PERF_COUNTER_ANY_MODE &&
	    !event->hw.exclude_kernel && !event->hw.exclude_user) {
		narrow(&tried);
		fd = perf_counter_open(&tried.hw, pid, cpu, group_fd, 0);
	}
	if (fd >= 0) {
		*event = tried;
		return fd;
	}

	perf_counter_explain(errno, &tried.hw, pid, cpu, group_fd, &why);
	if (!event->name[0])
		return libpc_fail(error, why.code, "%s", why.message);
	return libpc_fail(error, why.code, "cannot count %.*s: %s", (int)sizeof(event->name),
			  event->name, why.message);
}
