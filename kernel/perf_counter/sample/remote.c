// SPDX-License-Identifier: GPL-2.0
#include <linux/highmem.h>
#include <linux/mm.h>
#include <linux/sched/task_stack.h>
#include <linux/slab.h>
#include <linux/userfaultfd_k.h>

#include "buffer/ring.h"
#include "sample/record.h"
#include "sample/remote.h"
#include "sample/stack.h"
#include "sample/stack_cache.h"
#include "sample/stack_range.h"

/* Take the thread's registers. Returns false if there is no memory to be read with them. */
bool perf_counter_remote_begin(struct perf_counter_remote *remote,
			       struct perf_counter_instance *inst)
{
	struct task_struct *task = inst->ctx->task;
	struct pt_regs *regs = sample_user_regs(task);
	const struct perf_counter *counter = inst->counter;

	remote->inst = inst;
	remote->user = (struct perf_counter_remote_user){ .frames = remote->frames };
	if (!sample_user_ip(regs))
		return false;

	remote->regs = *regs;
	remote->frames[remote->user.nr_frames++] = instruction_pointer(regs);
	perf_counter_begin_state(&remote->state, counter, task, regs);

	/* Our records must not come between those of a capture of its own. */
	remote->may_send_stack = counter->event.stack_size && !perf_counter_is_capturing(task);

	/* In an exec, the memory may already be that of the next program. */
	return !task->in_execve && perf_counter_has_ring(output_of(counter));
}

/* Does the reader lack the inner part of the thread's stack, or all of it? */
bool perf_counter_remote_has_news(const struct perf_counter_remote *remote)
{
	const struct perf_counter_ring *ring = &output_of(remote->inst->counter)->ring;
	const struct perf_counter_stack *image = remote->inst->ctx->stack;
	unsigned long sp = user_stack_pointer((struct pt_regs *)&remote->regs);

	return remote->may_send_stack && !ring->overwrite &&
	       !(image && image->reader == ring->serial && sp >= image->start && sp < image->end);
}

/* Choose the range of the stack. Returns the bytes that its records will take. */
size_t perf_counter_remote_plan(struct perf_counter_remote *remote, struct mm_struct *mm)
{
	const struct perf_counter *counter = remote->inst->counter;
	unsigned long most = min(counter->event.stack_size, output_of(counter)->ring.size / 2);
	unsigned long sp = user_stack_pointer(&remote->regs), size;

	if (!remote->may_send_stack)
		return 0;

	size = perf_counter_stack_end(remote->inst->ctx->task, mm, sp, &most) - sp;
	if (size > most) {
		size = most;
		remote->state.header.flags |= PERF_COUNTER_FLAG_CUT;
	}
	remote->state.stacks[0].start = sp;
	remote->state.stacks[0].end = sp + size;
	return size + 2 * PERF_COUNTER_STACK_BLOCK + sizeof(remote->state) +
	       (size / PAGE_SIZE + 2) * sizeof(struct perf_counter_stack_event);
}

/* Returns NULL if it cannot be had. A frame may well have a buffer that was never touched. */
static struct page *get_page_at(struct mm_struct *mm, unsigned long address)
{
	struct vm_area_struct *vma = vma_lookup(mm, address);
	struct page *page;
	unsigned int flags;

	if (!vma)
		return NULL;
	flags = vma_is_anonymous(vma) && !userfaultfd_armed(vma) ? 0 : FOLL_NOFAULT;
	return get_user_pages_remote(mm, address & PAGE_MASK, 1, flags, &page, NULL) == 1 ?
	       page : NULL;
}

/* Whole blocks are sent, as in a thread's own capture. Returns how far it has got. */
static unsigned long send_blocks(struct perf_counter_remote *remote, struct mm_struct *mm,
				 unsigned long address, perf_counter_send_fn send)
{
	struct perf_counter_stack *image = remote->image;
	struct page *page;

	while (address < image->end && (page = get_page_at(mm, address))) {
		unsigned long size = min(image->end - address, PAGE_SIZE - offset_in_page(address));

		memcpy_from_page(image_at(image, address), page, offset_in_page(address), size);
		put_page(page);
		if (!send(remote, address, image_at(image, address), size))
			break;
		address += size;
		cond_resched();
	}
	return address;
}

