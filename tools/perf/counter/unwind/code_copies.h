/* SPDX-License-Identifier: GPL-2.0 */
/* Pages of code that JIT compilers have made, for unwinding after their process has gone. */
#ifndef UNWIND_CODE_COPIES_H
#define UNWIND_CODE_COPIES_H

#include <linux/perf_counter.h>

#include "util/containers.h"

/* Zeroed, it has none. */
struct code_copies {
	struct hash pages;	/* by address and pid */
};

/* Keeps the page in a SPOOLED_CODE @record. Return: false if that is malformed. */
bool code_copies_add(struct code_copies *copies, const struct perf_counter_stack_event *record);

/* Return: how many of the @size bytes at @address are now in @code. */
size_t code_copies_read(const struct code_copies *copies, uint32_t pid, uint64_t address,
			void *code, size_t size);
void code_copies_free(struct code_copies *copies);

#endif /* UNWIND_CODE_COPIES_H */
