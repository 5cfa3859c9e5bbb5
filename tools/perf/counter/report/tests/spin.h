/* SPDX-License-Identifier: GPL-2.0 */
#ifndef SPIN_H
#define SPIN_H

/* Runs @instructions instructions, an even number, in the function that calls it. */
static inline __attribute__((__always_inline__)) void spin(unsigned long instructions)
{
	unsigned long turns = instructions / 2;

	asm volatile("1: dec %0; jnz 1b" : "+r"(turns));
}

void in_library(unsigned long instructions);

#endif /* SPIN_H */
