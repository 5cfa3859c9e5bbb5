/* SPDX-License-Identifier: GPL-2.0 */
/* The programs and libraries of a recording, and the functions in them. */
#ifndef PROFILE_OBJECTS_H
#define PROFILE_OBJECTS_H

#include "symbols/symtab.h"

/* A function. There is one frame for each name in an object. All names are interned. */
struct frame {
	const struct object *object;
	const char *symbol;	/* "[unknown]" for the rest of the object */
	const char *label;	/* in a stack: @symbol, or "[object]" for the rest */
};

struct object {
	struct object *next;
	const char *path;
	const char *name;
	struct build_id build_id;
	bool is_kernel;
	bool loaded;
	const char *problem;	/* why its symbols could not be loaded, or NULL */
	struct symtab symtab;
	struct frame rest;
};

struct objects {
	const char *symfs;	/* put before every path, if not NULL */
	bool keep_mangled;

	struct object *list;
	struct hash by_path;
	struct hash frames;
	struct strings strings;
};

struct object *objects_get(struct objects *objects, const char *path, const struct build_id *id);
const struct frame *objects_frame(struct objects *objects, struct object *object,
				  const char *symbol);
const struct frame *objects_frame_at(struct objects *objects, struct object *object,
				     uint64_t offset);
void objects_free(struct objects *objects);

#endif /* PROFILE_OBJECTS_H */
