// SPDX-License-Identifier: GPL-2.0
#include "buffer/page.h"
#include "hw/count.h"
#include "sample/period.h"
#include "sched/totals.h"
#include "sched/visit.h"

/* The period goes on as if nothing had happened. */
static void change_count(struct perf_counter_instance *inst, u64 count, u64 now)
{
	u64 events = count - perf_counter_update_at(inst, now);

	perf_counter_add_events(inst, events);
	perf_counter_shift_period(inst, events, 0);
}

static void zero_times(struct perf_counter_instance *inst, u64 now)
{
	u64 running = perf_counter_time_running(inst, now);

	inst->sched.enabled -= perf_counter_time_enabled(inst, now);
	inst->sched.running -= running;
	perf_counter_shift_period(inst, 0, -running);
}

static void set_count(struct perf_counter_instance *inst, void *count)
{
	change_count(inst, is_original(inst) ? *(u64 *)count : 0, perf_counter_now(inst->ctx));
	inst->counter->sched.exited.count = 0;
	perf_counter_publish(inst->sched.leader);
}

void perf_counter_set_count(struct perf_counter *counter, u64 count)
{
	perf_counter_apply(counter, set_count, &count);
}

static void reset(struct perf_counter_instance *inst, void *unused)
{
	struct perf_counter_instance *member, *end = is_leader(inst) ? NULL : inst->sched.next;
	u64 now = perf_counter_now(inst->ctx);

	for (member = inst; member != end; member = member->sched.next) {
		change_count(member, 0, now);
		zero_times(member, now);
		if (is_original(member))
			member->counter->sched.exited = (struct perf_counter_totals){ };
	}
	perf_counter_publish(inst->sched.leader);
}

/* Zero the counts and times of @counter, or of its whole group if it is the leader. */
void perf_counter_reset(struct perf_counter *counter)
{
	perf_counter_apply(counter, reset, NULL);
}

/* @copy has ended, and is about to be freed. */
void perf_counter_keep_totals(const struct perf_counter_instance *copy)
{
	struct perf_counter *counter = copy->counter;

	perf_counter_assert_root_held(counter);
	counter->sched.exited.count += copy->hw.count;
	counter->sched.exited.enabled += copy->sched.enabled;
	counter->sched.exited.running += copy->sched.running;
	counter->sched.exited_in_error |= copy->sched.off & OFF_ERROR;
}
