// SPDX-License-Identifier: GPL-2.0
#include <errno.h>
#include <fcntl.h>
#include <inttypes.h>
#include <stdlib.h>
#include <sys/stat.h>
#include <unistd.h>

#include "symbols/debuginfod.h"
#include "symbols/locate.h"
#include "symbols/vdso.h"
#include "util/output_file.h"
#include "util/util.h"

#define OPEN_FLAGS	(O_RDONLY | O_CLOEXEC | O_NONBLOCK)
#define CHANGED		"it has changed since it was recorded"

/* A recording can name anything, and opening a device or a FIFO has effects. */
int open_regular(int directory, const char *path)
{
	struct stat st;

	if (fstatat(directory, path, &st, 0))
		return -1;
	if (!S_ISREG(st.st_mode)) {
		errno = ENOEXEC;
		return -1;
	}
	return openat(directory, path, OPEN_FLAGS);
}

/* The path may name another file by now than the one that @wanted describes. */
static int open_checked(const char *path, const struct stat *wanted)
{
	int fd = open(path, OPEN_FLAGS);
	struct stat st;

	if (fd < 0 || (!fstat(fd, &st) && is_same_file(&st, wanted)))
		return fd;
	close(fd);
	return -1;
}

/* Return: a descriptor, or -1 unless @path names the file that @wanted describes. */
int open_same_file(const char *path, const struct stat *wanted)
{
	struct stat st;

	return !stat(path, &st) && is_same_file(&st, wanted) ? open_checked(path, wanted) : -1;
}

/* Return: a copy of @path without the kernel's mark of a deleted file. */
char *without_deleted(const char *path)
{
	size_t len = strlen(path), mark = strlen(DELETED_SUFFIX);

	if (len > mark && !strcmp(path + len - mark, DELETED_SUFFIX))
		len -= mark;
	return allocated(strndup(path, len));
}

static bool is_vdso(const struct file_identity *file)
{
	return !strcmp(file->path, VDSO_NAME);
}

/* Return: @fd if it is @file for certain. Else closes it, and returns -1. */
static int verify(const struct file_identity *file, int fd)
{
	struct build_id id = {};
	struct stat st;

	if (fd < 0)
		return -1;
	if (file->build_id.size) {
		build_id_of_file(fd, &id);
		if (same_build_id(&id, &file->build_id))
			return fd;
	} else if (is_vdso(file) || (!fstat(fd, &st) && st.st_ino == file->inode)) {
		return fd;
	}
	close(fd);
	return -1;
}

/* Frees @path. */
static int try_path(const struct file_identity *file, char *path)
{
	int fd = open_regular(AT_FDCWD, path);

	free(path);
	return verify(file, fd);
}

/*
 * The quick way to a mapped file that has not changed @since the recording began, so that
 * its number cannot be another's. Return: a descriptor, or -1.
 */
int locate_by_number(const char *path, struct file_number number, time_t since)
{
	struct stat st;

	if (!number.inode || stat(path, &st) || st.st_ino != number.inode ||
	    st.st_dev != number.device || st.st_ctime >= since || !S_ISREG(st.st_mode))
		return -1;
	return open_checked(path, &st);
}

/*
 * For a mapping that was made a moment ago. Only root may go through map_files,
 * and a short process is gone by now, so each way is tried in turn.
 *
 * Return: a descriptor, or -1.
 */
int locate_in_process(const struct file_identity *file, uint32_t pid, uint64_t start,
		      uint64_t end)
{
	int fd;

	if (is_vdso(file))
		return verify(file, vdso_of_this_kernel(vdso_bits(start)));
	fd = try_path(file, xasprintf("/proc/%u/root%s", pid, file->path));
	if (fd < 0)
		fd = try_path(file, xstrdup(file->path));
	if (fd < 0)
		fd = try_path(file, xasprintf("/proc/%u/map_files/%" PRIx64 "-%" PRIx64, pid, start,
					      end));
	if (fd < 0)
		fd = try_path(file, xasprintf("/proc/%u/exe", pid));
	return fd;
}

/* Return: whether the file with @inode that @pid has mapped has a build ID, now in @id. */
bool read_mapped_build_id(uint32_t pid, uint64_t start, uint64_t end, const char *path,
			  uint64_t inode, struct build_id *id)
{
	char *plain = without_deleted(path);
	int fd = locate_in_process(&(struct file_identity){ .path = plain, .inode = inode }, pid,
				   start, end);

	free(plain);
	*id = (struct build_id){};
	if (fd >= 0) {
		build_id_of_file(fd, id);
		close(fd);
	}
	return id->size;
}

