// SPDX-License-Identifier: GPL-2.0
/*
 * A file that exists is written in place, as by a shell, so it keeps its owner, mode and
 * other names. A new one is made when there is something to write. What must be whole
 * gathers in memory, and a recording starts as a draft. So a command that is killed
 * before it writes leaves nothing behind.
 *
 * Writers keep each other out with a lock on the name, and with flock() on the file,
 * which may have other names.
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
#include <zlib.h>

#include "util/output_file.h"
#include "util/replace.h"
#include "util/util.h"

#define OPEN_FLAGS	(O_CLOEXEC | O_NOCTTY)

/* A file that this process uses, or a name in a directory. */
static struct claim {
	struct claim *next;
	struct stat st;
	const char *name;			/* in @st, or "" */
	const char *what;
	const struct output_file *owner;	/* NULL for an input */
} *claims;

/* There is at most one, since a command makes one recording or saves one baseline. */
static char *unpublished_draft;

static void remove_draft(void)
{
	if (unpublished_draft)
		unlink(unpublished_draft);
}

static void add_claim(int fd, const char *name, const char *what, const struct output_file *owner)
{
	struct claim *claim = xcalloc(1, sizeof(*claim));

	*claim = (struct claim){ .next = claims, .name = name, .what = what, .owner = owner };
	fstat(fd, &claim->st);
	claims = claim;
}

void output_file_protect(int fd, const char *what)
{
	add_claim(fd, "", what, NULL);
}

static void refuse_clash(const struct output_file *file, const struct stat *st, const char *name)
{
	for (const struct claim *claim = claims; claim; claim = claim->next) {
		if (!is_same_file(st, &claim->st) || strcmp(name, claim->name))
			continue;
		if (claim->owner)
			die("%s and %s both name %s; give each a file of its own", claim->what,
			    file->option, file->path);
		die("%s is %s; give %s a file to write", file->path, claim->what, file->option);
	}
}

static __noreturn void refuse_second_writer(const struct output_file *file)
{
	die("another command is writing %s; wait for it, or give %s another file", file->path,
	    file->option);
}

