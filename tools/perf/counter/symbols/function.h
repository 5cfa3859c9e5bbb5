/* SPDX-License-Identifier: GPL-2.0 */
/* A function, as a symbol table or debug information describes it. */
#ifndef SYMBOLS_FUNCTION_H
#define SYMBOLS_FUNCTION_H

#include <stdbool.h>
#include <stdint.h>

/* All that tells it from the other functions of its object. */
struct function {
	const char *name;	/* mangled; NULL if it was stripped */
	const char *file;	/* its source, if another source may have the same name; or NULL */
	uint64_t start;		/* its address; 0 where it is inlined, and for a JIT's code */
	uint32_t line;		/* in @file, where it is inlined; or 0 */
	bool inlined;
};

/* One of the functions that an instruction is in, and the line that this one is at. */
struct scope {
	struct function function;
	const char *file;	/* NULL if unknown */
	uint32_t line;
};

#endif /* SYMBOLS_FUNCTION_H */
