// SPDX-License-Identifier: (LGPL-2.1 OR BSD-2-Clause)
#include <fcntl.h>
#include <limits.h>
#include <mntent.h>
#include <stdio.h>
#include <unistd.h>
#include <linux/magic.h>
#include <sys/vfs.h>

#include "internal.h"
#include "kernel/backend.h"
#include "kernel/cgroup.h"

#define USUAL_ROOT	"/sys/fs/cgroup"

static bool find_mount(const char *type, const char *option, char *root, size_t size)
{
	FILE *mounts = setmntent("/proc/self/mounts", "re");
	char line[PATH_MAX];
	struct mntent mount;
	bool found = false;

	if (!mounts)
		return false;
	while (!found && getmntent_r(mounts, &mount, line, sizeof(line)))
		found = !strcmp(mount.mnt_type, type) && (!option || hasmntopt(&mount, option)) &&
			(size_t)snprintf(root, size, "%s", mount.mnt_dir) < size;
	endmntent(mounts);
	return found;
}

static bool is_v2_root(const char *path, char *root, size_t size)
{
	struct statfs system;

	return !statfs(path, &system) && system.f_type == CGROUP2_SUPER_MAGIC &&
	       (size_t)snprintf(root, size, "%s", path) < size;
}

/* perf_events follows its controller, which a hybrid host keeps in a hierarchy of v1. */
static int find_root(int backend, char *root, size_t size, struct perf_counter_error *error)
{
	if (backend == EITHER_BACKEND && !perf_counter_abi_version())
		backend = PERF_COUNTER_BACKEND_PERF_EVENTS;
	if (backend == PERF_COUNTER_BACKEND_PERF_EVENTS &&
	    find_mount("cgroup", "perf_event", root, size))
		return 0;
	/* These come first, since another mount may be of a part only. */
	if (is_v2_root(USUAL_ROOT, root, size) || is_v2_root(USUAL_ROOT "/unified", root, size) ||
	    find_mount("cgroup2", NULL, root, size))
		return 0;
	return libpc_fail(error, ENOENT,
			  "cgroup v2 is not mounted; run 'mount -t cgroup2 none %s'", USUAL_ROOT);
}

int perf_counter_cgroup_root(char *root, size_t size, struct perf_counter_error *error)
{
	int backend = libpc_wanted_backend(error);

	return backend < 0 ? backend : find_root(backend, root, size, error);
}

/* -EBADF for something that is there, and is no cgroup. */
static int open_directory(const char *path)
{
	int fd = open(path, O_RDONLY | O_DIRECTORY | O_CLOEXEC);
	struct statfs system;

	if (fd < 0)
		return errno == ENOTDIR ? -EBADF : errno == ENODEV ? -ENOENT : -errno;
	if (!fstatfs(fd, &system) &&
	    (system.f_type == CGROUP2_SUPER_MAGIC || system.f_type == CGROUP_SUPER_MAGIC))
		return fd;
	close(fd);
	return -EBADF;
}

static int refuse(int code, const char *path, const char *root, struct perf_counter_error *error)
{
	char text[128];

	if (code == ENOENT || code == EBADF)
		return libpc_fail(error, code, "%s '%.200s'; name a directory in %.100s",
				  code == ENOENT ? "there is no cgroup" : "no cgroup lies at", path,
				  root);
	return libpc_fail(error, code, "cannot open the cgroup '%.200s': %s; %s", path,
			  strerror_r(code, text, sizeof(text)),
			  code == EMFILE ? "raise 'ulimit -n'" : "check its path and its rights");
}

int libpc_cgroup_open(int backend, const char *path, struct perf_counter_error *error)
{
	char whole[PATH_MAX];
	size_t length;
	int as_given, fd;

	if (!path || !*path)
		return libpc_fail(error, EINVAL,
				  "the cgroup's path is empty; give \"/\" for the root");
	as_given = *path == '/' ? open_directory(path) : -ENOENT;
	if (as_given >= 0)
		return as_given;

	/* /proc/PID/cgroup starts a path with a slash, and means the root of the hierarchy. */
	fd = find_root(backend, whole, sizeof(whole), error);
	if (fd)
		return fd;
	length = strlen(whole);
	fd = -ENAMETOOLONG;
	if ((size_t)snprintf(whole + length, sizeof(whole) - length, "/%s", path) <
	    sizeof(whole) - length)
		fd = open_directory(whole);
	whole[length] = '\0';
	return fd >= 0 ? fd : refuse(fd == -ENOENT ? -as_given : -fd, path, whole, error);
}

int perf_counter_cgroup_open(const char *path, struct perf_counter_error *error)
{
	int backend = libpc_wanted_backend(error);

	return backend < 0 ? backend : libpc_cgroup_open(backend, path, error);
}
