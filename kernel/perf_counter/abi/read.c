// SPDX-License-Identifier: GPL-2.0
#include <linux/uaccess.h>

#include "abi/read.h"
#include "hw/count.h"
#include "sched/call.h"

/* The counts leave room for the longest heading, which is filled in last. */
#define HEADING		3

struct reading {
	u64 words[HEADING + PERF_COUNTER_MAX_MEMBERS];
	u64 enabled, running;
	unsigned int nr;
	bool group, error;
};

/* What a counter that is off the CPU has counted, found without touching it. */
static __always_inline u64 peek(const struct perf_counter_instance *inst, u64 now)
{
	bool ticks = inst->state == STATE_ACTIVE && is_clock(inst);

	return inst->count + (ticks ? clock_at(inst, now) - inst->prev : 0);
}

/* Read @first, and if @group the members after it, as of @now. */
static __always_inline void read_group(struct reading *r, struct perf_counter_instance *first,
				       bool group, bool owner, u64 now)
{
	struct perf_counter_instance *inst = first;
	unsigned int nr = 0;

	do {
		r->words[HEADING + nr++] = owner ? perf_counter_update_at(inst, now) :
						   peek(inst, now);
		inst = inst->next;
	} while (group && inst);

	r->nr = nr;
	r->enabled = first->enabled + (first->state != STATE_OFF ? now : 0);
	r->running = first->running + (first->state == STATE_ACTIVE ? now : 0);
	r->error = first->leader->off & OFF_ERROR;
}

static void read_as_owner(struct perf_counter_instance *first, void *info)
{
	struct reading *r = info;

	read_group(r, first, r->group, true, perf_counter_now(first->ctx));
}

/*
 * With the root's mutex held, only running can change a thread's counters. So one
 * that sleeps, as most in a large tree do, is read without the scheduler's locks.
 */
static __always_inline void read_remote(struct reading *r, struct perf_counter_instance *first,
					bool group)
{
	struct perf_counter_context *ctx = first->ctx;
	unsigned int seq = raw_read_seqcount(&ctx->seq);

	if (likely(ctx->task && !(seq & 1))) {
		read_group(r, first, group, false, ctx->time);
		if (likely(!read_seqcount_retry(&ctx->seq, seq)))
			return;
	}
	r->group = group;
	perf_counter_call(first, read_as_owner, r);
}

/* A copy lacks the members that were opened after it was made. */
static __always_inline void add_copy(struct reading *sum, struct perf_counter_instance *copy,
				     bool group)
{
	struct reading r __uninitialized;
	unsigned int i;

	read_remote(&r, copy, group);
	for (i = 0; i < r.nr; i++, copy = copy->next)
		sum->words[HEADING + (group ? copy->counter->original.position : 0)] +=
			r.words[HEADING + i];
	sum->enabled += r.enabled;
	sum->running += r.running;
	sum->error |= r.error;
}

/* The mutex keeps copies from exiting, so each is met alive or in the total. */
static noinline void read_all(struct reading *r, struct perf_counter *counter, bool group)
{
	struct perf_counter_instance *inst;
	unsigned int i;

	guard(mutex)(&root_of(counter)->mutex);
	if (group)
		counter = counter->original.leader->counter;

	read_remote(r, &counter->original, group);
	list_for_each_entry(inst, &counter->copies, copy_node) {
		add_copy(r, inst, group);
		if (need_resched())
			cond_resched();
	}

	for (i = 0, inst = &counter->original; i < r->nr; i++, inst = inst->next)
		r->words[HEADING + i] += inst->counter->exited.count;
	r->enabled += counter->exited.enabled;
	r->running += counter->exited.running;
	r->error |= counter->original.leader->counter->exited.error;
}

/* The clock costs as much as several members, and most reads have no use for it. */
static __always_inline u64 now_if_needed(const struct perf_counter_context *ctx, u64 format)
{
	if (!(format & PERF_COUNTER_FORMAT_TIMES) && hlist_empty(&ctx->active[SOURCE_CLOCK]) &&
	    hlist_empty(&ctx->active[SOURCE_TIMER]))
		return 0;
	return perf_counter_now(ctx);
}

static noinline ssize_t read_formatted(struct perf_counter *counter, char __user *buf,
				       size_t room)
{
	u64 format = counter->event.read_format;
	bool group = format & PERF_COUNTER_FORMAT_GROUP;
	struct reading r __uninitialized;
	u64 *first, *end;
	size_t size;

	if (likely(counter->sole_task == current)) {
		struct perf_counter_cpu *cpu;

		local_irq_disable();
		cpu = perf_counter_enter();
		read_group(&r, group ? counter->original.leader : &counter->original, group, true,
			   now_if_needed(root_of(counter), format));
		perf_counter_leave(cpu);
		local_irq_enable();
	} else {
		read_all(&r, counter, group);
	}
	if (unlikely(r.error))
		return 0;

	first = r.words + HEADING;
	end = first + r.nr;
	if (group) {
		if (format & PERF_COUNTER_FORMAT_TIMES) {
			*--first = r.running;
			*--first = r.enabled;
		}
		*--first = r.nr;
	} else if (format & PERF_COUNTER_FORMAT_TIMES) {
		*end++ = r.enabled;
		*end++ = r.running;
	}

	size = (end - first) * sizeof(u64);
	if (room < size)
		return -EINVAL;
	return copy_to_user(buf, first, size) ? -EFAULT : size;
}

ssize_t perf_counter_read(struct file *file, char __user *buf, size_t size, loff_t *pos)
{
	struct perf_counter *counter = file->private_data;
	struct perf_counter_instance *inst = &counter->original;
	struct perf_counter_cpu *cpu;
	u64 count;

	if (unlikely(counter->sole_task != current || counter->event.read_format ||
		     size < sizeof(u64)))
		return read_formatted(counter, buf, size);

	local_irq_disable();
	cpu = perf_counter_enter();
	count = perf_counter_update(inst);
	size = inst->leader->off & OFF_ERROR ? 0 : sizeof(u64);
	perf_counter_leave(cpu);
	local_irq_enable();

	return likely(size) ? put_user(count, (u64 __user *)buf) ?: size : 0;
}
