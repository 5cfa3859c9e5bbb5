// SPDX-License-Identifier: GPL-2.0
#include <sys/param.h>
#include <unistd.h>

#include "unwind/code_copies.h"
#include "unwind/process.h"
#include "unwind/walk.h"
#include "util/util.h"

#define WINDOW_SIZE	(8 << 10)

struct rule no_code_rule = { .kind = RULE_NO_CODE };
static struct rule no_file_rule = { .kind = RULE_MISSING };

struct rule *walk_read_rule(const struct walk *walk, uint64_t address)
{
	const struct mapping *mapping = space_find(walk->space, address);
	struct objects *objects = walk->unwinder->objects;
	struct object *object;
	struct rule *rule;

	if (!mapping)
		return &no_code_rule;
	object = mapping->object;
	if (!object->unwind) {
		int fd = object_intact_fd(objects, object);
		struct debug_search search;

		if (fd < 0)
			return &no_file_rule;
		search = object_debug_search(objects, object);
		object->unwind = unwind_table_open(fd, &search);
	}
	rule = unwind_table_rule(object->unwind, mapping_offset(mapping, address));
	if (unwind_table_is_damaged(object->unwind))
		object_complain(objects, object,
				"its unwind table is damaged, so callers are missing");
	return rule;
}

enum return_check walk_check_return(const struct walk *walk, uint64_t slot)
{
	const struct mapping *mapping;
	struct rule *rule;
	uint64_t address;

	if (!read_stack(walk->state, slot, &address))
		return NO_RETURN;
	mapping = space_find(walk->space, --address);
	if (!mapping)
		return NO_RETURN;
	rule = walk_rule(walk, address);
	if (!rule->table)
		return MAY_RETURN;
	if (rule->is_signal ||
	    unwind_table_ends_call(rule->table, mapping_offset(mapping, address)))
		return RETURNS;
	/* A handler returns to the very start of the table's entry, in the i386 vDSO of Linux 7. */
	return walk_rule(walk, address + 1)->is_signal ? RETURNS : NO_RETURN;
}

static size_t read_made_code(const struct walk *walk, uint64_t address, void *code, size_t size)
{
	const struct user_state *state = walk->state;

	if (state->code)
		return code_copies_read(state->code, state->pid, address, code, size);
	return state->pid ? read_process(state->pid, address, code, size) : 0;
}

size_t walk_read_code(const void *arg, uint64_t address, void *code, size_t size)
{
	const struct walk *walk = arg;
	const struct mapping *mapping = space_find(walk->space, address);
	ssize_t done;

	if (!mapping)
		return 0;
	if (mapping->object->kind == OBJECT_MEMORY)
		return read_made_code(walk, address, code, size);
	done = pread(object_fd(walk->unwinder->objects, mapping->object), code,
		     MIN(size, mapping->end - address), mapping_offset(mapping, address));
	return MAX(done, 0);
}

size_t walk_pointer_chain(const struct walk *walk, uint64_t bp, const uint64_t **callers)
{
	const struct user_state *state = walk->state;
	uint64_t link = state->regs[architecture(state->is_32bit).bp];

	for (size_t passed = 0; passed < state->pointer_chain_length; passed++) {
		if (link == bp) {
			*callers = state->pointer_chain + passed;
			return state->pointer_chain_length - passed;
		}
		if (!read_stack(state, link, &link))
			break;
	}
	return 0;
}

void walk_reach(struct walk *walk, uint64_t start, uint64_t size)
{
	struct unwinder *unwinder = walk->unwinder;
	struct user_state *state = walk->state;

	if (!state->is_paused || stack_holds(&state->stacks[0], start, size) ||
	    stack_holds(&state->stacks[1], start, size))
		return;
	unwinder->window = unwinder->window ?: xcalloc(1, WINDOW_SIZE);
	state->stacks[1] = (struct stack_copy){
		start, read_process(state->pid, start, unwinder->window, WINDOW_SIZE),
		unwinder->window,
	};
	walk->has_left_copy = true;
}
