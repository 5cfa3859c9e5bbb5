/* SPDX-License-Identifier: GPL-2.0 */
/* Finds the files that have a program's debug information, apart from itself. */
#ifndef SYMBOLS_DEBUG_FILE_H
#define SYMBOLS_DEBUG_FILE_H

#include <elfutils/libdw.h>
#include <stdbool.h>

#define SYSTEM_DEBUG_FILES	"/usr/lib/debug"

struct debug_search {
	const char *root;	/* the directory that stands for "/", or "" */
	const char *path;	/* of the program, starting with @root */
	bool may_fetch;		/* from debuginfod */
};

/* Each returns a descriptor, or -1, and sets *@found to a path to free if it is a local file. */
int debug_file_open(const struct debug_search *search, struct Elf *program, char **found);

/* The file into which dwz has moved a part of @dwarf, whose own path is in @search. */
int debug_file_open_shared(const struct debug_search *search, struct Dwarf *dwarf, char **found);

#endif /* SYMBOLS_DEBUG_FILE_H */
