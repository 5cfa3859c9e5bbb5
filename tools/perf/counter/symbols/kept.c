// SPDX-License-Identifier: GPL-2.0
/* Any byte of them may be wrong. */
#include <stdlib.h>

#include "symbols/kept.h"
#include "symbols/kept_format.h"

struct loader {
	struct machine *machine;
	struct buffer strings;		/* of pointers, by number */
	struct buffer frames;		/* likewise */
	struct object *object;
	struct jit_process *process;
	bool damaged;
};

static const void *item_of(struct loader *loader, const struct buffer *items, uint32_t number)
{
	loader->damaged |= number > buffer_count(items, void *);
	return number && !loader->damaged ? ((const void **)items->data)[number - 1] : NULL;
}

static const char *string_of(struct loader *loader, uint32_t number)
{
	return item_of(loader, &loader->strings, number);
}

static bool load_string(struct loader *loader, const char *body, size_t size)
{
	if (!memchr(body, 0, size))
		return false;
	body = strings_intern(&loader->machine->objects.frames.strings, body);
	buffer_add(&loader->strings, &body, sizeof(body));
	return true;
}

static bool load_object(struct loader *loader, const struct kept_object *kept)
{
	struct file_identity file = {
		.path = string_of(loader, kept->path),
		.build_id = kept->build_id,
		.inode = kept->inode,
	};

	if (!file.path)
		return false;
	loader->object = objects_get_file(&loader->machine->objects, &file);
	loader->object->kept_in_detail = kept->in_detail;
	loader->object->damage = string_of(loader, kept->damage);
	return true;
}

static bool load_function(struct loader *loader, const struct kept_function *kept)
{
	struct function function = {
		.name = string_of(loader, kept->name),
		.file = string_of(loader, kept->file),
		.start = kept->start,
		.line = kept->line,
		.inlined = kept->inlined,
	};
	const struct frame *frame = &loader->object->rest;

	if (function.name || function.start)
		frame = frames_get(&loader->machine->objects.frames, loader->object, &function);
	buffer_add(&loader->frames, &frame, sizeof(frame));
	return true;
}

static bool load_place(struct loader *loader, const struct kept_place *kept, size_t size)
{
	struct place *place = place_new((size - sizeof(*kept)) / sizeof(*kept->sites));

	for (size_t i = 0; i < place->depth; i++) {
		const struct frame *frame = item_of(loader, &loader->frames,
						    kept->sites[i].function);
		const char *source = string_of(loader, kept->sites[i].source);

		if (!frame || frame->object != loader->object) {
			free(place);
			return false;
		}
		place->sites[i] = frames_site(&loader->machine->objects.frames, frame, source);
	}
	free(hash_find(&loader->object->kept, kept->offset, 0));
	hash_insert(&loader->object->kept, kept->offset, 0, place);
	return true;
}

static bool load_process(struct loader *loader, const struct kept_process *kept)
{
	loader->process = jit_get(&loader->machine->jit, kept->pid);
	loader->process->inner_pid = kept->inner_pid;
	loader->process->bad_lines = kept->bad_lines;
	return true;
}

static bool load_jit_code(struct loader *loader, const struct kept_jit_code *kept)
{
	space_add(&loader->process->code, &(struct mapping){
		.start = kept->start, .end = kept->end, .symbol = string_of(loader, kept->name),
	});
	loader->process->loaded = true;
	return true;
}

static bool load_jit_event(struct loader *loader, const struct kept_jit_event *kept)
{
	struct jit_code code = {
		kept->code.start, kept->code.end, kept->time, string_of(loader, kept->code.name),
	};

	buffer_add(&loader->process->history.list, &code, sizeof(code));
	loader->process->loaded = true;
	return true;
}

static bool load_jit_damage(struct loader *loader, const uint32_t *string)
{
	loader->process->damage = string_of(loader, *string);
	return true;
}

static bool load_entry(struct loader *loader, uint32_t type, const void *body, size_t size)
{
	switch (type) {
	case KEPT_STRING:
		return load_string(loader, body, size);
	case KEPT_OBJECT:
		return size >= sizeof(struct kept_object) && load_object(loader, body);
	case KEPT_FUNCTION:
		return size >= sizeof(struct kept_function) && loader->object &&
		       load_function(loader, body);
	case KEPT_PLACE:
		return size > sizeof(struct kept_place) && loader->object &&
		       load_place(loader, body, size);
	case KEPT_PROCESS:
		return size >= sizeof(struct kept_process) && load_process(loader, body);
	case KEPT_JIT_CODE:
		return size >= sizeof(struct kept_jit_code) && loader->process &&
		       load_jit_code(loader, body);
	case KEPT_JIT_EVENT:
		return size >= sizeof(struct kept_jit_event) && loader->process &&
		       load_jit_event(loader, body);
	case KEPT_JIT_DAMAGE:
		return size && loader->process && load_jit_damage(loader, body);
	default:
		/* A later release may add types, but none is 0. */
		return type;
	}
}

/* @data is aligned. Return: false if it is damaged; what came before that is in @machine. */
bool kept_load(struct machine *machine, const void *data, size_t size)
{
	struct loader loader = { .machine = machine };

	machine->objects.origin.has_names = true;
	while (size && !loader.damaged) {
		const struct kept_header *header = data;

		if (size < sizeof(*header) || header->size > size - sizeof(*header) ||
		    header->size % 8 ||
		    !load_entry(&loader, header->type, header + 1, header->size)) {
			loader.damaged = true;
			break;
		}
		data += sizeof(*header) + header->size;
		size -= sizeof(*header) + header->size;
	}
	buffer_free(&loader.strings);
	buffer_free(&loader.frames);
	return !loader.damaged;
}
