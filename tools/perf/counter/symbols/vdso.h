/* SPDX-License-Identifier: GPL-2.0 */
/* The library that the kernel maps into each process, as a file. */
#ifndef SYMBOLS_VDSO_H
#define SYMBOLS_VDSO_H

#include <stdint.h>

/* Only 32-bit programs have theirs below 4 GB. */
static inline unsigned int vdso_bits(uint64_t start)
{
	return start >> 32 ? 64 : 32;
}

/* Return: a descriptor of the one for programs of so many @bits, or -1. */
int vdso_of_this_kernel(unsigned int bits);

#endif /* SYMBOLS_VDSO_H */
