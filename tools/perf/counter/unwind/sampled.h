/* SPDX-License-Identifier: GPL-2.0 */
/* The registers and the copy of the stack that a sample of perf_events carries. */
#ifndef UNWIND_SAMPLED_H
#define UNWIND_SAMPLED_H

#include "perf_data/events.h"
#include "unwind/state.h"

/* For sample_regs_user: ax to ip, and r8 to r15. */
#define UNWINDING_REGS		0xff01ffULL
/* sp and ip. */
#define LEAST_UNWINDING_REGS	0x180ULL

/* Fills in what @state has of them. Return: false if unwinding cannot start from that. */
bool take_sampled_state(struct user_state *state, const struct sample *sample);

#endif /* UNWIND_SAMPLED_H */
