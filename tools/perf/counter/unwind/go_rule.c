// SPDX-License-Identifier: GPL-2.0
#include <sys/param.h>

#include "unwind/go_rule.h"
#include "unwind/state.h"
#include "util/util.h"

static enum rule_kind kind_of(const struct go_function *function)
{
	static const struct {
		const char *name;
		enum rule_kind kind;
	} special[] = {
		/* They put the goroutine aside, and run the scheduler from the top of its stack. */
		{ "runtime.mcall", RULE_ROOT },
		{ "runtime.morestack", RULE_ROOT },
		/* It leaves the scheduler for good, and has no caller once it has loaded sp. */
		{ "gogo", RULE_ROOT },
		/* Go's tracebacks end here, but the kernel's frame for the signal lies above. */
		{ "runtime.sigtramp", RULE_PLAIN },
		{ "runtime.sigreturn", RULE_GO_SIGNAL },
		{ "runtime.sigreturn__sigaction", RULE_GO_SIGNAL },
		{ "runtime.asyncPreempt", RULE_GO_INJECTED },
		{ "runtime.sigpanic", RULE_GO_INJECTED },
		{ "runtime.sigpanic0", RULE_GO_INJECTED },
	};

	for (size_t i = 0; i < ARRAY_SIZE(special); i++) {
		if (!strcmp(function->name, special[i].name))
			return special[i].kind;
	}
	if (function->is_top_frame)
		return RULE_ROOT;
	return function->writes_sp ? RULE_GO_SWITCH : RULE_PLAIN;
}

bool go_rule_read(struct go_table *table, uint64_t address, bool is_32bit, struct rule *rule)
{
	int32_t word_size = architecture(is_32bit).word_size, size;
	struct go_function function, next;

	if (!go_table_find(table, address, &function))
		return false;
	size = go_frame_size(table, &function, address, &rule->end);
	rule->kind = kind_of(&function);

	/* A handler returns to the start of a function, so the byte before is asked for. */
	if (go_table_find(table, function.end, &next) && kind_of(&next) == RULE_GO_SIGNAL) {
		rule->end = MIN(rule->end, function.end - 1);
		if (address == function.end - 1) {
			rule->kind = RULE_GO_SIGNAL;
			size = 0;
		}
	}
	if (size < 0 || size > INT32_MAX - word_size) {
		*rule = (struct rule){};
		return false;
	}
	rule->is_signal = rule->kind == RULE_GO_SIGNAL;
	rule->cfa_offset = size + word_size;
	/* On x86-64, a function that has a frame saves bp first. */
	rule->bp_offset = size && !is_32bit ? -2 * word_size : 0;
	rule->go_function = function.start;
	return true;
}
