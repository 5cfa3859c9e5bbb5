// SPDX-License-Identifier: GPL-2.0
#include "report/chain.h"
#include "report/stack.h"
#include "unwind/sampled.h"
#include "unwind/unwind.h"
#include "util/util.h"

/* Bounds the recursion in all that walks a tree. A record has room for 8,190 addresses. */
#define MAX_DEPTH		24000
#define DEFAULT_MAX_FRAMES	127

/* What was learnt of a chain on the way. */
struct progress {
	const struct frame *outermost;	/* in user mode */
	size_t user_depth;
	bool saw_outermost;
	bool astray;
};

static void add_site(struct stack *stack, const struct frame_site *site)
{
	const struct frame_site **slot = buffer_grow(&stack->sites, sizeof(site));

	*slot = stack->with_lines ? site : &site->frame->anywhere;
}

/* Adds a frame that is no function. */
static void add_mark(struct stack *stack, const char *name)
{
	add_site(stack, &objects_get_named(&stack->machine->objects, name,
					   OBJECT_OTHER)->rest.anywhere);
}

static uint64_t context_of(const struct sample *sample)
{
	switch (sample->misc & PERF_RECORD_MISC_CPUMODE_MASK) {
	case PERF_RECORD_MISC_KERNEL:
		return PERF_CONTEXT_KERNEL;
	case PERF_RECORD_MISC_HYPERVISOR:
	case PERF_RECORD_MISC_GUEST_KERNEL:
	case PERF_RECORD_MISC_GUEST_USER:
		return PERF_CONTEXT_GUEST;
	default:
		return PERF_CONTEXT_USER;
	}
}

static void add_place(struct stack *stack, const struct place *place)
{
	size_t innermost = stack->with_inlined ? place->depth - 1 : 0;

	if (!stack->sites.size)
		stack->sampled = place->sites[0]->frame;
	add_site(stack, place->sites[innermost]);
	while (stack->with_callers && innermost--)
		add_site(stack, place->sites[innermost]);
}

/* Frame pointers lead astray in code that has none, so unless @trusted a hole is the end. */
static void add_chain(struct stack *stack, const struct sample *sample, struct chain_walk *walk,
		      bool trusted, struct progress *progress)
{
	struct machine *machine = stack->machine;
	const struct space *space = machine_space(machine, sample->pid);

	while (stack_depth(stack) < MAX_DEPTH && chain_next(walk)) {
		const struct place *place = NULL;

		if (walk->context == PERF_CONTEXT_KERNEL)
			place = machine_kernel_place(machine, walk->address);
		else if (walk->context == PERF_CONTEXT_USER)
			place = machine_place(machine, space, sample->pid, walk->address);
		if (!place) {
			progress->astray = !trusted && stack_depth(stack);
			if (progress->astray)
				return;
			add_mark(stack,
				 walk->context == PERF_CONTEXT_GUEST ? "[guest]" : "[unknown]");
		} else {
			add_place(stack, place);
		}
		if (walk->context == PERF_CONTEXT_USER) {
			progress->outermost = place ? place->sites[0]->frame : NULL;
			progress->saw_outermost |= place && progress->outermost->is_outermost;
			progress->user_depth++;
		}
	}
}

/* The kernel stops at so many frames, and does not say so. */
static bool is_at_limit(const struct sample *sample)
{
	size_t limit = sample->event->attr.sample_max_stack ?: DEFAULT_MAX_FRAMES, nr = 0;

	for (size_t i = 0; sample->chain_len >= limit && i < sample->chain_len; i++)
		nr += sample->chain[i] < PERF_CONTEXT_MAX;
	return nr == limit;
}

/* Frame pointers end in the same way at a thread's start and in code that has none. */
static bool looks_whole(const struct progress *progress)
{
	const struct frame *outermost = progress->outermost;

	if (progress->saw_outermost || !progress->user_depth)
		return progress->user_depth || !progress->astray;
	/* Without its debug file, the C library does not name the function that calls main(). */
	return progress->user_depth > 1 && outermost && !outermost->function.name &&
	       !strncmp(outermost->object->name, "libc.so", strlen("libc.so"));
}

/* Fills stack->chain from perf's copy of the stack. Return: whether it reaches the root. */
static bool unwind_copy(struct stack *stack, const struct sample *sample)
{
	struct user_state state = {};
	struct user_chain user;
	size_t in_kernel = 0;

	while (in_kernel < sample->chain_len && sample->chain[in_kernel] != PERF_CONTEXT_USER)
		in_kernel++;
	stack->chain.size = 0;
	buffer_add(&stack->chain, sample->chain, in_kernel * sizeof(*sample->chain));
	if (stack->is_foreign || !take_sampled_state(&state, sample))
		return false;

	if (!stack->unwinder)
		stack->unwinder = unwinder_new(&stack->machine->objects);
	user = unwind(stack->unwinder, machine_space(stack->machine, sample->pid), &state, NULL);
	buffer_add(&stack->chain, user.addresses, user.nr * sizeof(*user.addresses));
	return !user.is_cut;
}

void stack_resolve(struct stack *stack, const struct sample *sample)
{
	bool trusted = sample->event->flags & EVENT_UNWOUND, cut = sample->misc & SAMPLE_CHAIN_CUT;
	struct chain_walk walk = { .ip = sample->ip, .context = context_of(sample) };
	struct progress progress = {};

	stack->sites.size = 0;
	stack->sampled = NULL;
	stack->incomplete = false;
	machine_set_time(stack->machine, sample->pid, sample->time);
	if (!stack->with_callers || !has_chains(sample->event)) {
		add_chain(stack, sample, &walk, true, &progress);
		return;
	}

	walk.chain = sample->chain;
	walk.left = sample->chain_len;
	if (sample->regs_abi) {
		cut = !unwind_copy(stack, sample);
		walk.chain = (void *)stack->chain.data;
		walk.left = buffer_count(&stack->chain, uint64_t);
	}
	add_chain(stack, sample, &walk, trusted, &progress);

	cut |= stack_depth(stack) >= MAX_DEPTH ||
	       (!trusted && is_at_limit(sample) && !progress.saw_outermost);
	if (cut)
		add_mark(stack, "[incomplete]");
	stack->incomplete = cut || (!trusted && !looks_whole(&progress));
}

void stack_free(struct stack *stack)
{
	if (stack->unwinder)
		unwinder_free(stack->unwinder);
	buffer_free(&stack->sites);
	buffer_free(&stack->chain);
}
