/* SPDX-License-Identifier: GPL-2.0 */
/* Finds the shape of a frame that no table tells of, by following its code until it returns. */
#ifndef UNWIND_FOLLOW_H
#define UNWIND_FOLLOW_H

#include <stddef.h>

#include "unwind/table.h"

struct code_reader {
	/* Return: how many of the @size bytes at @address are now in @code. */
	size_t (*read)(const void *arg, uint64_t address, void *code, size_t size);
	const void *arg;
	bool is_32bit;
};

enum finding {
	FOUND_NOTHING,
	FOUND_JUMP,	/* to an unknown place, so the rule holds only if that is a tail call */
	FOUND_FRAME,	/* the end of one, so it holds if that has a frame pointer */
	FOUND_RETURN,
};

/* Makes @rule a plain one for the instruction at @ip, unless nothing is found. */
enum finding follow_code(const struct code_reader *reader, uint64_t ip, struct rule *rule);

#endif /* UNWIND_FOLLOW_H */
