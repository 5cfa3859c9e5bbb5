// SPDX-License-Identifier: GPL-2.0
/* The C functions of cgo.go. Neither has a frame pointer, and the first uses that register. */
#include "_cgo_export.h"

/* 100,000 instructions. */
void c_spin(void)
{
	__asm__ volatile("mov $50000, %%ebp; 1: dec %%ebp; jnz 1b" : : : "rbp");
}

void c_call_back(void)
{
	calledBack();
	/* This keeps the call from becoming a jump. */
	__asm__ volatile("" : : : "memory");
}
