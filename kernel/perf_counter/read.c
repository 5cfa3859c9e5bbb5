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
	bool error;
};

static __always_inline void add_times(struct reading *r, const struct perf_counter *counter)
{
	u64 now = perf_counter_now(counter->ctx);

	r->enabled += counter->enabled + (counter->state != STATE_OFF ? now : 0);
	r->running += counter->running + (counter->state == STATE_ACTIVE ? now : 0);
}

/* Start a reading with the original, which is a leader if the group is wanted. */
static __always_inline void read_original(struct reading *r, struct perf_counter *counter,
					  u64 format)
{
	struct perf_counter *member;
	unsigned int nr = 0;

	if (format & PERF_COUNTER_FORMAT_GROUP) {
		for_each_in_group(member, counter)
			r->words[HEADING + nr++] = perf_counter_update(member);
	} else {
		r->words[HEADING + nr++] = perf_counter_update(counter);
	}
	r->nr = nr;
	r->error = counter->leader->off & OFF_ERROR;

	if (format & PERF_COUNTER_FORMAT_TIMES) {
		r->enabled = 0;
		r->running = 0;
		add_times(r, counter);
	}
}

struct sum {
	struct reading *reading;
	u64 format;
};

static void add_one(struct perf_counter *counter, void *info)
{
	struct sum *sum = info;
	struct reading *r = sum->reading;
	struct perf_counter *member;

	if (is_original(counter)) {
		read_original(r, counter, sum->format);
		return;
	}

	/* A copy lacks the members that were opened after it was made. */
	if (sum->format & PERF_COUNTER_FORMAT_GROUP) {
		for_each_in_group(member, counter)
			r->words[HEADING + member->desc->counter.position] +=
				perf_counter_update(member);
	} else {
		r->words[HEADING] += perf_counter_update(counter);
	}
	r->error |= counter->leader->off & OFF_ERROR;
	add_times(r, counter);
}

/* The mutex keeps copies from exiting, so each is met alive or in the total. */
static noinline void read_all(struct reading *r, struct perf_counter_desc *desc)
{
	struct sum sum = { r, desc->event.read_format | PERF_COUNTER_FORMAT_TIMES };
	struct perf_counter *counter = &desc->counter;
	unsigned int i;

	guard(mutex)(&root_of(desc)->mutex);
	if (sum.format & PERF_COUNTER_FORMAT_GROUP)
		desc = counter->leader->desc;

	perf_counter_call(&desc->counter, add_one, &sum);
	list_for_each_entry(counter, &desc->copies, copy_node) {
		perf_counter_call(counter, add_one, &sum);
		cond_resched();
	}

	for (i = 0, counter = &desc->counter; i < r->nr; i++, counter = counter->next)
		r->words[HEADING + i] += counter->desc->exited.count;
	r->enabled += desc->exited.enabled;
	r->running += desc->exited.running;
	r->error |= desc->counter.leader->desc->exited.error;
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
		read_original(&r, group ? desc->counter.leader : &desc->counter, format);
		perf_counter_leave(cpu);
		local_irq_enable();
	} else {
		read_all(&r, desc);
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
