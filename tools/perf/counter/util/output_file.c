// SPDX-License-Identifier: GPL-2.0
/*
 * A file that exists is written in place, as by a shell, so it keeps its owner,
 * mode and other names. A new one, or one that must be whole, is written as a
 * draft beside it and renamed.
 *
 * Writers keep each other out with flock(). A path's draft has a fixed name, and
 * its lock moves to the path with the rename. So a writer that locks first the
 * draft and then the path cannot miss another.
 */
#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <stdlib.h>
#include <string.h>
#include <sys/file.h>
#include <sys/param.h>
#include <sys/stat.h>
#include <unistd.h>

#include "util/output_file.h"
#include "util/util.h"

#define DRAFT_SUFFIX	".perf-counter-draft"
#define OPEN_FLAGS	(O_CLOEXEC | O_NOCTTY)

/* A file that this process uses. */
static struct claim {
	struct claim *next;
	struct stat st;
	const char *what;
	const struct output_file *owner;	/* NULL for an input */
	char *draft;				/* to remove at exit */
} *claims;

static void remove_drafts(void)
{
	for (const struct claim *claim = claims; claim; claim = claim->next) {
		if (claim->draft)
			unlink(claim->draft);
	}
}

static void add_claim(int fd, const char *what, const struct output_file *owner, char *draft)
{
	struct claim *claim = xcalloc(1, sizeof(*claim));
	static bool registered;

	if (!registered)
		registered = !atexit(remove_drafts);
	*claim = (struct claim){ .next = claims, .what = what, .owner = owner, .draft = draft };
	fstat(fd, &claim->st);
	claims = claim;
}

void output_file_protect(int fd, const char *what)
{
	add_claim(fd, what, NULL, NULL);
}

static void refuse_clash(const struct output_file *file, const char *option, const struct stat *st)
{
	for (const struct claim *claim = claims; claim; claim = claim->next) {
		if (!S_ISREG(st->st_mode) || !is_same_file(st, &claim->st))
			continue;
		if (claim->owner)
			die("%s and %s both name %s; give each a file of its own", claim->what,
			    option, file->path);
		die("%s is %s; give %s a file to write", file->path, claim->what, option);
	}
}

/* Locks @fd, or dies. A file system that has no locks is no reason to refuse. */
static void lock(const struct output_file *file, const char *option, int fd)
{
	struct stat st;

	if (fstat(fd, &st) || !S_ISREG(st.st_mode))
		return;
	refuse_clash(file, option, &st);
	if (flock(fd, (file->flags & OUTPUT_APPEND ? LOCK_SH : LOCK_EX) | LOCK_NB) &&
	    errno == EWOULDBLOCK)
		die("another command is writing %s; wait for it, or give %s another file",
		    file->path, option);
}

static int length_of_directory(const char *path)
{
	return basename(path) - path;
}

/*
 * Return: where @path leads, which need not exist; or NULL if it leads through
 * /proc, where a link stands for an open file and not for a name.
 */
static char *follow_links(const char *path)
{
	char *name = xstrdup(path), text[PATH_MAX];
	struct stat link, proc;
	ssize_t len;

	for (int i = 0; i < MAXSYMLINKS && (len = readlink(name, text, sizeof(text))) > 0; i++) {
		char *next = NULL;

		if (lstat(name, &link) || lstat("/proc/self", &proc) || link.st_dev != proc.st_dev)
			next = xasprintf("%.*s%.*s", *text == '/' ? 0 : length_of_directory(name),
					 name, (int)len, text);
		free(name);
		name = next;
		if (!name)
			break;
	}
	return name;
}

static mode_t new_mode(const struct output_file *file)
{
	return file->flags & OUTPUT_PRIVATE ? 0600 : 0666;
}

static bool is_named(int fd, const char *name)
{
	struct stat opened, named;

	return !fstat(fd, &opened) && !lstat(name, &named) && is_same_file(&opened, &named);
}

/* Return: false if it could not be removed. Dies if its writer is still there. */
static bool remove_stale_draft(const struct output_file *file, const char *option,
			       const char *name)
{
	int fd = open(name, O_RDONLY | O_NOFOLLOW | O_NONBLOCK | OPEN_FLAGS);
	bool is_gone;

	if (fd < 0)
		return errno == ENOENT;
	lock(file, option, fd);
	is_gone = !is_named(fd, name) || !unlink(name);
	close(fd);
	return is_gone;
}

static bool open_draft(struct output_file *file, const char *option)
{
	int room = NAME_MAX - sizeof(DRAFT_SUFFIX);
	char *name = xasprintf("%.*s.%.*s" DRAFT_SUFFIX, length_of_directory(file->target),
			       file->target, room, basename(file->target));

	for (;;) {
		file->fd = open(name, O_WRONLY | O_CREAT | O_EXCL | OPEN_FLAGS, new_mode(file));
		if (file->fd >= 0) {
			lock(file, option, file->fd);
			/* Before the lock, another writer may have taken it for stale. */
			if (is_named(file->fd, name))
				break;
			close(file->fd);
		} else if (errno != EEXIST || !remove_stale_draft(file, option, name)) {
			free(name);
			return false;
		}
	}
	file->draft = name;
	add_claim(file->fd, option, file, name);
	return true;
}

/* Locks the file that the draft is to replace, and gives the draft its mode. */
static void hold_earlier(struct output_file *file, const char *option)
{
	bool is_kept = file->flags & OUTPUT_KEEP_OLD;
	struct stat st;

	file->earlier = open(file->target, (is_kept ? O_RDONLY : O_WRONLY) | OPEN_FLAGS);
	if (file->earlier < 0) {
		if (errno != ENOENT && !is_kept)
			die("cannot write %s: %m", file->path);
		return;
	}
	lock(file, option, file->earlier);
	add_claim(file->earlier, option, file, NULL);
	if (!is_kept && !fstat(file->earlier, &st))
		fchmod(file->fd, st.st_mode & ACCESSPERMS);
}

