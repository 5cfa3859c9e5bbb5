/* SPDX-License-Identifier: GPL-2.0 */
/* Copies into the recording the code of JIT compilers that its stacks will need to be unwound. */
#ifndef RECORD_CODE_COPIER_H
#define RECORD_CODE_COPIER_H

#include "perf_data/translate.h"
#include "symbols/space.h"

/* Zero it and set the first. */
struct code_copier {
	struct translator *translator;
	uint64_t round;		/* of the recorder; a page is read once in each */
	struct hash pages;	/* by address and pid */
	bool *zones;		/* those in which words of a stack are worth a look */
	struct seen_word *seen;	/* a cache of the words that have had one */
};

/* Call it for each mapping, once @space has that. */
void code_copier_map(struct code_copier *copier, const struct space *space, uint64_t start,
		     uint64_t size);

/* Call it before a USER_STACK or a USER_STATE is written, if its @space has made code. */
void code_copier_copy(struct code_copier *copier, const struct space *space,
		      const struct perf_counter_stack_event *record);

#endif /* RECORD_CODE_COPIER_H */
