/* SPDX-License-Identifier: GPL-2.0 */
/* The part of a call chain that the kernel has left to us, with markers as in format.h. */
#ifndef PERF_DATA_USER_CHAIN_H
#define PERF_DATA_USER_CHAIN_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

struct user_chain {
	const uint64_t *addresses;
	size_t nr;
	bool is_pending;	/* it is left for later: see SAMPLE_CHAIN_PENDING */
	bool is_cut;		/* it stops short of its root, or may lack a frame */
	bool lacks_goroutine;	/* and that is because Go has changed stacks */
	bool outruns_copy;	/* or because a frame ends past the copy of the stack */
};

#endif /* PERF_DATA_USER_CHAIN_H */
