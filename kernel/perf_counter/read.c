// SPDX-License-Identifier: GPL-2.0
/*
 * read(): one count or a group's, summed over inherited copies.
 */
#include <linux/fs.h>
#include <linux/uaccess.h>

#include "pmu.h"

/* The counts leave room for the longest heading, which is filled in last. */
#define HEADING		3

struct reading {
	u64 words[HEADING + PERF_COUNTER_MAX_MEMBERS];
	u64 enabled, running;
	unsigned int nr;
	bool group, error;
};

/* What a counter that is off the CPU has counted, found without touching it. */
static __always_inline u64 peek(const struct perf_counter *counter, u64 now)
{
	bool ticks = counter->state == STATE_ACTIVE && is_clock(counter);

	return counter->count + (ticks ? clock_at(counter, now) - counter->prev : 0);
}

/* Read @first, and if @group the members after it, as of @now. */
static __always_inline void take(struct reading *r, struct perf_counter *first, bool group,
				 bool owner, u64 now)
{
	struct perf_counter *counter = first;
	unsigned int nr = 0;

	do {
		r->words[HEADING + nr++] = owner ? perf_counter_update_at(counter, now) :
						   peek(counter, now);
		counter = counter->next;
	} while (group && counter);

	r->nr = nr;
	r->enabled = first->enabled + (first->state != STATE_OFF ? now : 0);
	r->running = first->running + (first->state == STATE_ACTIVE ? now : 0);
	r->error = first->leader->off & OFF_ERROR;
}

static void take_as_owner(struct perf_counter *first, void *info)
{
	struct reading *r = info;

	take(r, first, r->group, true, perf_counter_now(first->ctx));
}

/*
 * With the root's mutex held, only running can change a thread's counters. So one
 * that sleeps, as most in a large tree do, is read without the scheduler's locks.
 */
static __always_inline void take_from_afar(struct reading *r, struct perf_counter *first,
					   bool group)
{
	struct perf_counter_context *ctx = first->ctx;
	unsigned int seq = raw_read_seqcount(&ctx->away);

	if (likely(ctx->task && !(seq & 1))) {
		take(r, first, group, false, ctx->time);
		if (likely(!read_seqcount_retry(&ctx->away, seq)))
			return;
	}
	r->group = group;
	perf_counter_call(first, take_as_owner, r);
}

/* A copy lacks the members that were opened after it was made. */
static __always_inline void add_copy(struct reading *sum, struct perf_counter *copy, bool group)
{
	struct reading r __uninitialized;
	unsigned int i;

	take_from_afar(&r, copy, group);
	for (i = 0; i < r.nr; i++, copy = copy->next)
		sum->words[HEADING + (group ? copy->desc->counter.position : 0)] +=
			r.words[HEADING + i];
	sum->enabled += r.enabled;
	sum->running += r.running;
	sum->error |= r.error;
}

/* The mutex keeps copies from exiting, so each is met alive or in the total. */
static noinline void read_all(struct reading *r, struct perf_counter_desc *desc, bool group)
{
	struct perf_counter *counter;
	unsigned int i;

	guard(mutex)(&root_of(desc)->mutex);
	if (group)
		desc = desc->counter.leader->desc;

	take_from_afar(r, &desc->counter, group);
	list_for_each_entry(counter, &desc->copies, copy_node) {
		add_copy(r, counter, group);
		if (need_resched())
			cond_resched();
	}

	for (i = 0, counter = &desc->counter; i < r->nr; i++, counter = counter->next)
		r->words[HEADING + i] += counter->desc->exited.count;
	r->enabled += desc->exited.enabled;
	r->running += desc->exited.running;
	r->error |= desc->counter.leader->desc->exited.error;
}

/* The clock costs as much as several members, and most reads have no use for it. */
static __always_inline u64 now_if_needed(const struct perf_counter_context *ctx, u64 format)
{
	if (!(format & PERF_COUNTER_FORMAT_TIMES) && hlist_empty(&ctx->active[SOURCE_CLOCK]) &&
	    hlist_empty(&ctx->active[SOURCE_TIMER]))
		return 0;
	return perf_counter_now(ctx);
}

static noinline ssize_t read_formatted(struct perf_counter_desc *desc, char __user *buf,
				       size_t room)
{
	u64 format = desc->event.read_format;
	bool group = format & PERF_COUNTER_FORMAT_GROUP;
	struct reading r __uninitialized;
	u64 *first, *end;
	size_t size;

	if (likely(desc->sole_task == current)) {
		struct perf_counter_cpu *cpu;

		local_irq_disable();
		cpu = perf_counter_enter();
		take(&r, group ? desc->counter.leader : &desc->counter, group, true,
		     now_if_needed(root_of(desc), format));
		perf_counter_leave(cpu);
		local_irq_enable();
	} else {
		read_all(&r, desc, group);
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
	struct perf_counter_desc *desc = file->private_data;
	struct perf_counter *counter = &desc->counter;
	struct perf_counter_cpu *cpu;
	u64 count;

	if (unlikely(desc->sole_task != current || desc->event.read_format || size < sizeof(u64)))
		return read_formatted(desc, buf, size);

	local_irq_disable();
	cpu = perf_counter_enter();
	count = perf_counter_update(counter);
	size = counter->leader->off & OFF_ERROR ? 0 : sizeof(u64);
	perf_counter_leave(cpu);
	local_irq_enable();

	return likely(size) ? put_user(count, (u64 __user *)buf) ?: size : 0;
}
