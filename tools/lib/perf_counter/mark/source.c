// SPDX-License-Identifier: (LGPL-2.1 OR BSD-2-Clause)
#include <fcntl.h>
#include <glob.h>
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>
#include <sys/ioctl.h>

#include "mark/source.h"

static bool is_owned(int fd, pid_t tid)
{
	struct f_owner_ex owner;

	return fd < 0 ||
	       (!fcntl(fd, F_GETOWN_EX, &owner) && owner.type == F_OWNER_TID && owner.pid == tid);
}

bool libpc_source_is_open(const struct source *source, pid_t tid)
{
	for (unsigned int part = 0; part < MAX_PARTS; part++)
		if (!is_owned(source->leaders[part], tid))
			return false;
	return true;
}

/* A process that has ended meanwhile, or that we may not count, is left out. */
static void attach_descendants(int leader, pid_t pid)
{
	char pattern[48];
	glob_t lists;

	snprintf(pattern, sizeof(pattern), "/proc/%d/task/*/children", pid);
	if (glob(pattern, GLOB_NOSORT, NULL, &lists))
		return;
	for (size_t i = 0; i < lists.gl_pathc; i++) {
		FILE *list = fopen(lists.gl_pathv[i], "re");
		pid_t child;

		while (list && fscanf(list, "%d", &child) == 1)
			if (!ioctl(leader, PERF_COUNTER_IOC_ATTACH, child))
				attach_descendants(leader, child);
		if (list)
			fclose(list);
	}
	globfree(&lists);
}

/* A first thread has started all the others. Only our kernel can add them now. */
static bool attach_all(const struct watcher *watcher, int leader)
{
	struct perf_counter_error error;

	if (!ioctl(leader, PERF_COUNTER_IOC_ATTACH, getpid())) {
		attach_descendants(leader, getpid());
		return true;
	}
	if (errno != ENOTTY) {
		libpc_fail(&error, errno, "cannot attach to the program's threads: %m; use fewer");
		libpc_watcher_fail(watcher, &error);
	}
	return false;
}

bool libpc_source_open(struct source *source, const struct watcher *watcher,
		       const struct watched_group *group)
{
	struct perf_counter_error error;
	pid_t tid = gettid();

	memset(source->leaders, -1, sizeof(source->leaders));
	memcpy(source->leaders, group->lent, sizeof(group->lent));
	source->counts_all = tid == getpid() && group->events->hw.inherit;
	if (source->leaders[0] >= 0 && tid == watcher->borrower &&
	    libpc_source_is_open(source, tid))
		return true;

	source->own = perf_counter_group_attach(group->events, group->nr, 0, -1, &error);
	if (!source->own) {
		libpc_watcher_fail(watcher, &error);
		return false;
	}
	for (unsigned int member = 0; member < group->nr; member++)
		libpc_own_descriptor(perf_counter_group_fd(source->own, member), tid);
	for (unsigned int part = 0; part < MAX_PARTS; part++) {
		int fd = perf_counter_group_part_fd(source->own, part);

		source->leaders[part] = fd;
		libpc_own_descriptor(fd, tid);
		if (fd >= 0 && source->counts_all)
			source->counts_all = attach_all(watcher, fd);
	}
	return true;
}

/* A group that has lost a descriptor cannot be closed, so it is left as it is. */
void libpc_source_close(struct source *source, pid_t tid)
{
	bool is_whole = source->own && libpc_source_is_open(source, tid);

	for (unsigned int i = 0; is_whole && i < perf_counter_group_size(source->own); i++)
		is_whole = is_owned(perf_counter_group_fd(source->own, i), tid);
	if (is_whole)
		perf_counter_group_close(source->own);
	source->own = NULL;
}
