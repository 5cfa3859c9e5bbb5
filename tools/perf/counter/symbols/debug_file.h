/* SPDX-License-Identifier: GPL-2.0 */
/* Finds the separate debug file of a program, on this machine only. */
#ifndef SYMBOLS_DEBUG_FILE_H
#define SYMBOLS_DEBUG_FILE_H

#include <elfutils/libdwfl.h>

#define SYSTEM_DEBUG_FILES	"/usr/lib/debug"

/* A callback for libdw. The module's user data is the directory that stands for the root. */
int debug_file_find(struct Dwfl_Module *module, void **root, const char *name, Dwarf_Addr base,
		    const char *path, const char *link, GElf_Word crc, char **found);

#endif /* SYMBOLS_DEBUG_FILE_H */