/* perf record leaves a copy of each file there. */
static int try_perfs_cache(const struct file_identity *file)
{
	const char *home = getenv("HOME");
	char *name;
	int fd;

	if (!home || !file->build_id.size)
		return -1;
	name = build_id_path(file->build_id.bytes, file->build_id.size);
	fd = try_path(file, xasprintf("%s/.debug/.build-id/%s/%s", home, name,
				      is_vdso(file) ? "vdso" : "elf"));
	free(name);
	return fd;
}

static uint64_t nanoseconds(struct timespec time)
{
	return time.tv_sec * NSEC_PER_SEC + time.tv_nsec;
}

static bool is_during(const struct origin *origin, struct timespec time)
{
	return nanoseconds(time) > origin->began && nanoseconds(time) <= origin->ended;
}

/*
 * Inode numbers alone tell nothing: they differ between a guest and its host.
 * Nor does the time of change, if that was perf linking the file into its cache.
 */
static bool was_replaced(const struct file_identity *file, const struct origin *origin,
			 const struct stat *st)
{
	return file->inode && file->inode != st->st_ino && is_during(origin, st->st_ctim) &&
	       (file->device == st->st_dev || st->st_nlink == 1);
}

/* Return: why @fd, at the path of a @file with no build ID, is not that file; or NULL. */
static const char *refute(const struct file_identity *file, const struct origin *origin, int fd,
			  const struct stat *st)
{
	struct build_id id = {};

	build_id_of_file(fd, &id);
	if (file->deleted)
		return "it was deleted, and the recording has no build ID for it";
	if (origin->has_names || (origin->has_all_ids && id.size))
		return "it could not be identified when it was recorded";
	if (origin->ended && nanoseconds(st->st_ctim) > origin->ended)
		return CHANGED;
	return NULL;
}

static struct located refuse(int fd, const char *problem)
{
	close(fd);
	return (struct located){ -1, problem };
}

/* With @symfs, the user vouches for the files that have no build ID. */
static struct located locate_by_path(const struct file_identity *file, const struct origin *origin,
				     const char *symfs)
{
	char *path = xasprintf("%s%s", symfs ?: "", file->path);
	int fd = open_regular(AT_FDCWD, path);
	const char *problem;
	struct stat st;

	free(path);
	if (fd < 0 || fstat(fd, &st))
		return (struct located){ -1, strerror(errno) };
	if (file->build_id.size && verify(file, fd) < 0)
		return (struct located){ -1, CHANGED };
	if (symfs || (file->build_id.size && !file->id_from_path))
		return (struct located){ fd, NULL };

	if (was_replaced(file, origin, &st))
		return refuse(fd, REPLACED);
	if (file->build_id.size)
		return (struct located){ fd, is_during(origin, st.st_mtim) ?
					     "it was written during the recording" : NULL };
	problem = refute(file, origin, fd, &st);
	return problem ? refuse(fd, problem) :
			 (struct located){ fd, "the recording has no build ID for it" };
}

static struct located locate_vdso(const struct file_identity *file, const struct origin *origin)
{
	int fd = -1;

	if (file->build_id.size || origin->on_this_kernel)
		fd = verify(file, vdso_of_this_kernel(file->inode));
	if (fd < 0)
		fd = try_perfs_cache(file);
	return (struct located){ fd, fd < 0 ? "it is that of another kernel" : NULL };
}

/* For a recording that is over. */
struct located locate_on_disk(const struct file_identity *file, const struct origin *origin,
			      const char *symfs)
{
	struct located found;
	int fd;

	if (is_vdso(file))
		return locate_vdso(file, origin);
	found = locate_by_path(file, origin, symfs);
	/* If the file was replaced in time, the cache has the wrong one too. */
	if (found.fd >= 0 || symfs || !strcmp(found.problem, REPLACED))
		return found;
	fd = try_perfs_cache(file);
	return fd < 0 ? found : (struct located){ fd, NULL };
}

/* Return: a descriptor, or -1. */
int locate_on_server(const struct file_identity *file)
{
	const struct build_id *id = &file->build_id;

	return id->size ? verify(file, debuginfod_fetch(FETCH_PROGRAM, id->bytes, id->size)) : -1;
}
