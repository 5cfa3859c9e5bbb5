/* SPDX-License-Identifier: GPL-2.0 */
/* Steps out of the functions of Go's runtime that are not left by a plain return. */
#ifndef UNWIND_GO_STEP_H
#define UNWIND_GO_STEP_H

#include "unwind/walk.h"

/* For the kinds RULE_GO_*. Return: false if the caller cannot be found. */
bool go_step(struct walk *walk, struct cursor *cursor, const struct rule *rule);

/* Whether @address follows a call of the function that @cursor is in. */
bool go_returns_to(const struct walk *walk, const struct cursor *cursor, uint64_t address);

#endif /* UNWIND_GO_STEP_H */
