/* SPDX-License-Identifier: GPL-2.0 */
/* A Go program's functions, with their frames, lines and inlined calls. Any byte may be wrong. */
#ifndef SYMBOLS_GO_TABLE_H
#define SYMBOLS_GO_TABLE_H

#include "symbols/function.h"
#include "symbols/go_module.h"
#include "util/containers.h"

#define GO_TABLE_DAMAGE	"its table of Go functions is damaged, or in a layout that is not known"

/* Zeroed, it is empty. */
struct go_table {
	struct Elf *elf;
	struct go_module module;
	struct bytes data;	/* of the functions, once @has_sought_data */
	bool has_sought_data;
	bool is_damaged;	/* some of what has been asked could not be read */
};

struct go_function {
	uint64_t index;		/* below module.nr_functions */
	uint64_t start, end;
	const char *name;
	bool is_top_frame;	/* Go's own tracebacks end here */
	bool writes_sp;		/* in ways that its frame size does not follow */
	uint64_t record;	/* where it is in GO_FUNCTIONS */
};

/* Leaves @table empty if @elf, which must last, is no Go program. */
void go_table_init(struct go_table *table, struct Elf *elf);
bool go_table_find(struct go_table *table, uint64_t address, struct go_function *function);

/*
 * Return: how many bytes lie between the stack pointer and the return address, from
 * @address until *@end; or less than 0 if that is not known.
 */
int32_t go_frame_size(struct go_table *table, const struct go_function *function, uint64_t address,
		      uint64_t *end);

/* As debug_info_describe(). */
void go_describe(struct go_table *table, const struct go_function *function, uint64_t address,
		 struct buffer *scopes);

#endif /* SYMBOLS_GO_TABLE_H */
