/* SPDX-License-Identifier: GPL-2.0 */
/*
 * Sending a stack to the reader. Successive samples share most of theirs, so we
 * keep an image of what the reader has, and send only the blocks that differ.
 */
#ifndef _PERF_COUNTER_SAMPLE_STACK_IMAGE_H
#define _PERF_COUNTER_SAMPLE_STACK_IMAGE_H

#include <linux/perf_counter_pmu.h>

#include "core/counter.h"

struct perf_counter_stack_reader {
	/* Writes a record. Returns false if the ring had no room. */
	bool (*send)(void *arg, unsigned long address, const void *data, unsigned int size);
	/* Is called between the steps of a long capture. May sleep. */
	void (*rest)(void *arg);
	void *arg;
	unsigned long ring_size;
};

struct perf_counter_stack_owner {
	pid_t pid;
	u64 born, program, migrations;
};

/* The addresses from @start up to @end lie at the end of @bytes. kvfree() frees it. */
struct perf_counter_stack {
	/* Set by the caller */
	u64 reader;			/* whose image this is */
	struct perf_counter_stack_owner owner;	/* and of which thread, if no context tells */
	struct perf_counter_range home;	/* for perf_counter_own_stack_end() */

	unsigned long start, end;
	unsigned long top;		/* @end, as the reader was told it */
	unsigned long capacity;
	u8 bytes[] __counted_by(capacity) __aligned(16);
};

static inline void *image_at(struct perf_counter_stack *image, unsigned long address)
{
	return image->bytes + image->capacity - (image->end - address);
}

/* The reader can no longer be taken to have any of @image, which may be NULL. */
static inline void perf_counter_empty_image(struct perf_counter_stack *image)
{
	if (image)
		image->start = image->end;
}

bool perf_counter_fit_image(struct perf_counter_stack **image, unsigned long start,
			    unsigned long top);
unsigned long perf_counter_send_stack(struct perf_counter_stack **image, unsigned long start,
				      unsigned long end,
				      const struct perf_counter_stack_reader *reader);

#endif /* _PERF_COUNTER_SAMPLE_STACK_IMAGE_H */
