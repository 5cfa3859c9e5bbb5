// SPDX-License-Identifier: GPL-2.0
#include <linux/perf_counter_pmu.h>
#include <linux/sched.h>
#include <linux/slab.h>
#include <linux/uaccess.h>

#include "sample/stack_image.h"

#define BLOCK		PERF_COUNTER_STACK_BLOCK
/* To send so much that has not changed costs less than another record. */
#define MAX_GAP		256
/* The most in one record, which is written with interrupts off */
#define MAX_RUN		(4 * PAGE_SIZE)
/* The most that is compared or sent without a rest */
#define MAX_WORK	(16 * PAGE_SIZE)

struct update {
	struct perf_counter_stack *image;
	const struct perf_counter_stack_reader *reader;
	unsigned long from, to;		/* the run of blocks that is to be sent next */
	unsigned long work;		/* bytes since the last rest */
};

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

static void add_work(struct update *update, unsigned long size)
{
	update->work += size;
	if (unlikely(update->work >= MAX_WORK)) {
		update->reader->rest(update->reader->arg);
		update->work = 0;
	}
}

/* Returns false, with @update->from where it has stopped, if not all could be sent. */
static bool send_run(struct update *update)
{
	const struct perf_counter_stack_reader *reader = update->reader;
	unsigned long most = min(reader->ring_size / 2, MAX_RUN);

	while (update->from < update->to) {
		unsigned long size = min(update->to - update->from, most);
		void *copy = image_at(update->image, update->from);
		unsigned long missing = copy_from_user(copy, (void __user *)update->from, size);

		size = round_down(size - missing, BLOCK);
		if (!size || !reader->send(reader->arg, update->from, copy, size))
			return false;
		update->from += size;
		add_work(update, size);
	}
	return true;
}

/* Add what has changed in @size bytes at @address, and send the runs that end before that. */
static bool add_changes(struct update *update, unsigned long address, unsigned long size)
{
	unsigned long changed;

	changed = arch_perf_counter_changed_blocks((void __user *)address,
						   image_at(update->image, address), size);
	while (changed) {
		unsigned long start = address + __ffs(changed) * BLOCK;
		unsigned long filled = changed | (changed - 1);

		if (update->from == update->to || start - update->to > MAX_GAP) {
			if (!send_run(update))
				return false;
			update->from = start;
		}
		update->to = address + (~filled ? ffz(filled) : BITS_PER_LONG) * BLOCK;
		changed &= filled + 1;
	}
	add_work(update, size);
	return true;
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
	struct update update = { .reader = reader, .from = round_down(start, BLOCK) };
	unsigned long address, size, last = round_up(end, BLOCK);

	might_fault();
	if (start >= end || !perf_counter_fit_image(image, update.from, end)) {
		perf_counter_empty_image(*image);
		return start;
	}

	/* The reader may drop what is below the stack pointer, even within a block. */
	update.image = *image;
	update.to = max(update.from, round_up(update.image->start, BLOCK));
	for (address = update.to; address < last; address += size) {
		size = min(last - address, BITS_PER_LONG * BLOCK);
		if (!add_changes(&update, address, size))
			break;
	}
	if (address < last || !send_run(&update)) {
		update.image->start = last;
		return clamp(update.from, start, end);
	}
	update.image->start = start;
	return end;
}
