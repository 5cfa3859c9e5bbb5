// SPDX-License-Identifier: GPL-2.0
#include <linux/sched/signal.h>

#include "core/cpu.h"
#include "sched/assign.h"
#include "sched/call.h"
#include "sched/overcommit.h"

bool perf_counter_overcommit __read_mostly = true;

struct demand {
	struct perf_counter_assignment assignment;
	const struct perf_counter *leaving;
	struct task_struct *task;
	int cpu;
	bool fits;
};

static void add_groups(struct demand *demand, struct perf_counter_context *ctx)
{
	struct perf_counter_instance *leader;

	for_each_group(leader, ctx) {
		int cpu = leader->counter->cpu;

		if ((leader->sched.off & OFF_GONE) || leader->counter == demand->leaving)
			continue;
		if ((cpu < 0 || cpu == demand->cpu) &&
		    perf_counter_counts_on(leader, demand->assignment.cpu_type))
			demand->fits &= perf_counter_assign_group(&demand->assignment, leader,
								  true);
	}
}

static void add_thread_groups(void *info)
{
	struct demand *demand = info;

	if (demand->task->perf_counter_ctx)
		add_groups(demand, demand->task->perf_counter_ctx);
}

static bool thread_fits(const struct demand *others, struct task_struct *task)
{
	struct demand demand = *others;

	demand.task = task;
	perf_counter_task_call(task, add_thread_groups, &demand);
	return demand.fits;
}

/* Do the counters of @cpu fit with those of @task, or if NULL of any thread? */
static bool fits_on(int cpu, struct task_struct *task, const struct perf_counter *leaving)
{
	unsigned int type = READ_ONCE(per_cpu(perf_counter_cpus, cpu).hw.cpu_type);
	struct perf_counter_context *ctx = &per_cpu(perf_counter_cpus, cpu).ctx;
	struct demand demand = { .leaving = leaving, .cpu = cpu, .fits = true };
	struct task_struct *process;

	perf_counter_assign_init(&demand.assignment, type,
				 READ_ONCE(perf_counter_type_slots[type]));
	/* A CPU's groups come and go only under this mutex, so it need not be disturbed. */
	scoped_guard(mutex, &ctx->mutex)
		add_groups(&demand, ctx);
	if (task)
		return thread_fits(&demand, task);

	guard(rcu)();
	for_each_process_thread(process, task)
		if (READ_ONCE(task->perf_counter_ctx) && !thread_fits(&demand, task))
			return false;
	return demand.fits;
}

/*
 * @counter is installed already, so of two opens that race, one sees the other. It is to
 * replace the group of @leaving, unless that is NULL.
 */
bool perf_counter_needs_turns(struct perf_counter *counter, const struct perf_counter *leaving)
{
	struct perf_counter_context *ctx = root_of(counter);
	int cpu;

	if (!ctx->task && !counter->on_cpu)
		return !fits_on(cpu_with(ctx)->id, NULL, leaving);

	for_each_cpu(cpu, cpus_of(counter))
		if (!fits_on(cpu, ctx->task, leaving))
			return true;
	return false;
}
