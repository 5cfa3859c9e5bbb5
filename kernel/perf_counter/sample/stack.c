// SPDX-License-Identifier: GPL-2.0
#include <linux/mm.h>
#include <linux/ptrace.h>
#include <linux/sched/task_stack.h>
#include <linux/slab.h>
#include <linux/task_work.h>

#include "core/cpu.h"
#include "sample/cost.h"
#include "sample/ids.h"
#include "sample/notify.h"
#include "sample/output.h"
#include "sample/request.h"
#include "sample/stack.h"
#include "sample/stack_image.h"

/* A coroutine's stack may lie anywhere in a heap, of which we take this much. */
#define MAX_IN_HEAP	SZ_64K

struct capture {
	struct perf_counter *counter;
	struct perf_counter_state_event state;
	unsigned long affordable;	/* bytes of a stack */
	cycles_t since;			/* what came before this has been charged */
	bool notify;
};

/* A thread serves one output at a time. Any context. */
bool perf_counter_can_capture(const struct perf_counter *counter)
{
	const struct perf_counter *pending = current->perf_counter_stack_for;

	if (!current->mm || (current->flags & (PF_KTHREAD | PF_USER_WORKER | PF_EXITING)))
		return false;
	return pending ? output_of(pending) == output_of(counter) :
			 !perf_counter_out_of_passes(counter);
}

/*
 * While its user's captures take more than their share of this CPU, deep stacks are cut.
 * If that is not enough, so are most others, unless an event pays for its own sample.
 * Whoever may stop the thread may also take its time.
 */
static unsigned long affordable_size(const struct perf_counter *counter)
{
	const struct perf_counter_debt *debt = &budget_of(counter)->stacks;

	if (!perf_counter_owes(debt, STACKS_LIMIT) || counter->event.block)
		return PERF_COUNTER_MAX_STACK_SIZE;
	if (!perf_counter_owes(debt, 2 * STACKS_LIMIT) || !runs_freely(&counter->original))
		return SZ_64K;
	return SZ_8K;
}

static void rest(void *arg)
{
	struct capture *capture = arg;

	scoped_guard(irq)
		perf_counter_charge_stacks(capture->counter, capture->since);
	cond_resched();
	capture->since = get_cycles();
}

static bool has_guard(struct vm_area_struct *vma)
{
	struct vm_area_struct *below = vma_lookup(vma->vm_mm, vma->vm_start - 1);

	return (vma->vm_flags & VM_GROWSDOWN) || (below && !vma_is_accessible(below));
}

/*
 * Where the stack of @task that @sp is in ends, or @sp if it is in none. @most is lowered
 * if that is only a guess. The caller holds the mmap_lock of @mm, which is the thread's.
 */
unsigned long perf_counter_stack_end(struct task_struct *task, struct mm_struct *mm,
				     unsigned long sp, unsigned long *most)
{
	/* C libraries keep this in the block that they put above a thread's stack. */
	unsigned long control_block = (unsigned long)task->clear_child_tid;
	struct vm_area_struct *vma = vma_lookup(mm, sp);

	if (!vma || (vma->vm_flags & (VM_IO | VM_PFNMAP)))
		return sp;
	if (in_range(sp, task->sas_ss_sp, task->sas_ss_size))
		return min(vma->vm_end, task->sas_ss_sp + task->sas_ss_size);
	if (in_range(mm->start_stack, sp, vma->vm_end - sp))
		return min(vma->vm_end, mm->start_stack + sizeof(u64));
	if (in_range(control_block, sp, vma->vm_end - sp))
		return control_block;
	if (!has_guard(vma))
		*most = min(*most, MAX_IN_HEAP);
	return vma->vm_end;
}

/* How far from @sp the current thread's stack is taken. */
static unsigned long stack_end(struct capture *capture, unsigned long sp)
{
	unsigned long end, most = capture->counter->event.stack_size;

	if (mmap_read_lock_killable(current->mm))
		return sp;
	end = perf_counter_stack_end(current, current->mm, sp, &most);
	mmap_read_unlock(current->mm);

	if (min(end - sp, most) > capture->affordable) {
		most = capture->affordable;
		capture->state.header.flags |= PERF_COUNTER_FLAG_THROTTLED;
	}
	if (end - sp <= most)
		return end;
	capture->state.header.flags |= PERF_COUNTER_FLAG_CUT;
	return sp + most;
}

/* Samples of waits come in bursts, and have the weights, so a quarter is kept for them. */
bool perf_counter_has_room_for_stack(const struct perf_counter *counter, size_t size)
{
	const struct perf_counter_ring *ring = &output_of(counter)->ring;

	return !counter->original.counts_waits ||
	       perf_counter_ring_has_room(ring, size + ring->size / 4);
}

/* The caller is in the section, so that no sample of an NMI comes between. */
bool perf_counter_write_stack_record(const struct perf_counter *counter,
				     const struct perf_counter_event_header *record,
				     const void *data, unsigned int size, bool *notify)
{
	struct perf_counter_ring *ring = &output_of(counter)->ring;

	if ((!data || perf_counter_has_room_for_stack(counter, record->size)) &&
	    perf_counter_ring_write_data(ring, record, data, size)) {
		*notify |= perf_counter_ring_passed_mark(ring);
		return true;
	}
	perf_counter_ring_lose(ring, 0, 1);
	*notify |= perf_counter_found_full(counter, ring);
	return false;
}

static bool write_record(struct capture *capture, const struct perf_counter_event_header *record,
			 const void *data, unsigned int size)
{
	return perf_counter_write_stack_record(capture->counter, record, data, size,
					       &capture->notify);
}

