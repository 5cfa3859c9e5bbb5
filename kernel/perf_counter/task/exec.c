// SPDX-License-Identifier: GPL-2.0
/*
 * Exec: counters that wait for it start, and those that may not watch the new
 * program end.
 */
#include <linux/binfmts.h>
#include <linux/sched/coredump.h>

#include "hw/regs.h"
#include "sched/call.h"
#include "sched/turns.h"
#include "task/pin.h"
#include "task/retire.h"

static void retire_unprivileged(void *info)
{
	struct perf_counter_context *ctx = info;
	struct perf_counter_instance *leader, *member;
	u64 now = perf_counter_now(ctx);

	for_each_group(leader, ctx) {
		for_each_in_group(member, leader) {
			if (!member->counter->privileged) {
				perf_counter_retire(leader, now);
				break;
			}
		}
	}
	perf_counter_resched(ctx, now);
}

static void start_program(void *info)
{
	struct perf_counter_context *ctx = info;
	struct perf_counter_cpu *cpu = ctx->cpu;
	struct perf_counter_instance *leader, *member;
	u64 now = perf_counter_now(ctx);
	unsigned int slot;

	for_each_group(leader, ctx) {
		for_each_in_group(member, leader) {
			if (member->enable_on_exec)
				perf_counter_turn_on(member, OFF_DISABLED, now);
			member->enable_on_exec = false;
			if (member->state != STATE_ACTIVE)
				member->reg = NULL;
		}
	}
	perf_counter_resched(ctx, now);

	/* The old address space may live on, and must not see the new one's counts. */
	for_each_slot(slot, ctx->slots)
		cpu->regs[slot].process = arch_perf_counter_process();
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
	perf_counter_ctx_call(ctx, start_program, ctx);
	perf_counter_ctx_unpin(ctx);
}
