/* SPDX-License-Identifier: GPL-2.0 */
/* The stubs through which libraries are called, which have no symbols of their own. */
#ifndef SYMBOLS_PLT_H
#define SYMBOLS_PLT_H

#include <libelf.h>

#include "symbols/symtab.h"

#define PLT_SUFFIX	"@plt"

void plt_add_stubs(struct symtab *symtab, Elf *elf);

#endif /* SYMBOLS_PLT_H */
