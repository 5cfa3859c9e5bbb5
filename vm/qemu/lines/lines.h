/* SPDX-License-Identifier: GPL-2.0 */
/*
 * A meter of the cache lines that a stretch of the guest's code touches, in either mode.
 * While it is on, translated code calls it at each new line of code and before each
 * access. One thread runs all CPUs.
 */
#ifndef I386_LINES_H
#define I386_LINES_H

#include "cpu.h"
#include "guest.h"

#define LINES_BYTES	64

/* What an instruction tells the meter, besides its accesses */
#define LINES_IS_LOCKED		BIT(0)
#define LINES_IS_CLOCK		BIT(1)

/* meter.c */
extern bool lines_are_metered;
void lines_request(CPUX86State *env, uint32_t request);
void lines_touch(CPUX86State *env, uint64_t address, const void *host, size_t bytes,
		 bool is_store);

/* translate.c */
void lines_gen_insn(bool is_first, uint64_t start, uint64_t end, unsigned int traits);
void lines_gen_accesses(void);

#endif
