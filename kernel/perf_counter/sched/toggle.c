// SPDX-License-Identifier: GPL-2.0
#include "sched/call.h"
#include "sched/group.h"
#include "sched/toggle.h"
#include "sched/turns.h"

static __always_inline void toggle(struct perf_counter_cpu *cpu, struct perf_counter *counter,
				   bool on, u64 now)
{
	if (on)
		turn_on(cpu, &counter->original, ENABLE_CLEARS, now);
	else
		turn_off(cpu, &counter->original, DISABLE_SETS, now);
}

static __always_inline bool toggle_here(struct perf_counter *counter, bool on, int overflows)
{
	struct perf_counter_context *ctx = root_of(counter);
	struct perf_counter_cpu *cpu;
	u64 clock;

	local_irq_disable();
	cpu = READ_ONCE(ctx->cpu);
	if (unlikely(!cpu || cpu != this_cpu_ptr(&perf_counter_cpus))) {
		local_irq_enable();
		return false;
	}

	perf_counter_enter();
	if (overflows && unlikely(!perf_counter_allow(counter, overflows))) {
		perf_counter_leave_irq(cpu);
		return false;
	}
	clock = perf_counter_clock();
	toggle(cpu, counter, on, ctx->time + clock);
	if (perf_counter_needs_resched(cpu, ctx))
		perf_counter_reassign(cpu, clock);
	perf_counter_leave_irq(cpu);
	return true;
}

bool perf_counter_enable_here(struct perf_counter *counter)
{
	return toggle_here(counter, true, 0);
}

bool perf_counter_disable_here(struct perf_counter *counter)
{
	return toggle_here(counter, false, 0);
}

bool perf_counter_refresh_here(struct perf_counter *counter, int overflows)
{
	return toggle_here(counter, true, overflows);
}

/* This owns the context as sched/call.c does. */
static __always_inline bool toggle_asleep(struct task_struct *task, struct perf_counter *counter,
					  bool on)
{
	struct perf_counter_context *ctx;
	struct perf_counter_cpu *cpu;

	if (unlikely(task_curr(task)))
		return false;

	ctx = root_of(counter);
	cpu = perf_counter_enter();
	raw_write_seqcount_begin(&ctx->seq);
	toggle(NULL, counter, on, ctx->time);
	raw_write_seqcount_end(&ctx->seq);
	perf_counter_leave(cpu);
	return true;
}

int perf_counter_enable_asleep(struct task_struct *task, void *counter)
{
	return toggle_asleep(task, counter, true);
}

int perf_counter_disable_asleep(struct task_struct *task, void *counter)
{
	return toggle_asleep(task, counter, false);
}
