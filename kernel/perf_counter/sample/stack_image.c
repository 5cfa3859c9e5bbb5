// SPDX-License-Identifier: GPL-2.0
#include <linux/perf_counter_pmu.h>
#include <linux/sched.h>
#include <linux/slab.h>
#include <linux/uaccess.h>

#include "sample/stack_image.h"

#define BLOCK		PERF_COUNTER_STACK_BLOCK
#define MAX_STRIDE	(4 * BLOCK)
/* The most in one record, which is written with interrupts off */
#define MAX_RUN		(4 * PAGE_SIZE)
/* The most that is compared or sent without a rest */
#define MAX_SKIP	(16 * PAGE_SIZE)

/* Make @image able to hold the stack. What it knew of that stack is kept if it can be. */
bool perf_counter_fit_image(struct perf_counter_stack **image, unsigned long start,
			    unsigned long top)
{
	unsigned long end = round_up(top, BLOCK);
	struct perf_counter_stack *old = *image;

	if (!old || old->capacity < end - start) {
		size_t size = roundup_pow_of_two(struct_size(old, bytes, end - start));

		kvfree(old);
		*image = kvmalloc(size, GFP_KERNEL_ACCOUNT | __GFP_NOWARN);
		if (!*image)
			return false;
		memset(*image, 0, sizeof(*old));
		(*image)->capacity = size - sizeof(*old);
	} else if (old->top == top) {
		return true;
	}
	(*image)->start = end;
	(*image)->end = end;
	(*image)->top = top;
	return true;
}

/* The first block in the @size bytes at @address that is not as in @image, or their end. */
static unsigned long skip_same(struct perf_counter_stack *image, unsigned long address,
			       unsigned long size)
{
	return address + arch_perf_counter_same_start((void __user *)address,
						      image_at(image, address), size);
}

/*
 * Where the blocks from @start on stop being new to the reader, or @limit. The longer
 * a run, the fewer are looked at: to send a block costs little more than to compare it.
 */
static unsigned long end_of_run(struct perf_counter_stack *image, unsigned long start,
				unsigned long limit)
{
	unsigned long address = max(start, image->start);

	while (address < limit && skip_same(image, address, BLOCK) == address)
		address += clamp(address - start, BLOCK, MAX_STRIDE);
	return min(address, limit);
}

/* Returns how many bytes of the run have been sent. */
static unsigned long send_run(struct perf_counter_stack *image, unsigned long address,
			      unsigned long size, const struct perf_counter_stack_reader *reader)
{
	void *copy = image_at(image, address);

	size = round_down(size - copy_from_user(copy, (void __user *)address, size), BLOCK);
	return size && reader->send(reader->arg, address, copy, size) ? size : 0;
}

/**
 * perf_counter_send_stack - bring the reader's image of a stack up to date
 * @image: ours, or NULL if the reader has none; may be replaced
 * @start: the stack pointer
 * @end: where the stack ends
 * @reader: takes the records
 *
 * Whole blocks are sent, which never reach into another page.
 *
 * Return: how far from @start the reader's image is now right.
 */
unsigned long perf_counter_send_stack(struct perf_counter_stack **image, unsigned long start,
				      unsigned long end,
				      const struct perf_counter_stack_reader *reader)
{
	unsigned long address = round_down(start, BLOCK), last = round_up(end, BLOCK);
	unsigned long most = min(reader->ring_size / 2, MAX_RUN), rested = address, stop;
	struct perf_counter_stack *known;

	might_fault();
	if (start >= end || !perf_counter_fit_image(image, address, end)) {
		perf_counter_empty_image(*image);
		return start;
	}

	known = *image;
	/* The reader may drop what is below the stack pointer, even within a block. */
	known->start = round_up(known->start, BLOCK);
	while (address < last) {
		if (address - rested >= MAX_SKIP) {
			reader->rest(reader->arg);
			rested = address;
		}
		stop = end_of_run(known, address, address + min(most, last - address));
		if (stop == address) {
			address += BLOCK;
			address = skip_same(known, address, min(MAX_SKIP, last - address));
			continue;
		}
		address += send_run(known, address, stop - address, reader);
		if (address != stop) {
			known->start = last;
			return clamp(address, start, end);
		}
	}
	known->start = start;
	return end;
}