static void send_stack(struct perf_counter_remote *remote, struct mm_struct *mm,
		       perf_counter_send_fn send)
{
	unsigned long start = remote->state.stacks[0].start, end = remote->state.stacks[0].end;
	unsigned long reached = round_down(start, PERF_COUNTER_STACK_BLOCK);

	perf_counter_outdate_image(output_of(remote->inst->counter), remote->inst->ctx->task);
	if (start < end && perf_counter_fit_image(&remote->image, reached, end)) {
		reached = send_blocks(remote, mm, reached, send);
		remote->image->reader = output_of(remote->inst->counter)->ring.serial;
		remote->image->start = start;
		/* The thread must not build on a part, but to send that again would not help. */
		if (reached < end)
			remote->image->top = 0;
	}
	if (reached < end) {
		remote->state.stacks[0].end = max(reached, start);
		remote->state.header.flags |= PERF_COUNTER_FLAG_CUT;
	}
	remote->user.state_follows = true;
}

/* Returns 0 if the word cannot be read. */
static unsigned long read_word(struct mm_struct *mm, unsigned long address, size_t width)
{
	struct page *page = IS_ALIGNED(address, width) ? get_page_at(mm, address) : NULL;
	union {
		u32 narrow;
		unsigned long wide;
	} word;

	if (!page)
		return 0;
	memcpy_from_page((char *)&word, page, offset_in_page(address), width);
	put_page(page);
	return width == sizeof(word.narrow) ? word.narrow : word.wide;
}

/* A frame is the caller's frame pointer, then the return address. */
static void walk_frames(struct perf_counter_remote *remote, struct mm_struct *mm)
{
	bool narrow = remote->state.header.flags & PERF_COUNTER_FLAG_32BIT;
	size_t width = narrow ? sizeof(u32) : sizeof(long);
	unsigned long fp = frame_pointer(&remote->regs), address;

	fp = narrow ? (u32)fp : fp;
	while (remote->user.nr_frames < PERF_COUNTER_MAX_FRAMES &&
	       (address = read_word(mm, fp + width, width))) {
		remote->frames[remote->user.nr_frames++] = address;
		fp = read_word(mm, fp, width);
	}
}

void perf_counter_remote_read(struct perf_counter_remote *remote, struct mm_struct *mm,
			      perf_counter_send_fn send)
{
	if (remote->may_send_stack)
		send_stack(remote, mm, send);
	else if (remote->inst->counter->event.record_type & PERF_COUNTER_RECORD_CALLCHAIN)
		walk_frames(remote, mm);
}

/* The reader's image is then no longer the one that the thread thinks it has. */
static bool write_record(struct perf_counter_remote *remote,
			 const struct perf_counter_event_header *record, const void *data,
			 unsigned int size)
{
	perf_counter_empty_image(remote->inst->ctx->stack);
	return perf_counter_write_stack_record(remote->inst->counter, record, data, size,
					       &remote->notify);
}

bool perf_counter_remote_write_stack(struct perf_counter_remote *remote, unsigned long address,
				     const void *data, unsigned int size)
{
	struct perf_counter_stack_event record;

	perf_counter_begin_piece(&record, &remote->state, address, size);
	return write_record(remote, &record.header, data, size);
}

/* This follows the samples. The thread's next capture then needs only what has changed. */
void perf_counter_remote_write_state(struct perf_counter_remote *remote)
{
	if (remote->user.state_follows && write_record(remote, &remote->state.header, NULL, 0))
		swap(remote->image, remote->inst->ctx->stack);
}

void perf_counter_remote_end(struct perf_counter_remote *remote)
{
	kvfree(remote->image);
	remote->image = NULL;
}
