/* SPDX-License-Identifier: GPL-2.0 */
/* The unwind tables of one ELF file, as a rule for each address. Any byte may be wrong. */
#ifndef UNWIND_TABLE_H
#define UNWIND_TABLE_H

#include <elfutils/libdw.h>
#include <stdbool.h>
#include <stdint.h>

#include "symbols/debug_file.h"

enum rule_kind {
	RULE_PLAIN,		/* the fields of struct rule say it all */
	RULE_COMPLEX,		/* only rule_in_full() does */
	RULE_ROOT,		/* a thread starts here */
	RULE_MISSING,		/* there is code, but no table tells of it */
	RULE_NEAR_ENTRY,	/* likewise, and it is a root unless it returns */
	RULE_NO_CODE,

	/* Of Go's runtime, with the fields of a plain rule: */
	RULE_GO_SWITCH,		/* it may have changed stacks */
	RULE_GO_INJECTED,	/* a signal handler made it look called */
	RULE_GO_SIGNAL,		/* a signal handler returns here */
};

/*
 * How to get from a frame to its caller's. The CFA is the caller's stack pointer,
 * and in a plain frame the return address lies just below it.
 */
struct rule {
	uint8_t kind;
	bool cfa_from_bp;	/* else from the stack pointer */
	bool is_signal;		/* the kernel made the frame, so its "caller" made no call */
	int32_t cfa_offset;
	int32_t bp_offset;	/* of the caller's bp from the CFA, -8 or less; 0 if unchanged */

	struct unwind_table *table;	/* NULL for code that is in no file */
	uint64_t start, end;		/* linked addresses for which it is known to hold */
	uint64_t go_function;		/* likewise, where its function starts; 0 unless Go's */
	struct rule *next;		/* of those near it */
	Dwarf_Frame *full;
};

/* @fd stays the caller's, and must stay open. The strings of @search must last. */
struct unwind_table *unwind_table_open(int fd, const struct debug_search *search);
void unwind_table_free(void *table);

/* The rule of the instruction at @offset in the file. It lasts as long as @table. */
struct rule *unwind_table_rule(struct unwind_table *table, uint64_t offset);

/* Return: the linked address of the code at @offset in the file. */
uint64_t unwind_table_address(const struct unwind_table *table, uint64_t offset);

/* Whether some of what has been asked of @table could not be read. */
bool unwind_table_is_damaged(const struct unwind_table *table);

/* The rules of all registers, or NULL. */
Dwarf_Frame *rule_in_full(struct rule *rule);

/* Whether the byte at @offset in the file could be the last of a call instruction. */
bool unwind_table_ends_call(struct unwind_table *table, uint64_t offset);

#endif /* UNWIND_TABLE_H */
