// SPDX-License-Identifier: GPL-2.0
#include <linux/uaccess.h>

#include "abi/read.h"
#include "hw/count.h"
#include "sched/cgroup.h"
#include "sched/dormant.h"
#include "sched/visit.h"

/* The counts leave room for the longest heading, which is filled in last. */
#define HEADING		3

struct reading {
	u64 format;
	const struct perf_counter *first;	/* of those to be read, among copies */

	unsigned int nr;
	bool error;
	u64 enabled, running;
	u64 words[HEADING + PERF_COUNTER_MAX_MEMBERS];
};

/* The clock costs as much as several members, and most reads have no use for it. */
static u64 now_if_needed(const struct perf_counter_context *ctx, u64 format)
{
	if (likely(!(format & PERF_COUNTER_FORMAT_TIMES) &&
		   hlist_empty(&ctx->sched.active[SOURCE_CLOCK]) &&
		   hlist_empty(&ctx->sched.active[SOURCE_TIMER])))
		return 0;
	return perf_counter_now(ctx);
}

/*
 * Add @inst to the reading, or its whole group. The original comes first, and has all
 * members. A caller that is not the @owner gets the values of a group that is off.
 */
static __always_inline void add_values(struct perf_counter_instance *inst, struct reading *r,
				       bool owner)
{
	bool group = r->format & PERF_COUNTER_FORMAT_GROUP;
	u64 now = owner ? now_if_needed(inst->ctx, r->format) : 0;

	r->error |= inst->sched.leader->sched.off & OFF_ERROR;
	if (group)
		inst = inst->sched.leader;
	r->enabled += perf_counter_time_enabled(inst, now);
	r->running += perf_counter_time_running(inst, now);
	do {
		unsigned int i = group ? inst->counter->original.sched.position : 0;

		if (i == r->nr)
			r->words[HEADING + r->nr++] = 0;
		r->words[HEADING + i] += owner ? perf_counter_update_at(inst, now) : inst->hw.count;
		inst = inst->sched.next;
	} while (group && inst);
}

static inline void add_instance(struct perf_counter_instance *inst, void *reading)
{
	add_values(inst, reading, true);
}

static void add_copy(struct perf_counter_instance *leader, void *info)
{
	struct reading *r = info;
	struct perf_counter_instance *inst = perf_counter_find_member(leader, r->first);

	if (inst)
		add_instance(inst, r);
}

/* Add the copies that have exited or are dormant. Returns true if there are others. */
static bool add_sums(struct reading *r, struct perf_counter *leader)
{
	const struct perf_counter_sched_part *sums = &r->first->sched;
	const struct perf_counter_instance *inst = &r->first->original;
	bool others;

	perf_counter_lock_dormant(leader);
	r->error |= leader->sched.exited_in_error;
	r->enabled += sums->exited.enabled + sums->asleep.enabled;
	r->running += sums->exited.running + sums->asleep.running;
	for (unsigned int i = 0; i < r->nr; i++, inst = inst->sched.next) {
		sums = &inst->counter->sched;
		r->words[HEADING + i] += sums->exited.count + sums->asleep.count;
	}
	others = !list_empty(&leader->sched.copies);
	perf_counter_unlock_dormant(leader);
	return others;
}

/* The mutex keeps copies from exiting, so each is met once: in a sum, or by a visit. */
static void read_inherited(struct reading *r, struct perf_counter *counter)
{
	struct perf_counter *leader;

	guard(mutex)(&root_of(counter)->mutex);
	leader = leader_of(counter);
	r->first = r->format & PERF_COUNTER_FORMAT_GROUP ? leader : counter;

	perf_counter_begin_visit(leader);
	perf_counter_call(&counter->original, add_instance, r);
	if (add_sums(r, leader))
		perf_counter_visit_copies(leader, add_copy, r);
	perf_counter_end_visit(leader);
}

