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
#include <sys/stat.h>

enum output_flags {
	/* Add to the file. Other commands may do so at the same time. */
	OUTPUT_APPEND	= 1 << 0,
	/* The earlier contents stay until the new ones are published. */
	OUTPUT_WHOLE	= 1 << 1,
	/* As OUTPUT_WHOLE, and they then become FILE.old. */
	OUTPUT_KEEP_OLD	= 1 << 2,
	/* A new file is for its owner's eyes only. */
	OUTPUT_PRIVATE	= 1 << 3,
};

struct output_file {
	const char *path;	/* for messages */
	int fd;
	FILE *stream;		/* on @fd */

	unsigned int flags;
	bool must_empty;	/* it is written in place, and has earlier contents */
	int earlier;		/* holds the lock on the file that a draft will replace */
	char *target;		/* @path, with its links followed */
	char *draft;		/* the file's name until it is published, or NULL */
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

/* Puts an OUTPUT_WHOLE file in its place before it is closed. False after a message. */
bool output_file_publish(struct output_file *file);

/* Publishes the file, or dies if not all of it was written. */
void output_file_close(struct output_file *file);

/* Closes it and says nothing. What was not published is removed. */
void output_file_abandon(struct output_file *file);

static inline bool is_same_file(const struct stat *a, const struct stat *b)
{
	return a->st_dev == b->st_dev && a->st_ino == b->st_ino;
}

#endif /* UTIL_OUTPUT_FILE_H */
