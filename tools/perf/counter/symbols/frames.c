// SPDX-License-Identifier: GPL-2.0
#include <inttypes.h>
#include <stdlib.h>

#include "symbols/demangle.h"
#include "symbols/frames.h"
#include "util/util.h"

/* Ever more of what tells two functions of one name apart. */
enum detail {
	WITH_PARAMETERS,
	WITH_FILE,
	WITH_ADDRESS,
	NR_DETAILS,
};

static bool is_outermost(const char *name)
{
	static const char *const names[] = {
		"main", "_start", "_dl_start_user", "__libc_start_main", "__libc_start_call_main",
		"start_thread", "clone", "__clone", "clone3", "__clone3", "runtime.goexit",
		"runtime.mcall", "runtime.morestack", "runtime.mstart", "runtime.rt0_go",
	};

	for (size_t i = 0; name && i < ARRAY_SIZE(names); i++) {
		size_t len = strlen(names[i]);

		/* Go's symbols mark the functions that are written in assembly. */
		if (!strncmp(name, names[i], len) && (!name[len] || !strcmp(name + len, ".abi0")))
			return true;
	}
	return false;
}

static const char *name_of(struct frames *frames, const struct object *object,
			   const struct function *function, bool with_parameters)
{
	if (!function->name)
		return strings_take(&frames->strings,
				    xasprintf("%s+%#" PRIx64, object->name, function->start));
	if (frames->keep_mangled || object->kind != OBJECT_FILE)
		return function->name;
	return strings_take(&frames->strings, demangle(function->name, with_parameters));
}

void frame_init(struct frame *frame, const struct object *object, const char *symbol,
		const char *label)
{
	*frame = (struct frame){
		.alone = { 1, &frame->only_site },
		.only_site = &frame->anywhere,
		.anywhere.frame = frame,
		.object = object,
		.symbol = symbol,
		.label = label,
		.plain = symbol,
	};
}

static struct frame *new_frame(struct frames *frames, const struct object *object,
			       const struct function *function, const char *signature)
{
	struct frame *frame = xcalloc(1, sizeof(*frame));
	const char *plain = name_of(frames, object, function, false);

	frame_init(frame, object, plain, plain);
	frame->function = *function;
	frame->is_outermost = is_outermost(function->name);
	frame->signature = signature;
	frame->next = frames->list;
	frames->list = frame;
	return frame;
}

/* A function that is both called and inlined is one. Return: whether @other is now in @known. */
static bool merge(struct function *known, const struct function *other)
{
	if ((known->start && other->start) || (known->line && other->line))
		return false;
	known->start |= other->start;
	known->line |= other->line;
	known->inlined &= other->inlined;
	return true;
}

/* The names in @function need not last. */
const struct frame *frames_get(struct frames *frames, const struct object *object,
			       const struct function *function)
{
	struct function own = *function;
	uint64_t home, spot, key;
	struct frame *frame, *first;
	const char *signature;

	if (own.name)
		own.name = strings_intern(&frames->strings, own.name);
	if (own.file)
		own.file = strings_intern(&frames->strings, basename(own.file));
	home = hash_mix((uintptr_t)object, (uintptr_t)own.file);
	spot = hash_mix(own.start, own.line);
	key = hash_mix((uintptr_t)own.name, spot);
	frame = hash_find(&frames->by_function, home, key);
	if (frame)
		return frame;

	signature = name_of(frames, object, &own, true);
	first = hash_find(&frames->by_signature, home, (uintptr_t)signature);
	frame = first && merge(&first->function, &own) ? first :
							 new_frame(frames, object, &own, signature);
	if (!first)
		hash_insert(&frames->by_signature, home, (uintptr_t)signature, frame);
	hash_insert(&frames->by_function, home, key, frame);
	return frame;
}

/* @source is NULL if unknown, and need not last. */
const struct frame_site *frames_site(struct frames *frames, const struct frame *frame,
				     const char *source)
{
	struct frame_site *site;

	if (!source)
		return &frame->anywhere;
	source = strings_intern(&frames->strings, source);
	site = hash_find(&frames->sites, (uintptr_t)frame, (uintptr_t)source);
	if (!site) {
		site = xcalloc(1, sizeof(*site));
		*site = (struct frame_site){ frame, source };
		hash_insert(&frames->sites, (uintptr_t)frame, (uintptr_t)source, site);
	}
	return site;
}

/* Return: a place to fill in, and to free. */
struct place *place_new(size_t depth)
{
	struct place *place = xcalloc(1, sizeof(*place) + depth * sizeof(*place->sites));

	*place = (struct place){ depth, (void *)(place + 1) };
	return place;
}

static const char *add_detail(struct frames *frames, const struct frame *frame, enum detail detail)
{
	const struct function *function = &frame->function;
	char *name;

	if (detail == WITH_PARAMETERS)
		return frame->signature;
	if (detail == WITH_FILE && function->file)
		name = xasprintf("%s (%s)", frame->symbol, function->file);
	else if (detail == WITH_ADDRESS && function->start)
		name = xasprintf("%s at %#" PRIx64, frame->symbol, function->start);
	else if (detail == WITH_ADDRESS && function->line)
		name = xasprintf("%s at line %u", frame->symbol, function->line);
	else
		return frame->symbol;
	return strings_take(&frames->strings, name);
}

static void label_namesakes(struct frames *frames, enum detail detail)
{
	struct hash seen = {}, shared = {};
	struct frame *frame;

	for (frame = frames->list; frame; frame = frame->next) {
		uintptr_t object = (uintptr_t)frame->object, name = (uintptr_t)frame->symbol;

		hash_insert(hash_find(&seen, object, name) ? &shared : &seen, object, name, frame);
	}
	for (frame = frames->list; frame; frame = frame->next) {
		if (hash_find(&shared, (uintptr_t)frame->object, (uintptr_t)frame->symbol))
			frame->symbol = add_detail(frames, frame, detail);
		frame->label = frame->symbol;
	}
	hash_free(&seen, NULL);
	hash_free(&shared, NULL);
}

/* Adds to the names that several functions of an object have, until they differ. */
void frames_label(struct frames *frames)
{
	for (struct frame *frame = frames->list; frame; frame = frame->next)
		frame->symbol = frame->plain;
	for (enum detail detail = 0; detail < NR_DETAILS; detail++)
		label_namesakes(frames, detail);
}

/* Return: a name to free, which the function has in other builds too. Its parts share it. */
char *frame_key(const struct frame *frame)
{
	const struct function *function = &frame->function;
	char *name, *key;

	if (!function->name)
		return xstrdup(frame->label);
	name = demangle_source_function(function->name);
	if (!function->file)
		return name;
	key = xasprintf("%s (%s)", name, function->file);
	free(name);
	return key;
}

void frames_free(struct frames *frames)
{
	while (frames->list) {
		struct frame *frame = frames->list;

		frames->list = frame->next;
		free(frame);
	}
	hash_free(&frames->by_function, NULL);
	hash_free(&frames->by_signature, NULL);
	hash_free(&frames->sites, free);
	strings_free(&frames->strings);
}
