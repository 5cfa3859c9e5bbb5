// SPDX-License-Identifier: (LGPL-2.1 OR BSD-2-Clause)
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

#include "internal.h"
#include "kernel/machine.h"
#include "names/tracefs.h"

#define MOUNT_POINT	"/sys/kernel/tracing"
#define OLD_MOUNT_POINT	"/sys/kernel/debug/tracing"
#define INDEX		"/available_events"
#define PATH_BYTES	(NAME_BYTES + 64)

static const char *tracefs(void)
{
	if (access(MOUNT_POINT INDEX, F_OK) && !access(OLD_MOUNT_POINT INDEX, F_OK))
		return OLD_MOUNT_POINT;
	return MOUNT_POINT;
}

static FILE *open_index(void)
{
	char path[PATH_BYTES];

	snprintf(path, sizeof(path), "%s" INDEX, tracefs());
	return fopen(path, "re");
}

int libpc_tracefs_check(const char *name, struct perf_counter_error *error)
{
	FILE *index = open_index();

	if (index) {
		fclose(index);
		return 0;
	}
	if (errno == ENOENT)
		return libpc_fail(error, ENOENT,
				  "cannot look up the tracepoint '%s', as tracefs is not mounted; run 'mount -t tracefs nodev %s'",
				  name, MOUNT_POINT);
	return libpc_fail(error, EACCES,
			  "cannot look up the tracepoint '%s', as %s is not readable; run as root",
			  name, tracefs());
}

bool libpc_tracepoint_may_match(const char *pattern)
{
	int system = strcspn(pattern, ":");
	char path[PATH_BYTES];

	if (!pattern[system] || (int)strcspn(pattern, "*?[") < system)
		return pattern[system];
	snprintf(path, sizeof(path), "%s/events/%.*s", tracefs(), system, pattern);
	if (!access(path, F_OK))
		return true;
	fold_all(path);
	return !access(path, F_OK);
}

int libpc_tracepoint_find(const char *name, struct perf_counter_hw_event *hw)
{
	int system = strcspn(name, ":");
	char path[PATH_BYTES];
	long long id;

	snprintf(path, sizeof(path), "%s/events/%.*s/%s/id", tracefs(), system, name,
		 name + system + 1);
	id = libpc_read_number(path, -1);
	if (id < 0)
		return -ENOENT;
	hw->config = PERF_COUNTER_CONFIG(PERF_COUNTER_TYPE_TRACEPOINT, id);
	return 0;
}

unsigned int libpc_tracepoint_flags(const char *name)
{
	return starts_with(name, "syscalls:") ? PERF_COUNTER_VIA_PERF_EVENTS : 0;
}

int libpc_tracepoint_list(perf_counter_list_fn *visit, void *arg)
{
	struct perf_counter_event_info info = { .kind = PERF_COUNTER_KIND_TRACEPOINT };
	FILE *index = open_index();
	char *line = NULL;
	size_t size = 0;
	int result = 0;

	if (!index)
		return 0;
	while (!result && getline(&line, &size, index) > 0) {
		line[strcspn(line, "\n")] = '\0';
		info.name = line;
		info.flags = libpc_tracepoint_flags(line);
		if (strchr(line, ':'))
			result = visit(&info, arg);
	}
	free(line);
	fclose(index);
	return result;
}
