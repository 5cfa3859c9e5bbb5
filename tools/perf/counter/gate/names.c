// SPDX-License-Identifier: GPL-2.0
#include <stdlib.h>
#include <string.h>

#include "gate/names.h"
#include "gate/pages.h"
#include "gate/paths.h"
#include "symbols/jit_map.h"
#include "symbols/objects.h"
#include "util/util.h"

#define LEAST_HASH_DIGITS	8

struct names {
	struct pages pages;
	struct objects objects;
	struct space jit;
	struct strings strings;
	struct hash by_address, by_frame, by_text;
	char *directory;	/* the current one */
};

/* What the emulator has at the lowest addresses */
static const char *const placeholders[] = {
	"[kernel]",	/* its work for no code in particular, such as a switch to a new thread */
	"[other]",	/* code that took very little of a benchmark's time */
};

/* Libraries that are compiled into the user's program */
static const char *const library_prefixes[] = {
	"std::", "__gnu_cxx::", "core::", "alloc::", "hashbrown::", "runtime.", "syscall.",
	"internal/", NULL,
};

struct names *names_new(const struct guest_report *report)
{
	const struct buffer *files = &report->files;
	FILE *jit = allocated(fmemopen(report->jit.data, report->jit.size + 1, "r"));
	struct names *names = xcalloc(1, sizeof(*names));

	names->directory = realpath(".", NULL);
	for (size_t at = 0; at < files->size; at += strlen(files->data + at) + 1)
		pages_add_file(&names->pages, files->data + at);
	jit_map_read(jit, &names->jit, &names->strings);
	fclose(jit);
	return names;
}

void names_place(struct names *names, uint64_t address, uint32_t checksum)
{
	pages_place(&names->pages, address, checksum);
}

/* Cargo's "parse-0123456789abcdef" becomes "parse", and "libz-89abcdef.so" "libz.so". */
static char *without_hashes(const char *file)
{
	char *name = xstrdup(file), *at = name;

	while ((at = strpbrk(at, "-_."))) {
		size_t digits = strspn(at + 1, "0123456789abcdef");
		char *rest = at + 1 + digits;

		if (digits >= LEAST_HASH_DIGITS && strchr("-_.", *rest))
			memmove(at, rest, strlen(rest) + 1);
		else
			at++;
	}
	return name;
}

/* This takes both strings. */
static struct code_name *intern(struct names *names, char *file, char *function, bool is_users)
{
	struct code_name key = {
		strings_take(&names->strings, file), strings_take(&names->strings, function),
		is_users,
	};
	struct code_name *name = hash_find(&names->by_text, (uintptr_t)key.file,
					   (uintptr_t)key.function);

	if (!name) {
		name = memcpy(xcalloc(1, sizeof(key)), &key, sizeof(key));
		hash_insert(&names->by_text, (uintptr_t)key.file, (uintptr_t)key.function, name);
	}
	return name;
}

static bool is_users_file(const struct names *names, const char *path)
{
	if (path_is_of_system(path, names->directory))
		return false;
	return !strstr(basename(path), ".so") ||
	       (names->directory && path_below(path, names->directory));
}

static struct code_name *name_in_file(struct names *names, const char *path, uint64_t offset)
{
	struct object *object = objects_get(&names->objects, path, NULL);
	const struct frame *frame = objects_frame_at(&names->objects, object, offset);
	struct code_name *name = hash_find(&names->by_frame, (uintptr_t)frame, 0);
	char *function;

	if (name)
		return name;
	function = frame == &object->rest ? xstrdup(NO_FUNCTION) : frame_key(frame);
	name = intern(names, without_hashes(object->name), function,
		      is_users_file(names, path) &&
		      !starts_with_any(function + strspn(function, "<&"), library_prefixes));
	hash_insert(&names->by_frame, (uintptr_t)frame, 0, name);
	return name;
}

static struct code_name *name_in_memory(struct names *names, uint64_t address)
{
	const struct mapping *compiled = space_find(&names->jit, address);
	const char *function = compiled ? compiled->symbol : NO_FUNCTION;

	if (address < ARRAY_SIZE(placeholders))
		function = placeholders[address];
	return intern(names, xstrdup(NO_FILE), xstrdup(function), compiled);
}

const struct code_name *names_find(struct names *names, uint64_t address, uint32_t checksum)
{
	struct code_name *name = hash_find(&names->by_address, address, checksum);
	const char *path;
	uint64_t offset;

	if (name)
		return name;
	path = pages_find(&names->pages, address, checksum, &offset);
	name = path ? name_in_file(names, path, offset) : name_in_memory(names, address);
	hash_insert(&names->by_address, address, checksum, name);
	return name;
}

void names_free(struct names *names)
{
	hash_free(&names->by_address, NULL);
	hash_free(&names->by_frame, NULL);
	hash_free(&names->by_text, free);
	space_clear(&names->jit);
	strings_free(&names->strings);
	objects_free(&names->objects);
	pages_free(&names->pages);
	free(names->directory);
	free(names);
}
