/* SPDX-License-Identifier: GPL-2.0 */
/* The recorded kernel: its modules, and its functions' names. */
#ifndef SYMBOLS_KERNEL_H
#define SYMBOLS_KERNEL_H

#include "symbols/objects.h"
#include "symbols/space.h"
#include "symbols/symtab.h"

/* Zeroed, it is empty. */
struct kernel {
	const char *kallsyms;		/* for addresses that the recording has no symbol for */
	bool lacks_names;		/* there were such, and no kallsyms to ask */
	bool on_trust;			/* nothing shows that it is of the same boot */

	struct space modules;
	struct space functions;
	const char *anchor_name;
	uint64_t anchor;		/* where that symbol was */
	bool kallsyms_loaded;
	struct symtab symbols;
	uint64_t shift;			/* from the recorded addresses to those of @symbols */
};

void kernel_add_mapping(struct kernel *kernel, struct objects *objects,
			const struct mmap_record *record, const char *path);
void kernel_add_function(struct kernel *kernel, struct objects *objects, uint64_t start,
			 uint64_t size, const char *name, const char *module);
const struct frame *kernel_frame(struct kernel *kernel, struct objects *objects, uint64_t address);
void kernel_free(struct kernel *kernel);

#endif /* SYMBOLS_KERNEL_H */