static void leave_and_notify(struct perf_counter_cpu *cpu, struct capture *capture)
{
	if (capture->notify)
		perf_counter_notify_readers(output_of(capture->counter));
	capture->notify = false;
	perf_counter_leave(cpu);
}

static bool send_piece(void *arg, unsigned long address, const void *data, unsigned int size)
{
	struct capture *capture = arg;
	struct perf_counter_stack_event record = {
		.header.type	= PERF_COUNTER_EVENT_USER_STACK,
		.header.size	= sizeof(record) + size,
		.pid		= capture->state.pid,
		.tid		= capture->state.tid,
		.address	= address,
	};
	struct perf_counter_cpu *cpu;
	bool written;

	guard(irq)();
	cpu = perf_counter_enter();
	written = write_record(capture, &record.header, data, size);
	leave_and_notify(cpu, capture);
	return written;
}

static void send_range(struct capture *capture, int index, unsigned long sp,
		       struct perf_counter_stack **image)
{
	const struct perf_counter_stack_reader reader = {
		.send		= send_piece,
		.rest		= rest,
		.arg		= capture,
		.ring_size	= output_of(capture->counter)->ring.size,
	};

	capture->state.stacks[index].start = sp;
	capture->state.stacks[index].end =
		perf_counter_send_stack(image, sp, stack_end(capture, sp), &reader);
}

/* @image is of the thread's usual stack. That of its signal handlers is small. */
static void send_stacks(struct capture *capture, struct perf_counter_stack **image)
{
	struct pt_regs *regs = task_pt_regs(current);
	unsigned long sp = user_stack_pointer(regs);
	struct perf_counter_stack *other = NULL;

	if (on_sig_stack(sp)) {
		send_range(capture, 0, sp, &other);
		kvfree(other);
		send_range(capture, 1, arch_perf_counter_interrupted_sp(regs), image);
	} else {
		send_range(capture, 0, sp, image);
	}
}

/* Close the capture. Samples from here on need another. */
static void send_state(struct capture *capture)
{
	struct perf_counter_context *ctx;
	struct perf_counter_cpu *cpu;

	guard(irq)();
	cpu = perf_counter_enter();
	ctx = current->perf_counter_ctx;
	if (!write_record(capture, &capture->state.header, NULL, 0) && ctx)
		perf_counter_empty_image(ctx->stack);
	current->perf_counter_stack_for = NULL;
	perf_counter_charge_stacks(capture->counter, capture->since);
	leave_and_notify(cpu, capture);
}

/*
 * The image is the thread's own, but lives in its context so as to be freed with
 * that. With no context, as under a CPU's counter, each stack is sent whole.
 */
static struct perf_counter_stack *swap_image(struct perf_counter_stack *image)
{
	guard(irq)();
	if (current->perf_counter_ctx)
		swap(image, current->perf_counter_ctx->stack);
	return image;
}

static void capture_stacks(struct capture *capture)
{
	const struct perf_counter *output = output_of(capture->counter);
	struct perf_counter_stack *image = swap_image(NULL);

	/* A ring that overwrites itself may have lost what the reader would need. */
	if (image && (image->reader != output->ring.serial || output->ring.overwrite))
		perf_counter_empty_image(image);

	if (!arch_perf_counter_user_regs(task_pt_regs(current), capture->state.regs))
		capture->state.header.flags |= PERF_COUNTER_FLAG_32BIT;
	send_stacks(capture, &image);

	if (image)
		image->reader = output->ring.serial;
	image = swap_image(image);
	if (image)
		kvfree(image);
}

/* The request is no longer queued. Without @with_stack, the state that it gets is empty. */
static void serve_request(bool with_stack)
{
	struct perf_counter *counter = current->perf_counter_stack_for;
	struct perf_counter *output = output_of(counter);
	struct capture capture = {
		.counter		= counter,
		.state.header.type	= PERF_COUNTER_EVENT_USER_STATE,
		.state.header.size	= sizeof(capture.state),
		.since			= get_cycles(),
	};

	scoped_guard(irq) {
		struct perf_counter_cpu *cpu = perf_counter_enter();

		current->perf_counter_stack_work.func = NULL;
		capture.affordable = affordable_size(counter);
		if (!(current->flags & PF_EXITING) && !current->in_execve)
			perf_counter_note_pass(counter);
		perf_counter_leave(cpu);
	}

	perf_counter_task_ids(counter, current, &capture.state.pid, &capture.state.tid);
	if (with_stack)
		capture_stacks(&capture);
	send_state(&capture);
	perf_counter_put_output(output);
	perf_counter_put(counter);
}

static void stack_work(struct callback_head *work)
{
	serve_request(true);
}

/* A sample of the current thread has promised its state. Any context, NMI included. */
void perf_counter_request_stack(struct perf_counter *counter)
{
	struct callback_head *work = &current->perf_counter_stack_work;

	perf_counter_assert_entered();
	if (current->perf_counter_stack_for)
		return;

	refcount_inc(&counter->refs);
	refcount_inc(&output_of(counter)->sample.output_users);
	current->perf_counter_stack_for = counter;
	init_task_work(work, stack_work);
	task_work_add(current, work, in_nmi() ? TWA_NMI_CURRENT : TWA_RESUME | TWAF_NO_ALLOC);
}

/* After an exec, the reader starts afresh. */
void perf_counter_forget_stack(void)
{
	kvfree(swap_image(NULL));
}

/*
 * The stack is about to go, so serve the request now. Or it is already a new
 * program's, which the samples have nothing to do with, nor any right to.
 */
void __perf_counter_flush_stack(bool new_program)
{
	task_work_cancel(current, &current->perf_counter_stack_work);
	serve_request(!new_program);
}
