// SPDX-License-Identifier: GPL-2.0
/*
 * The temporary directories. The guest keeps its changes to them in memory,
 * where sockets, owners and modes work as on a disk of its own, and sends the
 * files that are left when the command has ended.
 */
#include <errno.h>
#include <fcntl.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/stat.h>
#include <time.h>
#include <unistd.h>

#include "runner.h"

static struct timespec start;
static bool all_written = true;
static char *lost_directory;	/* the last that could not be made */

/* The file that is arriving. */
static struct scratch_file file;
static char *path;
static int fd = -1;

void scratch_send_directories(struct link *link, const char *cwd)
{
	const char *dirs[MAX_SCRATCH] = { "/tmp", "/var/tmp", getenv("TMPDIR") };

	clock_gettime(CLOCK_REALTIME, &start);
	for (size_t i = 0; i < ARRAY_SIZE(dirs); i++) {
		bool writable;

		dirs[i] = real_directory(dirs[i]);
		writable = !dirs[i] || !strcmp(dirs[i], "/") || path_within(dirs[i], cwd);
		for (size_t j = 0; j < i && !writable; j++)
			writable = dirs[j] && path_within(dirs[i], dirs[j]);
		if (!writable)
			link_send_string(link, MSG_SCRATCH, dirs[i]);
	}
}

static void give_up_file(void)
{
	warn("cannot write %s on the host", path);
	all_written = false;
	if (fd >= 0)
		close(fd);
	fd = -1;
}

static bool changed_since_start(const struct stat *st)
{
	return st->st_ctim.tv_sec == start.tv_sec ? st->st_ctim.tv_nsec > start.tv_nsec :
						    st->st_ctim.tv_sec > start.tv_sec;
}

/* The guest's copy lacks what another writer has added meanwhile. */
static int keep_other_version(void)
{
	struct stat st;
	char *backup;

	if (lstat(path, &st) || !S_ISREG(st.st_mode) || !changed_since_start(&st))
		return 0;
	backup = format("%s.~%d~", path, getpid());
	if (rename(path, backup))
		return -1;
	warnx("%s was also written on the host; that version is now %s", path, backup);
	return 0;
}

static bool remove_old_version(void)
{
	return keep_other_version() || (unlink(path) && errno != ENOENT);
}

/* Write in place, for the sake of hard links, unless the guest must have replaced it. */
static int create_file(void)
{
	const int flags = O_WRONLY | O_CREAT | O_TRUNC | O_NOFOLLOW | O_NONBLOCK | O_CLOEXEC;
	int refusal;

	if (keep_other_version())
		return -1;
	fd = open(path, flags, 0600);
	refusal = errno;
	if (fd < 0 && (refusal == ELOOP || refusal == ETXTBSY || refusal == EACCES)) {
		if (unlink(path))
			errno = refusal;
		else
			fd = open(path, flags, 0600);
	}
	return fd < 0 ? -1 : 0;
}

/* What follows must not be written through a link that the guest has replaced. */
static int create_directory(void)
{
	struct stat st;

	if (!lstat(path, &st) && S_ISDIR(st.st_mode))
		return 0;
	if (remove_old_version() || mkdir(path, 0700) ||
	    chmod(path, (file.mode & ACCESSPERMS) | 0700)) {
		lost_directory = format("%s", path);
		return -1;
	}
	return 0;
}

static int create_link(const char *target)
{
	return remove_old_version() || symlink(target, path);
}

static void begin_file(const struct scratch_file *header)
{
	int failed;

	file = *header;
	free(path);
	path = format("%s", header->names);
	if (lost_directory && path_within(path, lost_directory))
		return;
	if (S_ISDIR(file.mode))
		failed = create_directory();
	else if (S_ISLNK(file.mode))
		failed = create_link(header->names + strlen(path) + 1);
	else
		failed = create_file();
	if (failed)
		give_up_file();
}

static void write_piece(const struct scratch_piece *piece, size_t size)
{
	for (size_t done = 0; done < size && fd >= 0;) {
		ssize_t more = pwrite(fd, piece->data + done, size - done, piece->offset + done);

		if (more < 0)
			give_up_file();
		done += more;
	}
}

static void end_file(void)
{
	const struct timespec times[2] = {
		{ .tv_nsec = UTIME_OMIT }, { file.mtime_sec, file.mtime_nsec }
	};
	int failed;

	/* These two are refused for another user's file, which then keeps its own. */
	failed = ftruncate(fd, file.size);
	fchmod(fd, file.mode & ACCESSPERMS);
	futimens(fd, times);
	failed |= close(fd);
	fd = -1;
	if (failed)
		give_up_file();
}

void scratch_receive(const struct message *message)
{
	const void *data = message->data;

	if (message->type == MSG_FILE)
		begin_file(data);
	else if (message->type == MSG_FILE_PIECE)
		write_piece(data, message->size - sizeof(struct scratch_piece));
	else if (fd >= 0)
		end_file();
}

bool scratch_all_written(void)
{
	return all_written;
}
