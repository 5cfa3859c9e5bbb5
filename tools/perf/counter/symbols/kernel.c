// SPDX-License-Identifier: GPL-2.0
#include <stdlib.h>

#include "symbols/kallsyms.h"
#include "symbols/kernel.h"
#include "util/util.h"

/* The file snd-pcm.ko.xz is the module [snd_pcm]. */
static struct object *module_of(struct objects *objects, const char *path)
{
	const char *base = basename(path);
	struct object *module;
	char *name;

	if (*path == '[')
		return objects_get_named(objects, path, OBJECT_KERNEL);
	name = xasprintf("[%.*s]", (int)strcspn(base, "."), base);
	for (char *at = name; (at = strchr(at, '-'));)
		*at = '_';
	module = objects_get_named(objects, name, OBJECT_KERNEL);
	free(name);
	return module;
}

/* The kernel's own mapping is named after a symbol, and has its address for an offset. */
void kernel_add_mapping(struct kernel *kernel, struct objects *objects,
			const struct mmap_record *record, const char *path)
{
	struct mapping mapping = { .start = record->start, .end = record->start + record->len };

	if (!strncmp(path, KERNEL_NAME, strlen(KERNEL_NAME))) {
		const char *rest = path + strlen(KERNEL_NAME);
		char *name = xasprintf("%.*s", (int)strcspn(rest, " "), rest);

		kernel->anchor = record->offset;
		kernel->anchor_name = strings_take(&objects->frames.strings, name);
	} else if (*path == '[' || strstr(path, ".ko")) {
		mapping.object = module_of(objects, path);
		space_add(&kernel->modules, &mapping);
	}
}

/* @name is NULL for a function that has gone, and @module if only its address tells. */
void kernel_add_function(struct kernel *kernel, struct objects *objects, uint64_t start,
			 uint64_t size, const char *name, const char *module)
{
	struct mapping mapping = { .start = start, .end = start + size };

	if (name)
		mapping.symbol = strings_intern(&objects->frames.strings, name);
	if (module)
		mapping.object = module_of(objects, module);
	space_add(&kernel->functions, &mapping);
}

static void load_kallsyms(struct kernel *kernel)
{
	uint64_t anchor;

	kernel->kallsyms_loaded = true;
	if (!kernel->kallsyms || !kallsyms_load(&kernel->symbols, kernel->kallsyms,
						kernel->anchor_name ?: KERNEL_ANCHOR, &anchor))
		return;
	/* The same kernel lies somewhere else after each boot. */
	kernel->on_trust = !anchor || !kernel->anchor;
	if (!kernel->on_trust)
		kernel->shift = anchor - kernel->anchor;
}

/* Modules do not move with the kernel, so only the same boot's kallsyms can name theirs. */
static const struct frame *frame_from_kallsyms(struct kernel *kernel, struct objects *objects,
					       const struct object *module, uint64_t address)
{
	const struct symtab *symtab = &kernel->symbols;
	const struct symbol *symbol;
	const struct object *owner;

	if (!kernel->kallsyms_loaded)
		load_kallsyms(kernel);
	kernel->lacks_names |= !symtab->symbols.size;
	symbol = symtab_find(symtab, address + kernel->shift);
	if (!symbol || (symbol->module && kernel->shift))
		return NULL;
	owner = module_of(objects, symtab_string(symtab, symbol->module));
	if (module && module != owner)
		return NULL;
	return frames_get(&objects->frames, owner, &(struct function){
		.name = symtab_string(symtab, symbol->name),
		.start = symbol->start - kernel->shift,
	});
}

const struct frame *kernel_frame(struct kernel *kernel, struct objects *objects, uint64_t address)
{
	const struct mapping *function = space_find(&kernel->functions, address);
	const struct mapping *mapping = space_find(&kernel->modules, address);
	const struct object *module = mapping ? mapping->object : NULL;
	const struct object *object = module ?: module_of(objects, KERNEL_NAME);

	if (!function || !function->symbol)
		return frame_from_kallsyms(kernel, objects, module, address) ?: &object->rest;
	return frames_get(&objects->frames, function->object ?: object, &(struct function){
		.name = function->symbol,
		.start = function->start - function->offset,
	});
}

void kernel_free(struct kernel *kernel)
{
	space_clear(&kernel->modules);
	space_clear(&kernel->functions);
	symtab_free(&kernel->symbols);
}
