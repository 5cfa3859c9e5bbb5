/* SPDX-License-Identifier: GPL-2.0 */
/* The functions that the symbol table of an ELF file names. */
#ifndef SYMBOLS_ELF_SYMBOLS_H
#define SYMBOLS_ELF_SYMBOLS_H

#include <elfutils/libdwfl.h>

#include "symbols/symtab.h"

bool elf_symbols_add(struct symtab *symtab, struct Dwfl_Module *module, Dwarf_Addr bias);

#endif /* SYMBOLS_ELF_SYMBOLS_H */
