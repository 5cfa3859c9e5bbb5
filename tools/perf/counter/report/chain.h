/* SPDX-License-Identifier: GPL-2.0 */
/* Goes through a sample's addresses, innermost first. */
#ifndef REPORT_CHAIN_H
#define REPORT_CHAIN_H

#include <linux/perf_event.h>
#include <stdbool.h>
#include <stdint.h>

/* Set the first four, and zero the rest. */
struct chain_walk {
	uint64_t ip;
	uint64_t context;	/* PERF_CONTEXT_*: at first that of @ip, then of @address */
	const uint64_t *chain;
	uint64_t left;

	uint64_t address;	/* of the instruction that was running, or that made the call */
	uint64_t taken;
	bool is_return;		/* the next in the chain is where a call returns to */
};

/* Return: false at the end. */
static inline bool chain_next(struct chain_walk *walk)
{
	if (!walk->taken++) {
		walk->address = walk->ip;
		return true;
	}
	while (walk->left) {
		uint64_t entry = *walk->chain++;
		bool was_return = walk->is_return;

		walk->left--;
		walk->is_return = entry < PERF_CONTEXT_MAX;
		if (!walk->is_return) {
			walk->context = entry;
			continue;
		}
		/* A chain starts with the sample's own address. */
		if (walk->taken == 2 && !was_return && entry == walk->ip)
			continue;
		/* A call can be the last instruction of its function. */
		walk->address = entry - was_return;
		return true;
	}
	return false;
}

#endif /* REPORT_CHAIN_H */
