// SPDX-License-Identifier: GPL-2.0
#include <linux/mm.h>
#include <linux/sched/mm.h>
#include <linux/sched/signal.h>
#include <linux/slab.h>

#include "buffer/ring.h"
#include "hw/count.h"
#include "sample/notify.h"
#include "sample/output.h"
#include "sample/record.h"
#include "sample/remote.h"
#include "sample/stack.h"
#include "sample/wait.h"
#include "sched/call.h"
#include "sched/wait.h"
#include "task/flush.h"

/* Forks and exits wait for us, so one flush waits only so many ticks for others' locks. */
#define PATIENCE	8

struct flush {
	struct perf_counter_remote remote;
	u64 began;
	unsigned int patience;
	bool only_stacks;

	/* Of the thread in hand */
	bool is_owed, has_memory;
	u64 left_at;

	/* Of a piece of its stack */
	unsigned long address;
	const void *data;
	unsigned int size;
	bool written;
};

/* What has become due since the flush began is left for the next, or it might never end. */
static bool is_owed(struct perf_counter_instance *inst, u64 began)
{
	if (!is_waiting(inst) || inst->ctx->lifetime.state != THREAD_ALIVE ||
	    (inst->sched.off & OFF_GONE) || !takes_overflows(inst))
		return false;

	perf_counter_update(inst);
	if (!is_due(inst))
		return false;
	return inst->sched.state != STATE_ACTIVE ||
	       (s64)(inst->hw.waited_until - (inst->hw.count - inst->sample.due) - began) < 0;
}

static void begin_thread(struct perf_counter_instance *inst, void *info)
{
	struct flush *flush = info;

	flush->left_at = inst->ctx->hw.wait->left_at;
	flush->is_owed = is_owed(inst, flush->began);
	flush->has_memory = flush->is_owed && perf_counter_remote_begin(&flush->remote, inst);
	if (flush->only_stacks)
		flush->is_owed = flush->has_memory &&
				 perf_counter_sleep_end(inst->ctx) == U64_MAX &&
				 perf_counter_remote_has_news(&flush->remote);
}

/* If not, it has taken its own samples, and what we have read may be of another wait. */
static bool has_not_run(const struct perf_counter_instance *inst, const struct flush *flush)
{
	return is_waiting(inst) && inst->ctx->hw.wait->left_at == flush->left_at &&
	       !(inst->sched.off & OFF_GONE);
}

static void write_piece(struct perf_counter_instance *inst, void *info)
{
	struct flush *flush = info;

	flush->written = has_not_run(inst, flush) &&
			 perf_counter_remote_write_stack(&flush->remote, flush->address,
							 flush->data, flush->size);
}

static bool send_piece(struct perf_counter_remote *remote, unsigned long address, const void *data,
		       unsigned int size)
{
	struct flush *flush = container_of(remote, struct flush, remote);

	flush->address = address;
	flush->data = data;
	flush->size = size;
	perf_counter_call(remote->inst, write_piece, flush);
	return flush->written;
}

static void end_thread(struct perf_counter_instance *inst, void *info)
{
	struct flush *flush = info;

	if (!has_not_run(inst, flush))
		return;

	if (!flush->only_stacks) {
		perf_counter_update(inst);
		perf_counter_sample_wait(inst, 0, &flush->remote.user);
	}
	perf_counter_remote_write_state(&flush->remote);
}

/* Is there room for @size bytes, and the samples of one wait? */
static bool has_room(const struct perf_counter *counter, size_t size)
{
	const struct perf_counter *output = output_of(counter);

	size += NR_WAIT_PARTS * sizeof(struct perf_counter_sample);
	return !perf_counter_has_ring(output) || perf_counter_has_room_for_stack(counter, size);
}

static bool lock_memory(struct flush *flush, struct mm_struct *mm)
{
	while (!mmap_read_trylock(mm)) {
		if (!flush->patience)
			return false;
		flush->patience--;
		schedule_timeout_killable(1);
	}
	return true;
}

/* Returns false, having done nothing, if the ring has no room. */
static bool read_memory(struct flush *flush, struct perf_counter_instance *inst)
{
	struct mm_struct *mm = get_task_mm(inst->ctx->task);
	bool fits = true;

	if (!mm)
		return true;
	if (lock_memory(flush, mm)) {
		fits = has_room(inst->counter, perf_counter_remote_plan(&flush->remote, mm));
		if (fits)
			perf_counter_remote_read(&flush->remote, mm, send_piece);
		mmap_read_unlock(mm);
	}
	mmput_async(mm);
	return fits;
}

static int flush_instance(struct flush *flush, struct perf_counter_instance *inst)
{
	cond_resched();
	if (fatal_signal_pending(current))
		return -EINTR;

	/* A thread that is on a CPU need not be interrupted to find that out. */
	if (READ_ONCE(inst->ctx->sched.cpu))
		return 0;

	perf_counter_call(inst, begin_thread, flush);
	if (!flush->is_owed)
		return 0;
	if (!has_room(inst->counter, 0) || (flush->has_memory && !read_memory(flush, inst)))
		return -EAGAIN;
	perf_counter_call(inst, end_thread, flush);
	perf_counter_remote_end(&flush->remote);
	return 0;
}

/* The copies of a wall clock are never dormant, so they are all on the list. */
static int flush_all(struct flush *flush, struct perf_counter *counter)
{
	struct perf_counter_instance *copy;
	int err = flush_instance(flush, &counter->original);

	list_for_each_entry(copy, &counter->sched.copies, sched.copy_node) {
		if (err)
			break;
		err = flush_instance(flush, copy);
	}
	return err;
}

static int run_flush(struct perf_counter *counter, bool only_stacks)
{
	struct flush *flush __free(kfree) = NULL;
	int err;

	if (!counter->original.counts_waits || !counter->event.irq_period)
		return 0;
	flush = kzalloc(sizeof(*flush), GFP_KERNEL);
	if (!flush)
		return -ENOMEM;

	guard(mutex)(&root_of(counter)->mutex);
	flush->patience = PATIENCE;
	flush->only_stacks = only_stacks;
	flush->began = counter->lifetime.flush_began ?: perf_counter_wall_time();
	err = flush_all(flush, counter);
	if (!only_stacks)
		counter->lifetime.flush_began = err ? flush->began : 0;

	guard(irq)();
	perf_counter_flush_lost(counter);
	if (flush->remote.notify)
		perf_counter_notify_readers(output_of(counter));
	return err;
}

/* These return -EAGAIN if the ring is too full. The next call then goes on with the rest. */
int perf_counter_flush_waits(struct perf_counter *counter)
{
	return run_flush(counter, false);
}

int perf_counter_send_sleepers_stacks(struct perf_counter *counter)
{
	return counter->event.stack_size ? run_flush(counter, true) : 0;
}
