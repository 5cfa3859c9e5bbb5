/* SPDX-License-Identifier: GPL-2.0 */
/* Where the functions of a stripped file are: its unwind table lists each. */
#ifndef SYMBOLS_EH_FRAME_H
#define SYMBOLS_EH_FRAME_H

#include <libelf.h>

#include "symbols/symtab.h"

bool eh_frame_find_functions(struct symtab *ranges, struct Elf *elf, struct Elf_Scn *section);

#endif /* SYMBOLS_EH_FRAME_H */
