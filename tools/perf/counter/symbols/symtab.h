/* SPDX-License-Identifier: GPL-2.0 */
/* Tables of symbols by address, from an ELF file or from kallsyms. */
#ifndef PROFILE_SYMTAB_H
#define PROFILE_SYMTAB_H

#include <stdbool.h>

#include "perf_data/format.h"
#include "util/containers.h"

#define PLT_SUFFIX	"@plt"

struct symbol {
	uint64_t start;
	uint32_t size;
	uint32_t name;		/* in symtab->names */
	uint32_t module;	/* likewise; for kallsyms only */
	uint16_t rank;		/* the lowest wins among aliases */
	bool open_ended;	/* @size is only a limit: it ends where the next starts */
	void *user;		/* NULL until the table's user sets it */
};

struct symtab {
	struct buffer symbols;
	struct buffer names;
};

const char *symtab_load_elf(struct symtab *symtab, const char *path,
			    const struct build_id *expected, char *debug_path);
bool symtab_load_kallsyms(struct symtab *symtab, const char *path, uint64_t *anchor);
struct symbol *symtab_find(const struct symtab *symtab, uint64_t address);
void symtab_free(struct symtab *symtab);

static inline const char *symtab_string(const struct symtab *symtab, uint32_t string)
{
	return symtab->names.data + string;
}

void read_build_id(const char *path, struct build_id *id);

#endif /* PROFILE_SYMTAB_H */
