// SPDX-License-Identifier: GPL-2.0
#include <linux/sched.h>
#include <linux/slab.h>
#include <linux/uaccess.h>

#include "sample/stack_image.h"

#define BLOCK		(16 * sizeof(long))
/* The most in one record, so that a small ring can take it. */
#define MAX_RUN		(PAGE_SIZE / 2)

static void *image_at(struct perf_counter_stack *image, unsigned long address)
{
	return image->bytes + image->capacity - (image->end - address);
}

/* Make @image able to hold the stack. What it knew of that stack is kept if it can be. */
static bool fit_image(struct perf_counter_stack **image, unsigned long start, unsigned long top)
{
	unsigned long end = round_up(top, BLOCK);
	struct perf_counter_stack *old = *image;

	if (!old || old->capacity < end - start) {
		size_t size = roundup_pow_of_two(struct_size(old, bytes, end - start));
		u64 reader = old ? old->reader : 0;

		kvfree(old);
		*image = kvmalloc(size, GFP_KERNEL_ACCOUNT | __GFP_NOWARN);
		if (!*image)
			return false;
		(*image)->reader = reader;
		(*image)->capacity = size - sizeof(*old);
	} else if (old->top == top) {
		return true;
	}
	(*image)->start = end;
	(*image)->end = end;
	(*image)->top = top;
	return true;
}

/* The first of the whole blocks from @address to @end that is not as in @image, or @end. */
static unsigned long skip_same(struct perf_counter_stack *image, unsigned long address,
			       unsigned long end)
{
	const unsigned long *known = image_at(image, address);
	unsigned long word, differs;
	int i;

	if (!user_read_access_begin((void __user *)address, end - address))
		return address;

	for (; address < end; address += BLOCK, known += BLOCK / sizeof(word)) {
		const unsigned long __user *block = (void __user *)address;

		differs = 0;
#pragma GCC unroll 16
		for (i = 0; i < BLOCK / sizeof(word); i++) {
			unsafe_get_user(word, block + i, out);
			differs |= word ^ known[i];
		}
		if (differs)
			break;
	}
out:
	user_read_access_end();
	return address;
}

/* Where the blocks from @address on stop being new to the reader, within one record. */
static unsigned long end_of_run(struct perf_counter_stack *image, unsigned long address)
{
	unsigned long limit = address + min(MAX_RUN, image->end - address);

	do {
		address += BLOCK;
	} while (address < limit &&
		 (address < image->start || skip_same(image, address, address + BLOCK) == address));
	return address;
}

/**
 * perf_counter_send_stack - bring the reader's image of a stack up to date
 * @image: ours, or NULL if the reader has none; may be replaced
 * @start: the stack pointer
 * @end: where the stack ends
 * @send: writes a record
 * @arg: for @send
 *
 * Whole blocks are sent, which never reach into another page.
 *
 * Return: how far from @start the reader's image is now right.
 */
unsigned long perf_counter_send_stack(struct perf_counter_stack **image, unsigned long start,
				      unsigned long end, perf_counter_send_fn send, void *arg)
{
	unsigned long first = round_down(start, BLOCK), last = round_up(end, BLOCK);
	unsigned long address = first, stop;
	struct perf_counter_stack *known;

	might_fault();
	if (start >= end || !fit_image(image, first, end)) {
		if (*image)
			(*image)->start = (*image)->end;
		return start;
	}

	known = *image;
	/* The reader may drop what is below the stack pointer, even within a block. */
	known->start = round_up(known->start, BLOCK);
	while (address < last) {
		cond_resched();
		if (address >= known->start) {
			stop = address + min(16 * PAGE_SIZE, last - address);
			address = skip_same(known, address, stop);
			if (address == stop)
				continue;
		}

		stop = end_of_run(known, address);
		if (copy_from_user(image_at(known, address), (void __user *)address,
				   stop - address) ||
		    !send(arg, address, image_at(known, address), stop - address)) {
			known->start = last;
			return clamp(address, start, end);
		}
		address = stop;
	}
	known->start = start;
	return end;
}