/* Locks @fd, or dies. A file system that has no locks is no reason to refuse. */
static void lock_file(const struct output_file *file, int fd)
{
	struct stat st;

	if (fstat(fd, &st) || !S_ISREG(st.st_mode))
		return;
	refuse_clash(file, &st, "");
	if (!(file->flags & OUTPUT_IN_TURN) &&
	    flock(fd, (file->flags & OUTPUT_APPEND ? LOCK_SH : LOCK_EX) | LOCK_NB) &&
	    errno == EWOULDBLOCK)
		refuse_second_writer(file);
	add_claim(fd, "", file->option, file);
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

/*
 * A byte of the directory stands for the name, so the lock needs no file. A directory
 * can be locked only for reading, but a test for writing sees who else has done that.
 */
static void lock_name(struct output_file *file, const char *directory)
{
	const char *name = basename(file->target);
	struct flock byte = {
		.l_type = F_RDLCK, .l_start = crc32(0, (void *)name, strlen(name)), .l_len = 1,
	};
	struct stat st;

	file->directory = open(directory, O_RDONLY | O_DIRECTORY | OPEN_FLAGS);
	if (file->directory < 0 || fstat(file->directory, &st))
		return;
	refuse_clash(file, &st, name);
	add_claim(file->directory, name, file->option, file);
	if (file->flags & (OUTPUT_APPEND | OUTPUT_IN_TURN) ||
	    fcntl(file->directory, F_OFD_SETLK, &byte))
		return;
	byte.l_type = F_WRLCK;
	if (!fcntl(file->directory, F_OFD_GETLK, &byte) && byte.l_type != F_UNLCK)
		refuse_second_writer(file);
}

static void claim_target(struct output_file *file, bool exists)
{
	char *directory = xasprintf("%.*s.", length_of_directory(file->target), file->target);

	if (!exists && faccessat(AT_FDCWD, directory, W_OK | X_OK, AT_EACCESS))
		die("cannot create %s: %m", file->path);
	lock_name(file, directory);
	free(directory);
}

/* Locks the file that is to be replaced, if there is one. */
static void hold_earlier(struct output_file *file, int mode)
{
	file->earlier = open(file->target, mode | OPEN_FLAGS);
	if (file->earlier >= 0)
		lock_file(file, file->earlier);
	else if (errno != ENOENT && mode != O_RDONLY)
		die("cannot write %s: %m", file->path);
}

/* Return: false if the file that exists has to be written in place. */
static bool open_draft(struct output_file *file, bool exists)
{
	if (!can_rename_over(file->target))
		return false;
	file->fd = create_draft(file->target, new_mode(file), &unpublished_draft);
	/* On a full disk, to write in place would lose the earlier contents. */
	if (file->fd < 0 && (!exists || errno == ENOSPC || errno == EDQUOT))
		die("cannot create %s: %m", file->path);
	if (file->fd < 0)
		return false;
	atexit(remove_draft);
	file->draft = unpublished_draft;
	lock_file(file, file->fd);
	hold_earlier(file, O_RDONLY);
	return true;
}

static void open_in_place(struct output_file *file)
{
	bool adds = file->flags & OUTPUT_APPEND || !file->target;
	struct stat st;

	file->fd = open(file->path, O_WRONLY | O_CREAT | (adds ? O_APPEND : 0) | OPEN_FLAGS,
			new_mode(file));
	if (file->fd < 0 || fstat(file->fd, &st))
		die("cannot write %s: %m", file->path);
	lock_file(file, file->fd);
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

static void open_path(struct output_file *file)
{
	struct stat st;
	/* The kernel decides whether the links may be followed. */
	bool exists = !stat(file->path, &st);

	if (!exists && errno != ENOENT)
		die("cannot write %s: %m", file->path);
	if (exists && standard_stream(&st) >= 0) {
		if (S_ISREG(st.st_mode))
			refuse_clash(file, &st, "");
		share_stream(file, standard_stream(&st));
		return;
	}

	file->target = follow_links(file->path);
	if (!file->target || (exists && !S_ISREG(st.st_mode))) {
		open_in_place(file);
		return;
	}
	claim_target(file, exists);
	if (file->flags & OUTPUT_WHOLE) {
		hold_earlier(file, O_RDWR);
		file->stream = allocated(open_memstream(&file->contents, &file->size));
	} else if (file->flags & OUTPUT_KEEP_OLD ? !open_draft(file, exists) : exists) {
		open_in_place(file);
	}
}

void output_file_open(struct output_file *file, const char *option, const char *path,
		      unsigned int flags)
{
	*file = (struct output_file){
		.path = path, .option = option, .flags = flags,
		.fd = -1, .earlier = -1, .directory = -1,
	};
	if (!*path)
		die("%s needs the name of a file, and was given an empty one", option);
	if (strcmp(path, "-")) {
		open_path(file);
	} else {
		file->path = "standard output";
		share_stream(file, STDOUT_FILENO);
	}
}

/* The writer before us may put another file in the place of the one that we waited for. */
static void wait_for_turn(struct output_file *file)
{
	bool is_new = file->earlier < 0;
	struct stat locked, named;

	do {
		if (file->earlier >= 0)
			close(file->earlier);
		file->earlier = open(file->target, O_RDWR | O_CREAT | OPEN_FLAGS, new_mode(file));
		if (file->earlier < 0 || fstat(file->earlier, &locked))
			die("cannot write %s: %m", file->path);
		flock(file->earlier, LOCK_EX);
	} while (stat(file->target, &named) || !is_same_file(&locked, &named));

	/* If the save fails, a file that was made only to be locked must not stay. */
	if (is_new && !named.st_size) {
		unpublished_draft = file->target;
		atexit(remove_draft);
	}
}

FILE *output_file_start(struct output_file *file)
{
	fflush(stdout);
	if (file->stream && file->flags & OUTPUT_IN_TURN)
		wait_for_turn(file);
	if (file->stream)
		return file->stream;
	if (file->fd < 0)
		open_in_place(file);
	file->stream = fdopen(file->fd, "w");
	if (!file->stream || (file->must_empty && ftruncate(file->fd, 0)))
		die("cannot write %s: %m", file->path);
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
	ok = keep_old(file);
	if (ok && rename(draft, file->target)) {
		note("cannot replace %s: %m; writing %s instead", file->target, draft);
		ok = false;
	}

	unpublished_draft = NULL;
	file->draft = NULL;
	if (ok)
		free(draft);
	else
		file->path = draft;
	return ok;
}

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
	if (file->earlier >= 0)
		close(file->earlier);
	if (file->directory >= 0)
		close(file->directory);
	free(file->contents);
	free(file->target);
}

void output_file_close(struct output_file *file)
{
	xfclose(file->stream, file->path);
	if (file->contents &&
	    !replace_contents(file->target, file->earlier, file->contents, file->size))
		die("cannot write %s: %m", file->path);
	if (unpublished_draft == file->target)
		unpublished_draft = NULL;
	release(file);
}
