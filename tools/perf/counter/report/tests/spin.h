/* SPDX-License-Identifier: GPL-2.0 */
#ifndef SPIN_H
#define SPIN_H

/* Runs @instructions instructions, an even number. A function would be a frame of its own. */
#define spin(instructions) do {					\
	unsigned long turns = (instructions) / 2;		\
								\
	asm volatile("1: dec %0; jnz 1b" : "+r"(turns));	\
} while (0)

void in_library(unsigned long instructions);

#endif /* SPIN_H */