static bool add_if_outside(struct reading *r, struct perf_counter_instance *copy)
{
	u32 seq = perf_counter_begin_peek(copy);
	struct reading sum;

	if (seq & 1)
		return false;

	sum = *r;
	add_values(copy, &sum, false);
	if (!perf_counter_peek_holds(copy, seq))
		return false;

	*r = sum;
	return true;
}

/* Only the CPUs that are in the cgroup at this moment are interrupted. */
static noinline void read_cgroup(struct reading *r, struct perf_counter *counter)
{
	int id;

	guard(mutex)(&root_of(counter)->mutex);
	add_values(&counter->original, r, false);
	for_each_cpu(id, cpus_of(counter))
		if (!add_if_outside(r, counter->on_cpu[id]))
			perf_counter_call_cpu_copy(counter->on_cpu[id], add_instance, r);
}

static ssize_t put_reading(struct reading *r, char __user *buf, size_t room)
{
	u64 *first = r->words + HEADING, *end = first + r->nr;
	size_t size;

	if (r->format & PERF_COUNTER_FORMAT_GROUP) {
		if (r->format & PERF_COUNTER_FORMAT_TIMES) {
			*--first = r->running;
			*--first = r->enabled;
		}
		*--first = r->nr;
	} else if (r->format & PERF_COUNTER_FORMAT_TIMES) {
		*end++ = r->enabled;
		*end++ = r->running;
	}

	size = (end - first) * sizeof(u64);
	if (room < size)
		return -EINVAL;
	if (size == sizeof(u64))
		return put_user(*first, (u64 __user *)buf) ?: size;
	return copy_to_user(buf, first, size) ? -EFAULT : size;
}

static noinline ssize_t read_in_full(struct perf_counter *counter, char __user *buf, size_t room)
{
	struct reading r __uninitialized;

	r.enabled = 0;
	r.running = 0;
	r.nr = 0;
	r.error = false;
	r.format = counter->event.read_format;

	if (likely(!counter->has_copies))
		perf_counter_apply(counter, add_instance, &r);
	else if (counter->cgroup)
		read_cgroup(&r, counter);
	else
		read_inherited(&r, counter);
	return unlikely(r.error) ? 0 : put_reading(&r, buf, room);
}

/*
 * The short cut for the count alone of a counter that has no copies: it is loaded here,
 * or it leads its group and its thread sleeps, which needs no lock. Else returns false.
 */
static bool read_count(struct perf_counter *counter, u64 *count)
{
	struct perf_counter_instance *inst = &counter->original;
	struct perf_counter_context *ctx = inst->ctx;
	unsigned int seq = raw_read_seqcount(&ctx->sched.seq);
	struct perf_counter_cpu *cpu;
	bool error;

	if (!(seq & 1) && ctx->task) {
		*count = perf_counter_peek(inst, ctx->sched.time);
		return READ_ONCE(inst->sched.leader) == inst && !inst->counts_waits &&
		       !(READ_ONCE(inst->sched.off) & (OFF_ERROR | OFF_GONE)) &&
		       !read_seqcount_retry(&ctx->sched.seq, seq);
	}

	cpu = perf_counter_try_own(ctx);
	if (unlikely(!cpu))
		return false;

	*count = perf_counter_update(inst);
	error = inst->sched.leader->sched.off & OFF_ERROR;
	perf_counter_leave_irq(cpu);
	return !error;
}

ssize_t perf_counter_read(struct file *file, char __user *buf, size_t size, loff_t *pos)
{
	int err = security_perf_counter_permission(file, MAY_READ);
	struct perf_counter *counter = file->private_data;
	u64 count;

	if (unlikely(err))
		return err;
	if (likely(!counter->event.read_format && size >= sizeof(count) &&
		   !counter->has_copies && read_count(counter, &count)))
		return put_user(count, (u64 __user *)buf) ?: sizeof(count);
	return read_in_full(counter, buf, size);
}
