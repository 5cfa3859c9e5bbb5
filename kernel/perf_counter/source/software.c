// SPDX-License-Identifier: GPL-2.0
/*
 * Software events: faults, context switches and migrations. An event adds one to
 * each instance on the matching list of the loaded contexts. Those lists belong
 * to the contexts, so a switch has nothing to do for these instances.
 */
#include <linux/perf_counter.h>
#include <linux/ptrace.h>

#include "core/cpu.h"
#include "hw/count.h"
#include "sched/advance.h"

DEFINE_STATIC_KEY_DEFERRED_FALSE(perf_counter_faults, HZ);
DEFINE_STATIC_KEY_DEFERRED_FALSE(perf_counter_faults_done, HZ);
DEFINE_STATIC_KEY_DEFERRED_FALSE(perf_counter_cpu_switches, HZ);

static void hit_cpu(enum perf_counter_source source, unsigned long ip)
{
	struct perf_counter_cpu *cpu = perf_counter_enter();

	if (cpu->sched.cpu_ctx)
		perf_counter_advance(cpu->sched.cpu_ctx, source, 1, ip);
	perf_counter_leave(cpu);
}

void __perf_counter_cpu_switch(void)
{
	hit_cpu(SOURCE_SWITCHES, _RET_IP_);
}

void __perf_counter_cpu_migration(void)
{
	current->perf_counter_migrated = false;
	hit_cpu(SOURCE_MIGRATIONS, _RET_IP_);
}

static u8 mode_of(struct pt_regs *regs)
{
	return user_mode(regs) ? MODE_USER : MODE_KERNEL;
}

static struct perf_counter_instance *
first_active(struct perf_counter_context *ctx, enum perf_counter_source source)
{
	if (!ctx)
		return NULL;
	return hlist_entry_safe(ctx->sched.active[source].first, struct perf_counter_instance,
				sched.active_node);
}

static inline void fault_from(struct perf_counter_instance *inst,
			      const struct perf_counter_site *site)
{
	hlist_for_each_entry_from(inst, sched.active_node) {
		if ((inst->excluded & mode_of(site->regs)) || inst->sched.state != STATE_ACTIVE)
			continue;
		perf_counter_add_events(inst, 1);
		if (likely(inst->sched.needs_slow_path))
			perf_counter_advanced(inst, site);
	}
}

/* Count a fault for the thread from @inst on, and then for the CPU. */
static noinline void fault_in_full(struct pt_regs *regs, unsigned long address,
				   struct perf_counter_instance *inst,
				   enum perf_counter_source source)
{
	struct perf_counter_site site = { .regs = regs, .addr = address };
	struct perf_counter_cpu *cpu = perf_counter_enter();
	struct perf_counter_context *next = cpu->sched.cpu_ctx;

	do {
		fault_from(inst, &site);
		inst = first_active(next, source);
		next = NULL;
	} while (inst);
	perf_counter_leave(cpu);
}

/* An addition cannot upset an NMI, so plain counters do without perf_counter_enter(). */
static inline void
fault(enum perf_counter_source source, struct pt_regs *regs, unsigned long address)
{
	struct perf_counter_instance *inst;

	local_irq_disable();
	inst = first_active(__this_cpu_read(perf_counter_cpus.sched.task_ctx), source);
	hlist_for_each_entry_from(inst, sched.active_node) {
		if (unlikely(inst->sched.needs_slow_path))
			break;
		if (!(inst->excluded & mode_of(regs)))
			perf_counter_add_events(inst, 1);
	}
	if (unlikely(inst || __this_cpu_read(perf_counter_cpus.ctx.sched.active[source].first)))
		fault_in_full(regs, address, inst, source);
	local_irq_enable();
}

void __perf_counter_fault(struct pt_regs *regs, unsigned long address)
{
	fault(SOURCE_FAULTS, regs, address);
}

void __perf_counter_fault_done(struct pt_regs *regs, unsigned long address, bool major)
{
	fault(major ? SOURCE_MAJOR_FAULTS : SOURCE_MINOR_FAULTS, regs, address);
}
