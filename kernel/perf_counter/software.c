// SPDX-License-Identifier: GPL-2.0
/*
 * Software events: faults, context switches and migrations. An event adds one to
 * each counter on the matching list of the loaded contexts. Those lists belong
 * to the contexts, so a switch has nothing to do for these counters.
 */
#include <linux/nospec.h>
#include <linux/ptrace.h>

#include "internal.h"

DEFINE_STATIC_KEY_DEFERRED_FALSE(perf_counter_faults, HZ);
DEFINE_STATIC_KEY_DEFERRED_FALSE(perf_counter_faults_done, HZ);
DEFINE_STATIC_KEY_DEFERRED_FALSE(perf_counter_cpu_switches, HZ);

static const struct {
	enum perf_counter_source source;
	struct static_key_false_deferred *key;
} software_events[PERF_COUNTER_SW_MAX] = {
	[PERF_COUNTER_SW_CPU_CLOCK]	   = { SOURCE_CLOCK },
	[PERF_COUNTER_SW_TASK_CLOCK]	   = { SOURCE_CLOCK },
	[PERF_COUNTER_SW_PAGE_FAULTS]	   = { SOURCE_FAULTS, &perf_counter_faults },
	[PERF_COUNTER_SW_PAGE_FAULTS_MIN]  = { SOURCE_MINOR_FAULTS, &perf_counter_faults_done },
	[PERF_COUNTER_SW_PAGE_FAULTS_MAJ]  = { SOURCE_MAJOR_FAULTS, &perf_counter_faults_done },
	[PERF_COUNTER_SW_CONTEXT_SWITCHES] = { SOURCE_SWITCHES, &perf_counter_cpu_switches },
	[PERF_COUNTER_SW_CPU_MIGRATIONS]   = { SOURCE_MIGRATIONS, &perf_counter_cpu_switches },
};

int perf_counter_get_software(struct perf_counter_desc *desc, u64 id, bool on_thread)
{
	struct perf_counter *counter = &desc->counter;

	if (id >= PERF_COUNTER_SW_MAX)
		return -ENOENT;
	id = array_index_nospec((unsigned long)id, PERF_COUNTER_SW_MAX);

	counter->source = software_events[id].source;
	if (is_clock(counter) && desc->event.irq_period)
		counter->source = SOURCE_TIMER;

	/* A thread's switches and migrations come with the loading of its context. */
	if (!on_thread || software_events[id].key != &perf_counter_cpu_switches)
		desc->key = software_events[id].key;
	return 0;
}

/* A counter that samples or is mapped has just been advanced. */
void perf_counter_attend(struct perf_counter *counter, const struct perf_counter_site *site)
{
	perf_counter_publish_count(counter);
	if (is_due(counter))
		perf_counter_overflow(counter, site);
}

/* Count @nr switches or migrations, which no mode excludes. */
void perf_counter_hit(struct perf_counter_context *ctx, enum perf_counter_source source,
		      u64 nr, unsigned long ip)
{
	struct perf_counter_site site = { .ip = ip };
	struct perf_counter *counter;

	for_each_active(counter, ctx, source) {
		counter->count += nr;
		if (counter->attend)
			perf_counter_attend(counter, &site);
	}
}

static void hit_cpu(enum perf_counter_source source, unsigned long ip)
{
	struct perf_counter_cpu *cpu = perf_counter_enter();

	if (cpu->wide)
		perf_counter_hit(cpu->wide, source, 1, ip);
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

static __always_inline u8 mode_of(struct pt_regs *regs)
{
	return user_mode(regs) ? MODE_USER : MODE_KERNEL;
}

static __always_inline struct perf_counter *first_active(struct perf_counter_context *ctx,
							 enum perf_counter_source source)
{
	return ctx ? hlist_entry_safe(ctx->active[source].first, struct perf_counter, active_node) :
		     NULL;
}

static __always_inline void fault_from(struct perf_counter *counter,
				       const struct perf_counter_site *site)
{
	hlist_for_each_entry_from(counter, active_node) {
		if ((counter->excluded & mode_of(site->regs)) || counter->state != STATE_ACTIVE)
			continue;
		counter->count++;
		if (counter->attend)
			perf_counter_attend(counter, site);
	}
}

/* Count a fault for the CPU, and for the thread from @counter on. */
static noinline void fault_in_full(struct pt_regs *regs, unsigned long address,
				   struct perf_counter *counter, enum perf_counter_source source)
{
	struct perf_counter_site site = { .regs = regs, .addr = address };
	struct perf_counter_cpu *cpu = perf_counter_enter();

	fault_from(counter, &site);
	fault_from(first_active(cpu->wide, source), &site);
	perf_counter_leave(cpu);
}

/* An addition cannot upset an NMI, so plain counters do without perf_counter_enter(). */
static __always_inline void
fault(enum perf_counter_source source, struct pt_regs *regs, unsigned long address)
{
	struct perf_counter *counter;

	local_irq_disable();
	counter = first_active(__this_cpu_read(perf_counter_cpus.thread), source);
	hlist_for_each_entry_from(counter, active_node) {
		if (unlikely(counter->attend))
			break;
		if (!(counter->excluded & mode_of(regs)))
			counter->count++;
	}
	if (unlikely(counter || __this_cpu_read(perf_counter_cpus.ctx.active[source].first)))
		fault_in_full(regs, address, counter, source);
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
