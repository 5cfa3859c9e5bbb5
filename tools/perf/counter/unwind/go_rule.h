/* SPDX-License-Identifier: GPL-2.0 */
/* The rules of Go's functions, from the table that its own tracebacks go by. */
#ifndef UNWIND_GO_RULE_H
#define UNWIND_GO_RULE_H

#include "symbols/go_table.h"
#include "unwind/table.h"

/* Fills in the zeroed @rule. Return: false if the table has nothing on @address. */
bool go_rule_read(struct go_table *table, uint64_t address, bool is_32bit, struct rule *rule);

#endif /* UNWIND_GO_RULE_H */
