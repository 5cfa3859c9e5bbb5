// SPDX-License-Identifier: GPL-2.0
/* Nothing is read or demangled until a sample needs it. */
#include <stdlib.h>
#include <string.h>

#define HAVE_DECL_BASENAME 1	/* or libiberty declares its own */
#include <libiberty/demangle.h>
#undef ARRAY_SIZE

#include "symbols/objects.h"
#include "util/util.h"

static bool is_file(const char *path)
{
	return path[0] == '/' && path[1] != '/' && strncmp(path, "/memfd:", 7);
}

static struct object *new_object(struct objects *objects, const char *path)
{
	struct object *object = xcalloc(1, sizeof(*object));
	const char *name = is_file(path) ? strrchr(path, '/') + 1 : path;
	char *label;

	if (!strcmp(path, "//anon"))
		name = "[anon]";
	label = xasprintf(name[0] == '[' ? "%s" : "[%s]", name);

	object->path = path;
	object->name = strings_intern(&objects->strings, name);
	object->rest.object = object;
	object->rest.symbol = strings_intern(&objects->strings, "[unknown]");
	object->rest.label = strings_intern(&objects->strings, label);
	object->next = objects->list;
	objects->list = object;
	free(label);
	return object;
}

/* A path that was rebuilt during the recording is two objects. @id may be NULL. */
struct object *objects_get(struct objects *objects, const char *path, const struct build_id *id)
{
	struct build_id known = {};
	struct object *object;
	uint64_t key;

	if (id && id->size <= BUILD_ID_MAX) {
		known.size = id->size;
		memcpy(known.bytes, id->bytes, id->size);
	}
	memcpy(&key, known.bytes, sizeof(key));
	path = strings_intern(&objects->strings, path);

	object = hash_find(&objects->by_path, (uintptr_t)path, key);
	if (!object) {
		object = new_object(objects, path);
		object->build_id = known;
		hash_insert(&objects->by_path, (uintptr_t)path, key, object);
	}
	return object;
}

/* Return: a string to free, or NULL if @symbol is not mangled. */
static char *demangle(const char *symbol)
{
	const char *suffix = strchrnul(symbol, *PLT_SUFFIX);
	char *name = xasprintf("%.*s", (int)(suffix - symbol), symbol), *plain;

	/* Rust first, since its older names also parse as C++. */
	plain = rust_demangle(name, 0) ?: cplus_demangle_v3(name, 0);
	free(name);
	name = plain ? xasprintf("%s%s", plain, suffix) : NULL;
	free(plain);
	return name;
}

const struct frame *objects_frame(struct objects *objects, struct object *object,
				  const char *symbol)
{
	char *demangled = NULL;
	struct frame *frame;

	if (!objects->keep_mangled && !object->is_kernel)
		demangled = demangle(symbol);
	symbol = strings_intern(&objects->strings, demangled ?: symbol);
	free(demangled);

	frame = hash_find(&objects->frames, (uintptr_t)object, (uintptr_t)symbol);
	if (!frame) {
		frame = xcalloc(1, sizeof(*frame));
		*frame = (struct frame){ object, symbol, symbol };
		hash_insert(&objects->frames, (uintptr_t)object, (uintptr_t)symbol, frame);
	}
	return frame;
}

static void load_symbols(struct objects *objects, struct object *object)
{
	const char *root = objects->symfs ?: "", *problem;
	char *debug_path = xasprintf(":.debug:%s/usr/lib/debug", root);
	char *path = xasprintf("%s%s", root, object->path);

	problem = symtab_load_elf(&object->symtab, path, &object->build_id, debug_path);
	if (problem)
		object->problem = strings_intern(&objects->strings, problem);
	free(debug_path);
	free(path);
}

/* @offset is from the start of the object's file. */
const struct frame *objects_frame_at(struct objects *objects, struct object *object,
				     uint64_t offset)
{
	struct symbol *symbol;

	if (!object->loaded && is_file(object->path))
		load_symbols(objects, object);
	object->loaded = true;

	symbol = symtab_find(&object->symtab, offset);
	if (!symbol)
		return &object->rest;
	if (!symbol->user)
		symbol->user = (void *)objects_frame(objects, object,
						     symtab_string(&object->symtab, symbol->name));
	return symbol->user;
}

static void free_object(void *item)
{
	struct object *object = item;

	symtab_free(&object->symtab);
	free(object);
}

void objects_free(struct objects *objects)
{
	hash_free(&objects->by_path, free_object);
	hash_free(&objects->frames, free);
	strings_free(&objects->strings);
}
