// SPDX-License-Identifier: GPL-2.0
#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <signal.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#include "util/replace.h"
#include "util/util.h"

#define DRAFT_SUFFIX	".perf-counter-draft"

bool can_rename_over(const char *path)
{
	struct statx st;

	return statx(AT_FDCWD, path, 0, 0, &st) || !(st.stx_attributes & STATX_ATTR_MOUNT_ROOT);
}

int create_draft(const char *path, mode_t mode, char **name)
{
	const char *base = basename(path);
	int room = NAME_MAX - sizeof(DRAFT_SUFFIX), fd;

	*name = xasprintf("%.*s.%.*s" DRAFT_SUFFIX, (int)(base - path), path, room, base);
	unlink(*name);
	fd = open(*name, O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, mode);
	if (fd < 0) {
		free(*name);
		*name = NULL;
	}
	return fd;
}

/* Return: 0 or an errno, like the rest. */
static int write_from_start(int fd, const char *data, size_t size)
{
	for (size_t done = 0; done < size;) {
		ssize_t more = pwrite(fd, data + done, size - done, done);

		if (more < 0)
			return errno;
		done += more;
	}
	return fsync(fd) && errno != EINVAL ? errno : 0;
}

/* The old bytes already have their room on the disk, so they can be put back. */
static int overwrite(int fd, const struct stat *old, const void *data, size_t size)
{
	char *saved = xcalloc(size + 1, 1);
	ssize_t saved_size = pread(fd, saved, size, 0);
	int error = saved_size < 0 ? errno : write_from_start(fd, data, size);

	if (ftruncate(fd, error ? old->st_size : (off_t)size) && !error)
		error = errno;
	if (error && saved_size > 0)
		write_from_start(fd, saved, saved_size);
	free(saved);
	return error;
}

static int publish_draft(int draft, const char *name, const char *path, const void *data,
			 size_t size)
{
	return write_from_start(draft, data, size) ?: rename(name, path) ? errno : 0;
}

static bool can_stand_in(int draft, const struct stat *old)
{
	return draft >= 0 && !fchown(draft, old->st_uid, old->st_gid) &&
	       !fchmod(draft, old->st_mode & ACCESSPERMS);
}

/* A rename is safe from a crash too, so only a file that has no stand-in is overwritten. */
static int replace(const char *path, int fd, const void *data, size_t size)
{
	int draft = -1, error;
	char *name = NULL;
	bool in_place;
	struct stat old;

	if (fd >= 0 && fstat(fd, &old))
		return errno;
	/* It may have been removed since it was opened. */
	if (fd >= 0 && !old.st_nlink)
		fd = -1;
	if (fd < 0 || (old.st_nlink == 1 && can_rename_over(path)))
		draft = create_draft(path, fd < 0 ? 0666 : 0600, &name);

	in_place = fd >= 0 && !can_stand_in(draft, &old);
	if (in_place)
		error = overwrite(fd, &old, data, size);
	else
		error = draft < 0 ? errno : publish_draft(draft, name, path, data, size);

	if (draft >= 0) {
		close(draft);
		/* After a rename, the name may already be that of the next writer's draft. */
		if (in_place || error)
			unlink(name);
		free(name);
	}
	return error;
}

bool replace_contents(const char *path, int fd, const void *data, size_t size)
{
	sigset_t all, before;
	int error;

	sigfillset(&all);
	sigprocmask(SIG_BLOCK, &all, &before);
	error = replace(path, fd, data, size);
	sigprocmask(SIG_SETMASK, &before, NULL);
	errno = error;
	return !error;
}
