/* SPDX-License-Identifier: GPL-2.0 */
/* Inlined functions and source lines, from DWARF. */
#ifndef SYMBOLS_DEBUG_INFO_H
#define SYMBOLS_DEBUG_INFO_H

#include "symbols/dwarf_names.h"
#include "symbols/symtab.h"

struct debug_info {
	struct symtab ranges;	/* each leads to its unit */
	struct buffer units;
	struct dwarf_names names;
	bool damaged;
};

void debug_info_init(struct debug_info *info, Dwarf *dwarf);
void debug_info_describe(struct debug_info *info, uint64_t address, struct buffer *scopes);
void debug_info_free(struct debug_info *info);

#endif /* SYMBOLS_DEBUG_INFO_H */
