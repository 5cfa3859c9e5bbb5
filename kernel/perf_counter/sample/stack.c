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
#include "sample/stack_cache.h"
#include "sample/stack_range.h"

struct capture {
	struct perf_counter *counter;
	struct perf_counter_state_event state;
	struct perf_counter_stack_range third;	/* follows it, if its size says so */
	unsigned long affordable;	/* bytes of a stack */
	struct perf_counter_range home;	/* see perf_counter_own_stack_end() */
	cycles_t since;			/* what came before this has been charged */
	bool may_wait;			/* for the reader */
	bool notify;
};

static_assert(offsetof(struct capture, third) == offsetofend(struct capture, state));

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

/* How far from @sp the current thread's stack is taken. @end is its own, or 0 if unknown. */
static unsigned long stack_end(struct capture *capture, unsigned long sp, unsigned long end)
{
	unsigned long most = capture->counter->event.stack_size;

	end = end ?: perf_counter_own_stack_end(sp, &most, &capture->home);
	if (min(end - sp, most) > capture->affordable) {
		most = capture->affordable;
		capture->state.header.flags |= PERF_COUNTER_FLAG_THROTTLED;
	}
	if (end - sp <= most)
		return end;
	capture->state.header.flags |= PERF_COUNTER_FLAG_CUT;
	return sp + most;
}

/* Fill in all of @state but its ranges. @regs are those of @task, or NULL to leave them out. */
void perf_counter_begin_state(struct perf_counter_state_event *state,
			      const struct perf_counter *counter, struct task_struct *task,
			      struct pt_regs *regs)
{
	*state = (struct perf_counter_state_event){
		.header.type = PERF_COUNTER_EVENT_USER_STATE,
		.header.size = sizeof(*state),
	};
	perf_counter_task_ids(counter, task, &state->pid, &state->tid);
	if (regs && !arch_perf_counter_user_regs(regs, state->regs))
		state->header.flags = PERF_COUNTER_FLAG_32BIT;
}

/* Samples of waits come in bursts, and have the weights, so the reserve is kept for them. */
bool perf_counter_has_room_for_stack(const struct perf_counter *counter, size_t size)
{
	return !counter->original.counts_waits ||
	       perf_counter_spares_reserve(&output_of(counter)->ring, size);
}

static bool try_write(struct perf_counter_ring *ring,
		      const struct perf_counter_event_header *record, const void *data,
		      unsigned int size, bool *notify)
{
	if (!perf_counter_ring_write_data(ring, record, data, size))
		return false;
	*notify |= perf_counter_ring_passed_mark(ring);
	return true;
}

/* The caller is in the section, so that no sample of an NMI comes between. */
bool perf_counter_write_stack_record(const struct perf_counter *counter,
				     const struct perf_counter_event_header *record,
				     const void *data, unsigned int size, bool *notify)
{
	struct perf_counter_ring *ring = &output_of(counter)->ring;

	if ((!data || perf_counter_has_room_for_stack(counter, record->size)) &&
	    try_write(ring, record, data, size, notify))
		return true;
	perf_counter_ring_lose(ring, 0, 1);
	*notify |= perf_counter_found_full(counter, ring);
	return false;
}

static void leave_and_notify(struct perf_counter_cpu *cpu, struct capture *capture)
{
	if (capture->notify)
		perf_counter_notify_readers(output_of(capture->counter));
	capture->notify = false;
	perf_counter_leave(cpu);
}

/*
 * With `block`, the thread waits until the record fits. This is called in the section, and
 * returns there. Returns false, with nothing written, if the thread cannot wait after all.
 */
static noinline bool write_patiently(struct capture *capture,
				     const struct perf_counter_event_header *record,
				     const void *data, unsigned int size)
{
	struct perf_counter *output = output_of(capture->counter);
	u32 restart_seq;

	while (!perf_counter_spares_reserve(&output->ring, record->size) ||
	       !try_write(&output->ring, record, data, size, &capture->notify)) {
		if (!capture->may_wait ||
		    !perf_counter_stop_capture(capture->counter, &restart_seq))
			return false;
		capture->notify = true;
		leave_and_notify(this_cpu_ptr(&perf_counter_cpus), capture);
		local_irq_enable();
		capture->may_wait = perf_counter_await_reader(output, restart_seq);
		capture->since = get_cycles();
		local_irq_disable();
		perf_counter_enter();
	}
	return true;
}

/* The thread may be on another CPU afterwards. */
static inline bool write_record(struct capture *capture,
				const struct perf_counter_event_header *record, const void *data,
				unsigned int size)
{
	return (unlikely(capture->may_wait) && write_patiently(capture, record, data, size)) ||
	       perf_counter_write_stack_record(capture->counter, record, data, size,
					       &capture->notify);
}

static bool send_piece(void *arg, unsigned long address, const void *data, unsigned int size)
{
	struct capture *capture = arg;
	struct perf_counter_stack_event record;
	bool written;

	perf_counter_begin_piece(&record, &capture->state, address, size);
	guard(irq)();
	perf_counter_enter();
	written = write_record(capture, &record.header, data, size);
	leave_and_notify(this_cpu_ptr(&perf_counter_cpus), capture);
	return written;
}

