/* SPDX-License-Identifier: GPL-2.0 */
/* Describes the running kernel in a recording, which is often read under another. */
#ifndef RECORD_KERNEL_H
#define RECORD_KERNEL_H

#include "perf_data/translate.h"
#include "symbols/symtab.h"

/* Zeroed, it knows no function. */
struct running_kernel {
	struct symtab functions;	/* ->user is set on those that the recording has */
	uint64_t named[1024];		/* a cache of addresses that need no more */
	uint64_t text, nr_granules;	/* of the kernel itself, without its modules */
	uint64_t *covered;		/* a bit for each granule that lies in such a function */
	struct strings sought;		/* names of functions */
	struct hash by_name;		/* the functions of those, or else this struct */
};

/* Writes its mapping and its modules'. Return: false if it hides its addresses. */
bool running_kernel_describe(struct running_kernel *kernel, struct translator *translator);

/* Writes the names that @sample is the first to need. */
void running_kernel_name(struct running_kernel *kernel, struct translator *translator,
			 const struct raw_sample *sample);

/* Return: where a function of this @name starts, or 0. */
uint64_t running_kernel_address(struct running_kernel *kernel, const char *name);

/* Return: how many of the @nr @addresses, a chain's at a switch, are the scheduler's own. */
size_t running_kernel_in_scheduler(const struct running_kernel *kernel, const uint64_t *addresses,
				   size_t nr);

#endif /* RECORD_KERNEL_H */
