// SPDX-License-Identifier: GPL-2.0
#include <linux/uaccess.h>

#include "abi/read.h"
#include "hw/count.h"
#include "sched/dormant.h"
#include "sched/visit.h"

/* The counts leave room for the longest heading, which is filled in last. */
#define HEADING		3

struct reading {
	u64 words[HEADING + PERF_COUNTER_MAX_MEMBERS];
	u64 enabled, running;
	unsigned int nr;
	bool error;

	u64 format;
	const struct perf_counter *first;	/* of those to be read, among copies */
};

/* Read @first, and if @group the members after it, as of @now. */
static __always_inline void read_group(struct reading *r, struct perf_counter_instance *first,
				       bool group, bool owner, u64 now)
{
	struct perf_counter_instance *inst = first;
	unsigned int nr = 0;

	do {
		r->words[HEADING + nr++] = owner ? perf_counter_update_at(inst, now) :
						   perf_counter_peek(inst, now);
		inst = inst->next;
	} while (group && inst);

	r->nr = nr;
	r->enabled = perf_counter_time_enabled(first, now);
	r->running = perf_counter_time_running(first, now);
	r->error = first->leader->off & OFF_ERROR;
}

/* The clock costs as much as several members, and most reads have no use for it. */
static __always_inline u64 now_if_needed(const struct perf_counter_context *ctx, u64 format)
{
	if (!(format & PERF_COUNTER_FORMAT_TIMES) && hlist_empty(&ctx->active[SOURCE_CLOCK]) &&
	    hlist_empty(&ctx->active[SOURCE_TIMER]))
		return 0;
	return perf_counter_now(ctx);
}

static __always_inline void read_as_owner(struct perf_counter_instance *inst, void *info)
{
	struct reading *r = info;
	bool group = r->format & PERF_COUNTER_FORMAT_GROUP;

	read_group(r, group ? inst->leader : inst, group, true,
		   now_if_needed(inst->ctx, r->format));
}

/*
 * A thread that sleeps is read without the scheduler's locks. The root's mutex keeps
 * the members of the group, and is all that guards the counts of a thread that is dead.
 */
static void read_remote(struct reading *r, struct perf_counter_instance *inst)
{
	bool group = r->format & PERF_COUNTER_FORMAT_GROUP;
	struct perf_counter_context *ctx = inst->ctx;
	unsigned int seq = raw_read_seqcount(&ctx->seq);

	if (likely(ctx->task && !(seq & 1))) {
		read_group(r, group ? inst->leader : inst, group, false, ctx->time);
		if (likely(!read_seqcount_retry(&ctx->seq, seq)))
			return;
	}
	perf_counter_call(inst, read_as_owner, r);
}

/* Add the instances in the group of @leader that the reading is of. */
static __always_inline void add_group(struct perf_counter_instance *leader, void *info)
{
	struct reading *r = info;
	struct perf_counter_instance *inst = perf_counter_find_member(leader, r->first);
	bool group = r->format & PERF_COUNTER_FORMAT_GROUP;
	u64 now;

	if (!inst)
		return;

	now = now_if_needed(inst->ctx, r->format);
	r->enabled += perf_counter_time_enabled(inst, now);
	r->running += perf_counter_time_running(inst, now);
	r->error |= leader->off & OFF_ERROR;
	do {
		r->words[HEADING + (group ? inst->counter->original.position : 0)] +=
			perf_counter_update_at(inst, now);
		inst = inst->next;
	} while (group && inst);
}

/* The mutex keeps copies from exiting, so each is met once: in a sum, or by a visit. */
static noinline void read_inherited(struct reading *r, struct perf_counter *counter)
{
	bool group = r->format & PERF_COUNTER_FORMAT_GROUP, awake;
	struct perf_counter *leader = leader_of(counter), *first = group ? leader : counter;
	struct perf_counter_instance *inst = &first->original;

	r->first = first;
	r->error = leader->exited_in_error;
	r->nr = 0;

	perf_counter_keep_apart(leader, true);
	perf_counter_lock_dormant(leader);
	r->enabled = first->exited.enabled + first->asleep.enabled;
	r->running = first->exited.running + first->asleep.running;
	do {
		r->words[HEADING + r->nr++] = inst->counter->exited.count +
					      inst->counter->asleep.count;
		inst = inst->next;
	} while (group && inst);
	awake = !list_empty(&leader->copies);
	perf_counter_unlock_dormant(leader);

	perf_counter_call(&leader->original, add_group, r);
	if (awake)
		perf_counter_visit_copies(leader, add_group, r);
	perf_counter_keep_apart(leader, false);
}

static __always_inline void read_others(struct reading *r, struct perf_counter *counter)
{
	guard(mutex)(&root_of(counter)->mutex);
	if (counter->event.inherit)
		read_inherited(r, counter);
	else
		read_remote(r, &counter->original);
}

static noinline ssize_t read_formatted(struct perf_counter *counter, char __user *buf,
				       size_t room)
{
	u64 format = counter->event.read_format;
	bool group = format & PERF_COUNTER_FORMAT_GROUP;
	struct reading r __uninitialized;
	struct perf_counter_cpu *cpu;
	u64 *first, *end;
	size_t size;

	r.format = format;
	cpu = perf_counter_enter_if_alone(counter);
	if (likely(cpu)) {
		read_as_owner(&counter->original, &r);
		perf_counter_leave_irq(cpu);
	} else {
		read_others(&r, counter);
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
	if (size == sizeof(u64))
		return put_user(*first, (u64 __user *)buf) ?: size;
	return copy_to_user(buf, first, size) ? -EFAULT : size;
}

/* Read a lone counter of a thread that sleeps, with no lock at all. */
static __always_inline bool peek_at_sleeper(struct perf_counter *counter, u64 *count)
{
	struct perf_counter_instance *inst = &counter->original;
	struct perf_counter_context *ctx = inst->ctx;
	unsigned int seq = raw_read_seqcount(&ctx->seq);

	if ((seq & 1) || unlikely(!counter->sole_task || !READ_ONCE(inst->lone) ||
				  (READ_ONCE(inst->off) & (OFF_ERROR | OFF_GONE))))
		return false;

	*count = perf_counter_peek(inst, ctx->time);
	return !read_seqcount_retry(&ctx->seq, seq);
}

static noinline ssize_t read_one(struct perf_counter *counter, char __user *buf, size_t size)
{
	struct perf_counter_cpu *cpu = perf_counter_enter_if_here(counter);
	struct perf_counter_instance *inst = &counter->original;
	bool error;
	u64 count;

	if (unlikely(!cpu))
		return read_formatted(counter, buf, size);

	count = perf_counter_update(inst);
	error = inst->leader->off & OFF_ERROR;
	perf_counter_leave_irq(cpu);

	return likely(!error) ? put_user(count, (u64 __user *)buf) ?: sizeof(u64) : 0;
}

ssize_t perf_counter_read(struct file *file, char __user *buf, size_t size, loff_t *pos)
{
	struct perf_counter *counter = file->private_data;
	int err = security_perf_counter_permission(file, MAY_READ);
	u64 count;

	if (err)
		return err;
	if (unlikely(counter->event.read_format || size < sizeof(u64) || counter->event.inherit))
		return read_formatted(counter, buf, size);
	if (!peek_at_sleeper(counter, &count))
		return read_one(counter, buf, size);
	return put_user(count, (u64 __user *)buf) ?: sizeof(u64);
}