static void send_range(struct capture *capture, struct perf_counter_stack_range *sent,
		       struct perf_counter_range range, struct perf_counter_stack **image)
{
	const struct perf_counter_stack_reader reader = {
		.send		= send_piece,
		.rest		= rest,
		.arg		= capture,
		.ring_size	= output_of(capture->counter)->ring.size,
	};

	range.end = stack_end(capture, range.start, range.end);
	sent->start = range.start;
	sent->end = perf_counter_send_stack(image, range.start, range.end, &reader);
}

/* The image is of the larger stack. That of a signal handler is small, as is a goroutine's. */
static void send_stacks(struct capture *capture, struct pt_regs *regs,
			struct perf_counter_stack **image)
{
	struct perf_counter_range inner = { user_stack_pointer(regs) }, outer = { };
	struct perf_counter_stack_range *sent = capture->state.stacks;
	unsigned long most = capture->counter->event.stack_size;
	struct perf_counter_stack *other = NULL;

	if (on_sig_stack(inner.start)) {
		struct perf_counter_range third = { };
		unsigned long fp = 0;

		outer.start = arch_perf_counter_interrupted_sp(regs, &fp);
		outer.end = arch_perf_counter_go_interrupted(regs, outer.start, fp, most, &third);
		send_range(capture, &sent[0], inner, &other);
		send_range(capture, &sent[1], outer, image);
		if (third.end) {
			send_range(capture, &capture->third, third, &other);
			capture->state.header.size += sizeof(capture->third);
		}
	} else {
		/* Go's stacks are too small for a signal, so each thread has one for those. */
		if (current->sas_ss_size)
			inner.end = arch_perf_counter_go_stacks(regs, most, &outer);
		send_range(capture, &sent[0], inner, image);
		if (outer.end)
			send_range(capture, &sent[1], outer, &other);
	}
	if (other)
		kvfree(other);
}

static void capture_stacks(struct capture *capture, struct pt_regs *regs)
{
	struct perf_counter *output = output_of(capture->counter);
	struct perf_counter_stack *image = perf_counter_take_image(output);

	capture->home = image ? image->home : (struct perf_counter_range){ };
	send_stacks(capture, regs, &image);
	if (image) {
		image->home = capture->home;
		perf_counter_keep_image(output, image);
	}
}

/* Close the capture. Samples from here on need another. Returns false if the state is lost. */
static bool send_state(struct capture *capture)
{
	bool written;

	guard(irq)();
	perf_counter_enter();
	written = write_record(capture, &capture->state.header, NULL, 0);
	if (!written && current->perf_counter_ctx)
		perf_counter_empty_image(current->perf_counter_ctx->stack);
	current->perf_counter_stack_for = NULL;
	perf_counter_charge_stacks(capture->counter, capture->since);
	leave_and_notify(this_cpu_ptr(&perf_counter_cpus), capture);
	return written;
}

/* The request is no longer queued. Without @regs, the state that it gets is empty. */
static void serve_request(struct pt_regs *regs, bool may_wait)
{
	struct perf_counter *counter = current->perf_counter_stack_for;
	struct perf_counter *output = output_of(counter);
	struct capture capture;

	capture.counter = counter;
	capture.since = get_cycles();
	capture.may_wait = may_wait && counter->event.block;
	capture.notify = false;
	scoped_guard(irq) {
		struct perf_counter_cpu *cpu = perf_counter_enter();

		current->perf_counter_stack_work.func = NULL;
		capture.affordable = affordable_size(counter);
		if (!(current->flags & PF_EXITING) && !current->in_execve)
			perf_counter_note_pass(counter);
		perf_counter_leave(cpu);
	}

	perf_counter_begin_state(&capture.state, counter, current, regs);
	if (regs)
		capture_stacks(&capture, regs);
	if (!send_state(&capture))
		perf_counter_outdate_image(output, current);
	perf_counter_put_output(output);
	perf_counter_put(counter);
}

static void stack_work(struct callback_head *work)
{
	serve_request(task_pt_regs(current), true);
}

/* The reader may be waiting for the thread's other work, such as a close, so that goes first. */
static void go_last(struct callback_head *work)
{
	init_task_work(work, stack_work);
	task_work_add(current, work, TWA_NONE | TWAF_NO_ALLOC);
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
	init_task_work(work, counter->event.block ? go_last : stack_work);
	task_work_add(current, work, in_nmi() ? TWA_NMI_CURRENT : TWA_RESUME | TWAF_NO_ALLOC);
}

/*
 * The stack is about to go, so serve the request now. Or it is already a new
 * program's, which the samples have nothing to do with, nor any right to.
 */
void __perf_counter_flush_stack(bool new_program)
{
	task_work_cancel(current, &current->perf_counter_stack_work);
	serve_request(new_program ? NULL : task_pt_regs(current), false);
}
