/* SPDX-License-Identifier: GPL-2.0 */
/* Programs and libraries, and the functions in them. All names are interned. */
#ifndef SYMBOLS_OBJECT_H
#define SYMBOLS_OBJECT_H

#include <time.h>

#include "symbols/backup.h"
#include "symbols/function.h"
#include "symbols/locate.h"
#include "symbols/parked.h"
#include "util/containers.h"

/* A function at one of its lines. */
struct frame_site {
	const struct frame *frame;
	const char *source;		/* "PATH:LINE", or NULL */
};

/* What is at one address: a real function, then those that are inlined there. */
struct place {
	size_t depth;
	const struct frame_site **sites;
};

/* One function, however often it is inlined. Two are the same if their pointers are. */
struct frame {
	/* Side by side, since each address of each sample goes through them: */
	struct place alone;		/* where nothing more is known than the function */
	const struct frame_site *only_site;
	struct frame_site anywhere;
	bool is_outermost;		/* such as main(): a stack that has it is whole */

	const struct object *object;
	const char *symbol;		/* "[unknown]" for the rest of the object */
	const char *label;		/* in a stack: @symbol, or "[object]" for the rest */
	struct function function;

	const char *plain;		/* @symbol, unless another function has that too */
	const char *signature;
	struct frame *next;
};

enum object_kind {
	OBJECT_FILE,			/* or the vDSO */
	OBJECT_MEMORY,			/* what a JIT compiler writes to */
	OBJECT_KERNEL,
	OBJECT_OTHER,
};

struct object {
	struct object *next;
	const char *name;
	enum object_kind kind;
	struct file_identity file;
	struct frame rest;
	const struct runtime *runtime;	/* that it holds, or NULL */

	int fd;
	bool searched;			/* for @fd */
	bool was_reached;		/* through a process, and so has @status */
	struct stat status;		/* of its file at that time */
	struct parked_file parked;	/* holds that file whenever @fd does not */
	struct backup backup;		/* in case that file is written over */
	bool is_copy;			/* @fd is, of @parked or @backup */
	bool stays_open;		/* since its file grows */
	bool was_overwritten;
	bool loaded;			/* @binary, if it could be */
	bool was_read, had_details;	/* by a binary that has been closed */
	struct binary *binary;
	void *unwind;			/* the unwinder's */

	const char *missing;		/* why there is no @fd or no @binary */
	const char *doubt;		/* why @fd may not be the file that ran */
	const char *damage;
	bool lacks_names;		/* an address went without, because it is @missing */

	struct hash places;		/* by offset */
	struct hash kept;		/* likewise, from the recording */
	bool kept_in_detail;
	struct buffer sampled;		/* offsets, while recording */
};

#endif /* SYMBOLS_OBJECT_H */
