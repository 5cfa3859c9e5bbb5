/* SPDX-License-Identifier: GPL-2.0 */
/* A table of named ranges, filled once and then searched by address. */
#ifndef SYMBOLS_SYMTAB_H
#define SYMBOLS_SYMTAB_H

#include <stdbool.h>

#include "util/containers.h"

struct symbol {
	uint64_t start;
	uint32_t size;
	uint32_t name;		/* in symtab->names */
	uint32_t module;	/* likewise: its kernel module, or a local symbol's source file */
	uint16_t rank;		/* the lowest wins among aliases */
	bool open_ended;	/* @size is only a limit: it ends where the next starts */
	void *user;		/* for the table's user */
};

/* Zeroed, it is empty. */
struct symtab {
	struct buffer symbols;
	struct buffer names;
};

uint32_t symtab_add_string(struct symtab *symtab, const char *string);
void symtab_add(struct symtab *symtab, struct symbol *symbol, const char *name, bool is_local);
void symtab_add_range(struct symtab *symtab, uint64_t start, uint64_t size, void *user);
void symtab_finish(struct symtab *symtab);
struct symbol *symtab_find(const struct symtab *symtab, uint64_t address);
void symtab_free(struct symtab *symtab);

static inline const char *symtab_string(const struct symtab *symtab, uint32_t string)
{
	return symtab->names.data + string;
}

#endif /* SYMBOLS_SYMTAB_H */
