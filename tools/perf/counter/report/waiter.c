// SPDX-License-Identifier: GPL-2.0
#include "report/waiter.h"
#include "util/util.h"

/* The names are for what is inlined or linked statically, from C, C++, Rust and Go. */
static bool is_standard_library(const struct frame *frame)
{
	static const char *const objects[] = {
		"libc.so", "libc-2.", "libpthread", "ld-musl-", "libstdc++", "libc++", NULL,
	};
	static const char *const functions[] = {
		"__", "pthread_", "std::", "<std::", "core::", "runtime.", "runtime/", "syscall.",
		"internal/", NULL,
	};

	return starts_with_any(frame->object->name, objects) ||
	       starts_with_any(frame->plain, functions);
}

static bool takes_lock(const struct frame *frame)
{
	static const char *const parts[] = {
		"pthread_mutex_", "pthread_rwlock_", "lll_lock_wait", "_contended", "flock",
	};

	for (size_t i = 0; i < ARRAY_SIZE(parts); i++) {
		if (strstr(frame->plain, parts[i]))
			return true;
	}
	return false;
}

/* For a stack that has only the kernel's part, which is @depth deep. */
static size_t past_scheduler(const struct stack *stack, size_t depth)
{
	while (depth-- > 1) {
		if (strstr(stack_frame(stack, depth - 1)->plain, "schedule"))
			return depth;
	}
	return 0;
}

static bool has_code_at(const struct stack *stack, size_t depth)
{
	return depth < stack_depth(stack) &&
	       stack_frame(stack, depth)->object->kind != OBJECT_OTHER;
}

/* If the stack does not reach the program, the innermost function of user mode has to do. */
struct waiter find_waiter(const struct stack *stack, enum thread_state state)
{
	struct waiter waiter = {};
	size_t user = 0, own;

	while (has_code_at(stack, user) && stack_frame(stack, user)->object->kind == OBJECT_KERNEL)
		user++;
	for (own = user; has_code_at(stack, own) && is_standard_library(stack_frame(stack, own));)
		waiter.on_lock |= takes_lock(stack_frame(stack, own++));

	if (has_code_at(stack, own))
		waiter.depth = own;
	else
		waiter.depth = has_code_at(stack, user) ? user : past_scheduler(stack, user);
	/* It does not matter which interrupt took the CPU away. */
	if (waiter.depth > (state == STATE_RUNNABLE ? user : 0))
		waiter.call = stack_frame(stack, waiter.depth - 1);
	return waiter;
}
