/* SPDX-License-Identifier: GPL-2.0 */
/* Turns a sample's addresses into functions. */
#ifndef REPORT_STACK_H
#define REPORT_STACK_H

#include "perf_data/events.h"
#include "symbols/machine.h"

/* Set the first five, and zero the rest. */
struct stack {
	struct machine *machine;
	bool with_callers;
	bool with_lines;	/* else a site is anywhere in its function */
	bool with_inlined;	/* both need machine->objects.in_detail */
	bool is_foreign;	/* its registers are not those of x86 */

	struct buffer sites;	/* of the last sample, innermost first */
	bool incomplete;	/* they stop short of its thread's first function */

	struct unwinder *unwinder;
	struct buffer chain;
};

void stack_resolve(struct stack *stack, const struct sample *sample);
void stack_free(struct stack *stack);

#endif /* REPORT_STACK_H */
