/* SPDX-License-Identifier: GPL-2.0 */
/* Costs and reasons, as people read them, in any locale. */
#ifndef GATE_WORDS_H
#define GATE_WORDS_H

#include "gate/reasons.h"

struct words {
	char text[128];
};

/* As "200,000", "2.5", "1.250 ms" or "3.5 MiB" */
struct words words_of_amount(enum unit unit, double amount);
struct words words_of_cost(const struct costs *costs, enum cost cost);

/* The same with a sign */
struct words words_of_rise(enum unit unit, double rise);

/* As "20,000 more calls of write", for one of so many @calls */
struct words words_of_reason(const struct reason *reason, int64_t calls);

#endif /* GATE_WORDS_H */
