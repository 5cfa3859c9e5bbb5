/* SPDX-License-Identifier: GPL-2.0 */
/* An address space: what is mapped where. */
#ifndef SYMBOLS_SPACE_H
#define SYMBOLS_SPACE_H

#include <stddef.h>
#include <stdint.h>

#include "symbols/runtimes.h"

struct mapping {
	uint64_t start, end;
	uint64_t offset;	/* of @start, in the object's file or in the function */
	struct object *object;
	const char *symbol;	/* if the mapping is one function */
	uint32_t pid;		/* that made it */
};

/* Zeroed, it is empty. */
struct space {
	struct space_node *root;
	uint64_t version;	/* no two states of any spaces have the same, unless empty */
	const struct runtime *runtime;	/* the last that was mapped, or NULL */
	enum jit_frames jit_frames;
	uint64_t made_code_end;	/* of the highest code that is in no file; 0 if it has none */
};

void space_add(struct space *space, const struct mapping *mapping);
const struct mapping *space_next(const struct space *space, uint64_t address);
void space_copy(struct space *to, const struct space *from);
void space_renew(struct space *space);
void space_clear(struct space *space);

/* Return: the mapping that holds @address, or NULL. It lasts until @space changes. */
static inline const struct mapping *space_find(const struct space *space, uint64_t address)
{
	const struct mapping *mapping = space_next(space, address);

	return mapping && mapping->start <= address ? mapping : NULL;
}

/* Where @address, which @mapping holds, is in the file. */
static inline uint64_t mapping_offset(const struct mapping *mapping, uint64_t address)
{
	return address - mapping->start + mapping->offset;
}

#endif /* SYMBOLS_SPACE_H */
