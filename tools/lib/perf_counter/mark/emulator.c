// SPDX-License-Identifier: (LGPL-2.1 OR BSD-2-Clause)
#include <errno.h>
#include <stddef.h>
#include <internal/mark_protocol.h>

#include "mark/emulator.h"

/* Return 0 or an errno. */
static int ask_emulator(const char *name, int ends)
{
	unsigned int error = MARK_CPUID_LEAF, request = MARK_CPUID_BEGIN + ends, signature = 0;

#if defined(__x86_64__) || defined(__i386__)
	asm volatile("cpuid" : "+a" (error), "+c" (request), "=d" (signature) : "D" (name)
		     : "ebx", "memory");
#else
	(void)name;
	(void)request;
#endif
	return signature == MARK_CPUID_SIGNATURE ? (int)error : ENODEV;
}

/* Only an emulator that counts regions tries to read the name. */
bool libpc_emulator_counts(void)
{
	return ask_emulator(NULL, 0) == EFAULT;
}

void libpc_emulator_mark(const char *name, int ends)
{
	name = name ?: "";
	while (ask_emulator(name, ends) == EFAULT)
		for (const volatile char *byte = name; *byte; byte++)
			;
}
