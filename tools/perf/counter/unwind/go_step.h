/* SPDX-License-Identifier: GPL-2.0 */
/* Steps out of the functions of Go's runtime that are not left by a plain return. */
#ifndef UNWIND_GO_STEP_H
#define UNWIND_GO_STEP_H

#include "unwind/walk.h"

/* For the kinds RULE_GO_*. Return: false if the caller cannot be found. */
bool go_step(struct walk *walk, struct cursor *cursor, const struct rule *rule);

/*
 * For when go_step() has found that the goroutine's stack is not in the copy.
 * Return: how many of its return addresses the kernel has found, with the first at *@callers.
 */
size_t go_callers_by_pointers(struct walk *walk, const struct cursor *cursor,
			      const uint64_t **callers);

#endif /* UNWIND_GO_STEP_H */
