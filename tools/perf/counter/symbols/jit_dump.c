// SPDX-License-Identifier: GPL-2.0
/* Linux's tools/perf/Documentation/jitdump-specification.txt has the format. */
#include <inttypes.h>
#include <stdlib.h>

#include "symbols/jit_dump.h"
#include "util/util.h"

#define MAGIC			0x4a695444
#define LAST_VERSION		2
#define FLAG_PROCESSOR_CLOCK	1

struct dump_header {
	uint32_t magic, version, size;
	uint32_t machine, reserved, pid;
	uint64_t time, flags;
};

enum {
	RECORD_LOAD,
	RECORD_MOVE,
};

struct record_header {
	uint32_t type, size;
	uint64_t time;
};

/* The name follows, and then the code. */
struct load_record {
	uint32_t pid, tid;
	uint64_t mapping, start, size, index;
};

struct move_record {
	uint32_t pid, tid;
	uint64_t mapping, old_start, start, size, index;
};

struct dump {
	FILE *file;
	struct buffer *list;
	struct strings *names;
	struct hash by_index;	/* names */
	bool has_times;
	char *name;
	size_t name_room;
};

static bool add_code(struct dump *dump, const struct record_header *header, uint64_t start,
		     uint64_t size, const char *name)
{
	struct jit_code code = { start, start + size, dump->has_times ? header->time : 0, name };

	if (!name || code.end < start)
		return false;
	buffer_add(dump->list, &code, sizeof(code));
	return true;
}

static bool read_load(struct dump *dump, const struct record_header *header, uint64_t left)
{
	struct load_record load;
	const char *name;
	ssize_t len;

	if (left <= sizeof(load) || !fread(&load, sizeof(load), 1, dump->file))
		return false;
	left -= sizeof(load);
	len = getdelim(&dump->name, &dump->name_room, 0, dump->file);
	if (len <= 0 || (uint64_t)len > left || dump->name[len - 1] || load.size > left - len)
		return false;
	name = strings_intern(dump->names, dump->name);
	hash_insert(&dump->by_index, load.index, 0, (void *)name);
	return add_code(dump, header, load.start, load.size, name);
}

static bool read_move(struct dump *dump, const struct record_header *header, uint64_t left)
{
	struct move_record move;

	return left >= sizeof(move) && fread(&move, sizeof(move), 1, dump->file) &&
	       add_code(dump, header, move.start, move.size,
			hash_find(&dump->by_index, move.index, 0));
}

static char *read_records(struct dump *dump, uint64_t at, uint64_t file_size)
{
	struct record_header header;

	for (; at != file_size; at += header.size) {
		if (at > file_size || fseeko(dump->file, at, SEEK_SET) ||
		    !fread(&header, sizeof(header), 1, dump->file) || header.size > file_size - at)
			return xasprintf("is cut off or damaged at byte %" PRIu64, at);
		if (header.size < sizeof(header) ||
		    (header.type == RECORD_LOAD &&
		     !read_load(dump, &header, header.size - sizeof(header))) ||
		    (header.type == RECORD_MOVE &&
		     !read_move(dump, &header, header.size - sizeof(header))))
			return xasprintf("is damaged at byte %" PRIu64, at);
	}
	return NULL;
}

char *jit_dump_read(FILE *file, struct buffer *list, struct strings *names)
{
	struct dump dump = { .file = file, .list = list, .names = names };
	struct dump_header header;
	char *problem;

	rewind(file);
	if (!fread(&header, sizeof(header), 1, file))
		return xstrdup("is cut off in its header");
	if (header.magic != MAGIC || header.size < sizeof(header) || fseeko(file, 0, SEEK_END))
		return xstrdup("does not start as a jitdump file does");
	if (header.version > LAST_VERSION)
		return xasprintf("has version %u, which is not known", header.version);

	dump.has_times = !(header.flags & FLAG_PROCESSOR_CLOCK);
	problem = read_records(&dump, header.size, ftello(file));
	hash_free(&dump.by_index, NULL);
	free(dump.name);
	return problem;
}
