// SPDX-License-Identifier: GPL-2.0
/*
 * Exec: counters that wait for it start, and those that may not watch the new
 * program end.
 */
#include <linux/binfmts.h>
#include <linux/sched/coredump.h>

#include "hw/regs.h"
#include "sample/stack_cache.h"
#include "sched/call.h"
#include "sched/toggle.h"
#include "sched/turns.h"
#include "task/pin.h"
#include "task/retire.h"
#include "task/signal.h"
#include "task/walk.h"

static bool sends_signals(const struct perf_counter_instance *leader, void *unused)
{
	const struct perf_counter_instance *member;

	for_each_in_group(member, leader)
		if (READ_ONCE(output_of(member->counter)->sample.fasync))
			return true;
	return false;
}

static int mute(struct perf_counter_instance *leader, void *unused)
{
	perf_counter_mute_signals(leader);
	return 0;
}

void __perf_counter_before_exec(void)
{
	static const struct perf_counter_visitor visitor = { sends_signals, mute };
	struct perf_counter_context *ctx = perf_counter_ctx_pin_current();

	if (ctx) {
		perf_counter_walk(ctx, &visitor, NULL);
		perf_counter_ctx_unpin(ctx);
	}
}

static void revoke(struct perf_counter_instance *leader, u64 now)
{
	struct perf_counter_instance *member;

	for_each_in_group(member, leader)
		WRITE_ONCE(member->counter->lifetime.revoked, true);
	perf_counter_retire(leader, now);
}

static void retire_unprivileged(void *info)
{
	struct perf_counter_context *ctx = info;
	struct perf_counter_instance *leader, *member;
	u64 now = perf_counter_now(ctx);

	for_each_group(leader, ctx) {
		for_each_in_group(member, leader) {
			if (!member->counter->opener.privileged) {
				revoke(leader, now);
				break;
			}
		}
	}
	perf_counter_resched(ctx, now);
}

static void start_program(void *info)
{
	struct perf_counter_instance *leader, *member;
	struct perf_counter_context *ctx = info;

	perf_counter_enable_on_exec(ctx);

	/* What stopped registers hold was counted for the old program. */
	for_each_group(leader, ctx)
		for_each_in_group(member, leader)
			if (member->sched.state != STATE_ACTIVE)
				perf_counter_pmu_forget(member);
	perf_counter_pmu_note_exec(ctx->sched.cpu, ctx->sched.slots);
}

void __perf_counter_exec(struct linux_binprm *bprm)
{
	struct perf_counter_context *ctx = perf_counter_ctx_pin_current();

	if (!ctx)
		return;

	if (bprm->secureexec || get_dumpable(current->mm) != SUID_DUMP_USER) {
		perf_counter_ctx_call(ctx, retire_unprivileged, ctx);
		perf_counter_fold_retired(ctx);
	}
	perf_counter_forget_stack();
	perf_counter_ctx_call(ctx, start_program, ctx);
	perf_counter_ctx_unpin(ctx);
}
