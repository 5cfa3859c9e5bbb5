/* SPDX-License-Identifier: GPL-2.0 */
/* Rules for code that no table tells of: a JIT compiler's, or some that was written by hand. */
#ifndef UNWIND_GUESS_H
#define UNWIND_GUESS_H

#include "unwind/walk.h"

/*
 * For a frame whose rule is @missing: RULE_MISSING or RULE_NEAR_ENTRY. Return: a better one
 * or, if there is none, that one. Sets walk->is_unsure if it may skip a frame or invent one.
 */
struct rule *guess_rule(struct walk *walk, const struct cursor *cursor, struct rule *missing);

/* Return: the plain @rule of a sampled instruction, unless the stack shows it to be wrong. */
struct rule *check_leaf(struct walk *walk, const struct cursor *cursor, struct rule *rule);

/* Sets cursor->bp, which @rule needs, if the function's code shows where it points. */
void guess_bp(struct walk *walk, struct cursor *cursor, const struct rule *rule);

void guesser_free(struct guesser *guesser);

#endif /* UNWIND_GUESS_H */
