/* SPDX-License-Identifier: GPL-2.0 */
/* From a frame to its caller's, by a rule. */
#ifndef UNWIND_STEP_H
#define UNWIND_STEP_H

#include "unwind/state.h"
#include "unwind/table.h"

/* The registers of one frame. */
struct cursor {
	uint64_t ip, sp, bp;
	bool is_exact;			/* @ip is an instruction, and not a return address */
	uint32_t known;			/* a bit for each of @regs that is right */
	uint64_t regs[NR_USER_REGS];
};

static inline uint64_t rule_cfa(const struct rule *rule, const struct cursor *cursor)
{
	return (rule->cfa_from_bp ? cursor->bp : cursor->sp) + rule->cfa_offset;
}

/*
 * Each returns false if the caller cannot be found. A plain step follows only the
 * three registers that nearly every frame is found by, and forgets the others.
 */
bool step_in_full(struct cursor *cursor, struct rule *rule, const struct user_state *state);

static inline bool step_plain(struct cursor *cursor, const struct rule *rule,
			      const struct user_state *state)
{
	uint64_t cfa = rule_cfa(rule, cursor);

	if (cfa <= cursor->sp ||
	    !read_stack(state, cfa - architecture(state->is_32bit).word_size, &cursor->ip))
		return false;
	/* In an epilogue the table still names the place that bp was popped from. */
	if (rule->bp_offset)
		read_stack(state, cfa + rule->bp_offset, &cursor->bp);
	cursor->sp = cfa;
	cursor->is_exact = false;
	cursor->known = 0;
	return true;
}

#endif /* UNWIND_STEP_H */
