/* SPDX-License-Identifier: GPL-2.0 */
/*
 * --against: building a revision, and the files as they are now, away from the user's
 * checkout. The two take turns at one path, since compilers put paths into their output.
 */
#ifndef GATE_CHECKOUT_H
#define GATE_CHECKOUT_H

#include <stdbool.h>

#include "util/containers.h"

struct checkout {
	const char *revision;
	const char *build;	/* a command for the shell, or NULL */
	struct buffer shared;	/* the paths of --share */

	char *top, *commit;	/* of the user's checkout, and of @revision */
	char *temporary;	/* holds the copy */
	char *copy;
	char *directory;	/* the place in the copy that matches the current directory */
	int cleaner;		/* a socket to the process that will remove them */
};

/* Set the first three before this. However the gate ends, the copy is removed. */
void checkout_open(struct checkout *checkout);

/* Replace the copy with the revision, or with the files as they are now, and build it. */
void checkout_build(const struct checkout *checkout, bool of_revision);

/* Return where @path belongs in the copy, or NULL unless it exists in the user's checkout. */
char *checkout_place_of(const struct checkout *checkout, const char *path);

/* Die if a run in the copy opened one of @files in the user's checkout, and not its own. */
void checkout_refuse_strays(const struct checkout *checkout, const struct buffer *files);

void checkout_close(const struct checkout *checkout);

#endif /* GATE_CHECKOUT_H */
