/* SPDX-License-Identifier: GPL-2.0 */
/*
 * The one way in which a command writes to a path that the user gave.
 *
 *	output_file_open(&file, "-o", path, 0);		early: it harms nothing
 *	... whatever may still fail ...
 *	stream = output_file_start(&file);		the earlier contents go
 *	output_file_close(&file);
 *
 * Symbolic links are followed, and stay. Devices and pipes are written to. "-"
 * is standard output; that, and any other name for a descriptor that the tool was
 * given, is added to and never emptied. A file has one writer at a time.
 */
#ifndef UTIL_OUTPUT_FILE_H
#define UTIL_OUTPUT_FILE_H

#include <stdbool.h>
#include <stdio.h>
#include <string.h>
#include <sys/stat.h>

enum output_flags {
	/* Add to the file. Other commands may do so at the same time. */
	OUTPUT_APPEND	= 1 << 0,
	/* The earlier contents stay, unless all of the new ones can be written at the close. */
	OUTPUT_WHOLE	= 1 << 1,
	/* They stay until the file is published, and then become FILE.old. */
	OUTPUT_KEEP_OLD	= 1 << 2,
	/* A new file is for its owner's eyes only. */
	OUTPUT_PRIVATE	= 1 << 3,
	/*
	 * With OUTPUT_WHOLE: other commands may do the same. Each has the file to itself from
	 * its start, which waits, to its close. So it can read @target then, and add to that.
	 */
	OUTPUT_IN_TURN	= 1 << 4,
};

struct output_file {
	const char *path, *option;	/* for messages */
	int fd;			/* from the start for OUTPUT_KEEP_OLD; else it may be -1 */
	FILE *stream;

	unsigned int flags;
	bool must_empty;	/* it is written in place, and has earlier contents */
	int earlier;		/* holds the lock on the file that is to be replaced */
	int directory;		/* holds the lock on the name */
	char *target;		/* @path, with its links followed */
	char *draft;		/* OUTPUT_KEEP_OLD: the name until it is published, or NULL */
	char *contents;		/* OUTPUT_WHOLE: what @stream has been given */
	size_t size;
};

/*
 * Dies if @path is empty, cannot be written, is being written by another command,
 * or is the same file as another output or a protected input. @option is for the
 * message. If the tool exits before output_file_start(), @path is as it was.
 */
void output_file_open(struct output_file *file, const char *option, const char *path,
		      unsigned int flags);

/* No output that is opened later may be the file @fd. @what is as "the recording". */
void output_file_protect(int fd, const char *what);

/* Call it before the first write. */
FILE *output_file_start(struct output_file *file);

/* Puts an OUTPUT_KEEP_OLD file in its place. False after a message. */
bool output_file_publish(struct output_file *file);

/* Dies if not all of it was written. */
void output_file_close(struct output_file *file);

static inline bool is_same_file(const struct stat *a, const struct stat *b)
{
	return a->st_dev == b->st_dev && a->st_ino == b->st_ino;
}

/* @b may be NULL. Another command may replace the file between the two looks at it. */
static inline bool are_one_file(const char *a, const char *b)
{
	struct stat first, second;

	if (!b || !strcmp(a, b))
		return b;
	return !stat(a, &first) && !stat(b, &second) && is_same_file(&first, &second);
}

#endif /* UTIL_OUTPUT_FILE_H */
