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

/* Each returns a descriptor, or -1. */
int vdso_of_this_kernel(void);
int vdso_of_process(uint32_t pid, uint64_t start, uint64_t end);

#endif /* SYMBOLS_VDSO_H */
