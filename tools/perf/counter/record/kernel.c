// SPDX-License-Identifier: GPL-2.0
#include <stdlib.h>
#include <string.h>
#include <sys/param.h>

#include "record/kernel.h"
#include "symbols/build_id.h"
#include "symbols/kallsyms.h"
#include "util/util.h"

#define MAX_SCHEDULER_FRAMES	4

/* The usual alignment of functions. */
#define GRANULE			16

static void describe_module(struct translator *translator, const char *name, uint64_t start,
			    uint64_t end)
{
	char *path = xasprintf("/sys/module/%.*s/notes/.note.gnu.build-id",
			       (int)strcspn(name + 1, "]"), name + 1);
	struct build_id id = {};

	/* With no ID it is no module, but code that the kernel has made, as for BPF. */
	build_id_of_notes(path, &id);
	if (id.size)
		translate_kernel_mapping(translator, name, start, end, 0, &id);
	free(path);
}

bool running_kernel_describe(struct running_kernel *kernel, struct translator *translator)
{
	const struct symtab *symtab = &kernel->functions;
	const struct symbol *first, *last, *end;
	struct build_id id = {};
	uint64_t anchor;

	if (!kallsyms_load(&kernel->functions, "/proc/kallsyms", KERNEL_ANCHOR, &anchor))
		return false;
	first = (const void *)symtab->symbols.data;
	end = first + buffer_count(&symtab->symbols, struct symbol);
	build_id_of_notes(KERNEL_NOTES, &id);

	/* The functions of each object lie together. */
	for (; first < end; first = last + 1) {
		const char *object = symtab_string(symtab, first->module);

		for (last = first; last + 1 < end; last++) {
			if (last[1].module != first->module &&
			    strcmp(symtab_string(symtab, last[1].module), object))
				break;
		}
		if (first->module) {
			describe_module(translator, object, first->start, last->start + last->size);
		} else if (anchor >= first->start && anchor < last->start) {
			translate_kernel_mapping(translator, KERNEL_MAPPING, anchor, last->start,
						 anchor, &id);
			kernel->text = anchor;
			kernel->nr_granules = (last->start - anchor) / GRANULE;
			kernel->covered = xcalloc(kernel->nr_granules / 64 + 1, sizeof(uint64_t));
		}
	}
	return true;
}

static void cover(struct running_kernel *kernel, const struct symbol *symbol)
{
	uint64_t offset = symbol->start - kernel->text;
	uint64_t end = MIN((offset + symbol->size) / GRANULE, kernel->nr_granules);

	if (symbol->start < kernel->text)
		return;
	for (uint64_t at = howmany(offset, GRANULE); at < end; at++)
		kernel->covered[at / 64] |= 1ULL << at % 64;
}

static void look_up(struct running_kernel *kernel, struct translator *translator,
		    uint64_t address)
{
	uint64_t *named = &kernel->named[hash_mix(address, 0) % ARRAY_SIZE(kernel->named)];
	const struct symtab *symtab = &kernel->functions;
	struct symbol *symbol;

	if (*named == address)
		return;
	*named = address;
	symbol = symtab_find(symtab, address);
	if (!symbol || symbol->user)
		return;
	symbol->user = symbol;
	cover(kernel, symbol);
	translate_kernel_function(translator, symbol->start, symbol->size,
				  symtab_string(symtab, symbol->name),
				  symtab_string(symtab, symbol->module));
}

/* This runs for each frame of each sample. */
static inline void name_address(struct running_kernel *kernel, struct translator *translator,
				uint64_t address)
{
	uint64_t at = (address - kernel->text) / GRANULE;

	if (at >= kernel->nr_granules || !(kernel->covered[at / 64] >> at % 64 & 1))
		look_up(kernel, translator, address);
}

void running_kernel_name(struct running_kernel *kernel, struct translator *translator,
			 const struct raw_sample *sample)
{
	const uint64_t *chain = sample->chain;
	size_t nr = raw_chain_length(sample);

	name_address(kernel, translator, sample->ip);
	/* The marker and the sampled address come first. A call lies before its return address. */
	for (size_t i = 2; i < nr && chain[i] != PERF_CONTEXT_USER; i++)
		name_address(kernel, translator, chain[i] - 1);
}

static struct symbol *search(const struct symtab *symtab, const char *name)
{
	struct symbol *symbols = (void *)symtab->symbols.data;

	for (size_t i = 0; i < buffer_count(&symtab->symbols, struct symbol); i++) {
		if (!strcmp(symtab_string(symtab, symbols[i].name), name))
			return &symbols[i];
	}
	return NULL;
}

/* Threads sleep in only a few hundred functions, so an index of them all would not pay. */
uint64_t running_kernel_address(struct running_kernel *kernel, const char *name)
{
	uintptr_t key = (uintptr_t)strings_intern(&kernel->sought, name);
	void *found = hash_find(&kernel->by_name, key, 0);

	if (!found) {
		found = search(&kernel->functions, name) ?: (void *)kernel;
		hash_insert(&kernel->by_name, key, 0, found);
	}
	return found == kernel ? 0 : ((const struct symbol *)found)->start;
}

size_t running_kernel_in_scheduler(const struct running_kernel *kernel, const uint64_t *addresses,
				   size_t nr)
{
	size_t found = 0;

	/* What it has not inlined comes first. */
	for (size_t i = 0; i < nr && i < MAX_SCHEDULER_FRAMES; i++) {
		const struct symbol *symbol = symtab_find(&kernel->functions, addresses[i] - !!i);
		const char *name = symbol ? symtab_string(&kernel->functions, symbol->name) : "";

		if (!strcmp(name, "__schedule") || !strcmp(name, "schedule"))
			found = i + 1;
	}
	return found;
}
