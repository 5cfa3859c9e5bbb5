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
	const struct frame *sampled;	/* the real function at its address, or NULL */
	bool incomplete;	/* they stop short of its thread's first function */

	struct unwinder *unwinder;
	struct buffer chain;
};

void stack_resolve(struct stack *stack, const struct sample *sample);
void stack_free(struct stack *stack);

static inline size_t stack_depth(const struct stack *stack)
{
	return buffer_count(&stack->sites, struct frame_site *);
}

static inline const struct frame_site *stack_site(const struct stack *stack, size_t depth)
{
	return ((const struct frame_site **)stack->sites.data)[depth];
}

static inline const struct frame *stack_frame(const struct stack *stack, size_t depth)
{
	return stack_site(stack, depth)->frame;
}

#endif /* REPORT_STACK_H */
