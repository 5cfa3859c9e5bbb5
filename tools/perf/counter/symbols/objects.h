/* SPDX-License-Identifier: GPL-2.0 */
/* The programs and libraries of a recording, and what is where in them. */
#ifndef SYMBOLS_OBJECTS_H
#define SYMBOLS_OBJECTS_H

#include "symbols/debug_file.h"
#include "symbols/frames.h"
#include "symbols/space.h"

/* Zeroed, it is empty. */
struct objects {
	const char *symfs;	/* put before every path, if not NULL */
	bool live;		/* the processes still run, and files are reached through them */
	bool is_recording;	/* so what debuginfod has is left to the report */
	bool backs_up;		/* the files that it reaches, since they are read only later */
	bool unwinds;		/* so that their code may be read too */
	bool in_detail;		/* places have inlined functions and lines */
	bool explains_lines;	/* it is worth a message if they cannot */
	struct origin origin;
	void (*free_unwind)(void *unwind);

	struct object *list;
	struct hash by_file;
	struct buffer open;	/* pointers to those that have a descriptor to spare */
	bool is_crowded;	/* the process is running out of descriptors */
	uint64_t nr_trims;	/* that have freed unwind tables */
	struct frames frames;
	struct buffer scopes;	/* of the last look-up */
};

struct object *objects_get_file(struct objects *objects, const struct file_identity *file);
struct object *objects_get(struct objects *objects, const char *path, const struct build_id *id);
struct object *objects_get_named(struct objects *objects, const char *name, enum object_kind kind);
void objects_trim(struct objects *objects);
void objects_label(struct objects *objects);
void objects_explain(const struct objects *objects);
void objects_free(struct objects *objects);

void object_reach(struct objects *objects, const struct mapping *mapping,
		  struct file_number number, time_t began);
bool object_is_installed(const struct object *object);
int object_fd(struct objects *objects, struct object *object);
int object_intact_fd(struct objects *objects, struct object *object);
struct debug_search object_debug_search(struct objects *objects, const struct object *object);
struct binary *object_binary(struct objects *objects, struct object *object);
bool object_was_read(const struct object *object);
bool object_has_details(const struct object *object);
void object_complain(struct objects *objects, struct object *object, const char *damage);

const struct place *objects_place_at(struct objects *objects, struct object *object,
				     uint64_t offset);
const struct frame *objects_frame_at(struct objects *objects, struct object *object,
				     uint64_t offset);

#endif /* SYMBOLS_OBJECTS_H */
