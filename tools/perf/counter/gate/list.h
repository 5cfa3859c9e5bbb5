/* SPDX-License-Identifier: GPL-2.0 */
/* --list: a text file with a benchmark's options and command on each line. */
#ifndef GATE_LIST_H
#define GATE_LIST_H

#include <stddef.h>

struct list_line {
	char *place;	/* as "FILE:LINE", for messages */
	int argc;
	char **argv;	/* "gate", and the words as a shell splits them */
};

/* Return the lines that have any words, and set @nr. Die if it is malformed. */
struct list_line *list_read(const char *path, size_t *nr);

#endif /* GATE_LIST_H */
