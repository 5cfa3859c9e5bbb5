/* SPDX-License-Identifier: GPL-2.0 */
/*
 * Finds where a program waits. Every wait ends in the scheduler, and most go through the
 * same few functions of the C library, so the innermost frames do not tell them apart.
 */
#ifndef REPORT_WAITER_H
#define REPORT_WAITER_H

#include "report/stack.h"

struct waiter {
	size_t depth;			/* of the program's function, from the innermost site */
	const struct frame *call;	/* what that has called, or NULL */
	bool on_lock;
};

struct waiter find_waiter(const struct stack *stack, enum thread_state state);

#endif /* REPORT_WAITER_H */
