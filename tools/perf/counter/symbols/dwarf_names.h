/* SPDX-License-Identifier: GPL-2.0 */
/* What DWARF calls an inlined function. */
#ifndef SYMBOLS_DWARF_NAMES_H
#define SYMBOLS_DWARF_NAMES_H

#include <elfutils/libdw.h>

#include "symbols/function.h"
#include "util/containers.h"

/*
 * A C++ function that is local to its file has no mangled name, and a lambda is
 * only "operator()". What they lie in is learnt on a walk through their unit.
 * Zeroed, it is empty.
 */
struct dwarf_names {
	struct hash qualified;		/* by the address of the declaration */
	struct strings strings;
};

/* A namespace, class or function that the walk is in. Set the first two. */
struct nest {
	Dwarf_Die *die;
	struct nest *outer;		/* NULL for the unit */
	unsigned int number;		/* among the classes of @outer that have no name */
	unsigned int nr_unnamed;
	const char *name;		/* once it was needed */
};

void dwarf_names_enter(struct dwarf_names *names, struct nest *nest);
struct scope dwarf_names_call(struct dwarf_names *names, Dwarf_Die *call);
void dwarf_names_free(struct dwarf_names *names);

#endif /* SYMBOLS_DWARF_NAMES_H */
