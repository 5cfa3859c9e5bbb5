// SPDX-License-Identifier: GPL-2.0
#include <linux/ptrace.h>

#include <asm/irq_regs.h>

#include "hw/count.h"
#include "sample/cost.h"
#include "sample/notify.h"
#include "sched/group.h"
#include "source/clock.h"

/* The timer is never cancelled: with no clock left, it lapses. */
static enum hrtimer_restart clock_timer(struct hrtimer *timer)
{
	struct perf_counter_site site = { .regs = get_irq_regs(), .ip = _RET_IP_ };
	struct perf_counter_cpu *cpu = perf_counter_enter_handler();
	struct perf_counter_context *ctx;
	struct perf_counter_instance *inst;
	cycles_t start = get_cycles();

	/* Hotplug may have moved the timer here; then this is merely early. */
	for_each_loaded(ctx, cpu) {
		for_each_active(inst, ctx, SOURCE_TIMER) {
			perf_counter_update(inst);
			if (is_due(inst) && !perf_counter_skip_user_mode(inst, &site))
				perf_counter_handle_due(inst, &site);
			if (inst->sched.state == STATE_ACTIVE)
				perf_counter_arm_clock(inst);
			start = perf_counter_charge_irq(inst->counter, start);
		}
	}
	perf_counter_leave_handler(cpu);
	return HRTIMER_NORESTART;
}

void __init perf_counter_init_clock(struct perf_counter_cpu *cpu)
{
	perf_counter_init_timer(&cpu->hw.clock_timer, clock_timer, HRTIMER_MODE_ABS_PINNED_HARD);
}