/* Whether a new file could stand in for @st with nobody the wiser. */
static bool can_replace(const struct output_file *file, const struct stat *st)
{
	struct statx more;

	if (!S_ISREG(st->st_mode) ||
	    (!statx(AT_FDCWD, file->target, 0, 0, &more) &&
	     more.stx_attributes & STATX_ATTR_MOUNT_ROOT))
		return false;
	if (file->flags & OUTPUT_KEEP_OLD)
		return true;
	return file->flags & OUTPUT_WHOLE && st->st_nlink == 1 && st->st_uid == geteuid();
}

static void open_in_place(struct output_file *file, const char *option)
{
	bool adds = file->flags & OUTPUT_APPEND || !file->target;
	struct stat st;

	file->fd = open(file->path, O_WRONLY | O_CREAT | (adds ? O_APPEND : 0) | OPEN_FLAGS,
			new_mode(file));
	if (file->fd < 0 || fstat(file->fd, &st))
		die("cannot write %s: %m", file->path);
	lock(file, option, file->fd);
	add_claim(file->fd, option, file, NULL);
	file->must_empty = S_ISREG(st.st_mode) && !adds;
}

/* Return: standard output or error if that is the file @st, or else -1. */
static int standard_stream(const struct stat *st)
{
	struct stat stream;

	for (int fd = STDOUT_FILENO; fd <= STDERR_FILENO; fd++) {
		if (!fstat(fd, &stream) && is_same_file(st, &stream))
			return fd;
	}
	return -1;
}

/* With one position in the file, neither writer overwrites the other. */
static void share_stream(struct output_file *file, int stream)
{
	file->fd = fcntl(stream, F_DUPFD_CLOEXEC, STDERR_FILENO + 1);
	if (file->fd < 0)
		die("cannot write %s: %m", file->path);
}

static void open_path(struct output_file *file, const char *option)
{
	struct stat st;
	/* The kernel decides whether the links may be followed. */
	bool exists = !stat(file->path, &st);

	if (!exists && errno != ENOENT)
		die("cannot write %s: %m", file->path);
	if (exists && standard_stream(&st) >= 0) {
		refuse_clash(file, option, &st);
		share_stream(file, standard_stream(&st));
		return;
	}

	file->target = follow_links(file->path);
	if (file->target && !(file->flags & OUTPUT_APPEND) && (!exists || can_replace(file, &st))) {
		if (open_draft(file, option)) {
			hold_earlier(file, option);
			return;
		}
		/* On a full disk, to write in place would lose the earlier contents. */
		if (!exists || errno == ENOSPC || errno == EDQUOT)
			die("cannot create %s: %m", file->path);
	}
	open_in_place(file, option);
}

void output_file_open(struct output_file *file, const char *option, const char *path,
		      unsigned int flags)
{
	*file = (struct output_file){ .path = path, .flags = flags, .earlier = -1 };
	if (!*path)
		die("%s needs the name of a file, and was given an empty one", option);
	if (strcmp(path, "-")) {
		open_path(file, option);
	} else {
		file->path = "standard output";
		share_stream(file, STDOUT_FILENO);
	}
	file->stream = fdopen(file->fd, "w");
	if (!file->stream)
		die("cannot write %s: %m", file->path);
}

FILE *output_file_start(struct output_file *file)
{
	fflush(stdout);
	if (file->must_empty && ftruncate(file->fd, 0))
		die("cannot write %s: %m", file->path);
	file->must_empty = false;
	if (!(file->flags & (OUTPUT_WHOLE | OUTPUT_KEEP_OLD)) && !output_file_publish(file))
		exit(EXIT_TROUBLE);
	return file->stream;
}

static bool keep_old(const struct output_file *file)
{
	char *old = xasprintf("%s.old", file->target);
	struct stat st;
	bool ok = stat(file->target, &st) || !st.st_size || !rename(file->target, old);

	if (!ok)
		note("cannot move %s to %s: %m; writing %s instead", file->target, old,
		     file->draft);
	free(old);
	return ok;
}

/* If that fails the draft stays, with what was written, and becomes file->path. */
bool output_file_publish(struct output_file *file)
{
	char *draft = file->draft;
	bool ok;

	if (!draft)
		return true;
	ok = !(file->flags & OUTPUT_KEEP_OLD) || keep_old(file);
	if (ok && rename(draft, file->target)) {
		note("cannot replace %s: %m; writing %s instead", file->target, draft);
		ok = false;
	}

	for (struct claim *claim = claims; claim; claim = claim->next) {
		if (claim->owner == file)
			claim->draft = NULL;
	}
	file->draft = NULL;
	if (ok)
		free(draft);
	else
		file->path = draft;
	return ok;
}

/* All but closing the stream. */
static void release(struct output_file *file)
{
	struct claim **link = &claims, *claim;

	while ((claim = *link)) {
		if (claim->owner == file) {
			*link = claim->next;
			free(claim);
		} else {
			link = &claim->next;
		}
	}
	if (file->draft)
		unlink(file->draft);
	if (file->earlier >= 0)
		close(file->earlier);
	free(file->draft);
	free(file->target);
}

void output_file_close(struct output_file *file)
{
	if (fflush(file->stream) || (file->draft && fsync(file->fd) && errno != EINVAL))
		die("cannot write %s: %m", file->path);
	if (!ferror(file->stream) && !output_file_publish(file))
		exit(EXIT_TROUBLE);
	release(file);
	xfclose(file->stream, file->path);
}

void output_file_abandon(struct output_file *file)
{
	release(file);
	fclose(file->stream);
}
