/* SPDX-License-Identifier: GPL-2.0 */
/*
 * What each CPU knows, and the section in which it owns its loaded contexts.
 *
 * The section lies between perf_counter_enter() and perf_counter_leave(), with
 * interrupts off. Only an NMI can land in it. One that does touches nothing: it
 * leaves a function in @deferred, which perf_counter_leave() calls. Both sides
 * run on one CPU, so compiler barriers order them.
 */
#ifndef _PERF_COUNTER_CORE_CPU_H
#define _PERF_COUNTER_CORE_CPU_H

#include <linux/hrtimer.h>
#include <linux/irq_work.h>
#include <linux/percpu.h>
#include <linux/perf_counter_pmu.h>

#include "core/context.h"

/* As a process that may see a value: none may. */
#define NO_PROCESS	U64_MAX

/* What a slot was last used for. @inst may be freed unless the slot is loaded. */
struct perf_counter_reg {
	struct perf_counter_instance *inst;
	u64 config;
	s64 stopped_at;			/* its value then, if the PMU may_restart */
	u64 process;			/* who may see the value that it leaves */
};

enum perf_counter_section {
	SECTION_PLAIN = 1,
	SECTION_OF_HANDLER,		/* see sample/notify.h */
};

/* Its own CPU touches it, inside the section, unless a field is marked. */
struct perf_counter_cpu {
	u8 busy;			/* an enum perf_counter_section, or 0 outside */
	bool in_irq;			/* and some slot here has exclude_irq */
	bool usable;			/* its PMU is, between coming online and dying */
	bool joined;			/* we are using that; see hw/peer.h */
	bool crowded;			/* a group may be waiting for a turn */
	bool thread_first;		/* whose turn it is to choose slots */
	bool ticking;
	bool by_nmi;			/* how overflows are routed */
	bool reroutes;			/* a start or a stop may change that */
	u8 kind;			/* of core; others may read it, and @slots */

	/* Sets of slots */
	u32 slots;			/* exist; 0 until the CPU is first online */
	u32 off_limits;			/* a thread cannot simply take */
	u32 loaded;			/* hold an active instance of a loaded context */
	u32 runnable;			/* may run at this moment */
	u32 running;			/* as the hardware was told */
	u32 programmed;			/* are set up for one of our events */
	u32 dirty;			/* hold a value */
	/* By the event that they were programmed for */
	u32 nmi, no_irq, kernel;

	/* The loaded contexts, or NULL */
	struct perf_counter_context *task_ctx;
	struct perf_counter_context *cpu_ctx;
	struct perf_counter_reg regs[PERF_COUNTER_MAX_SLOTS];
	u8 slot_use[PERF_COUNTER_MAX_SLOTS];	/* SLOT_ bits, which go with each config */

	/* See hw/peer.h */
	struct perf_counter_peer peer;
	u32 wanted;			/* slots that the peer is being moved off */
	bool peers_turn;		/* who wins a tie */
	bool lost_tie;			/* a group of ours did, at the last assignment */
	u64 tie_decided;		/* perf_counter_clock() when @peers_turn last changed */
	struct irq_work reassign_work;	/* follows what the peer has done */

	/* Written by an NMI that finds @busy set */
	void (*deferred)(struct perf_counter_cpu *cpu);
	unsigned long deferred_ip;
	unsigned long wrapped;		/* jiffies when a register was last seen to */

	u64 irq_since;			/* perf_counter_clock() as this handler began, or 0 */
	bool switching;			/* the scheduler charges the next thread by now */
	struct perf_counter *to_wake;	/* as a SECTION_OF_HANDLER ends */
	struct task_struct *worker;	/* see sample/request.h; only ever compared */
	u8 passes;			/* that it has made */
	u16 burst[2];			/* samples in this section: ordinary, privileged */

	int id;				/* [const] */
	struct hrtimer tick;		/* for turns and throttling; see sched/turns.h */
	struct irq_work tick_work;	/* starts it from any context */
	struct hrtimer clock_timer;	/* see hw/clock.h */
	u64 clock_deadline;		/* perf_counter_clock() when that is to fire */
	struct perf_counter_context ctx;
};

DECLARE_PER_CPU_ALIGNED(struct perf_counter_cpu, perf_counter_cpus);

static inline struct perf_counter_context *first_loaded(const struct perf_counter_cpu *cpu)
{
	return cpu->cpu_ctx ?: cpu->task_ctx;
}

static inline struct perf_counter_context *loaded_after(const struct perf_counter_context *ctx)
{
	return ctx->task ? NULL : ctx->cpu->task_ctx;
}

#define for_each_loaded(ctx, cpu) \
	for (typeof(ctx) *__pos = &(ctx), __at = first_loaded(cpu); (*__pos = __at); \
	     __at = loaded_after(__at))

/* Does a context that is loaded on this CPU have any use for @hook? Interrupts are off. */
static inline bool perf_counter_hook_is_used(u8 hook)
{
	const struct perf_counter_cpu *cpu = this_cpu_ptr(&perf_counter_cpus);

	return (cpu->ctx.hooks & hook) || (cpu->task_ctx && (cpu->task_ctx->hooks & hook));
}

static __always_inline struct perf_counter_cpu *perf_counter_enter_as(enum perf_counter_section how)
{
	struct perf_counter_cpu *cpu = this_cpu_ptr(&perf_counter_cpus);

	lockdep_assert_irqs_disabled();
	WRITE_ONCE(cpu->busy, how);
	barrier();
	memset(cpu->burst, 0, sizeof(cpu->burst));
	return cpu;
}

static __always_inline struct perf_counter_cpu *perf_counter_enter(void)
{
	return perf_counter_enter_as(SECTION_PLAIN);
}

void perf_counter_run_deferred(struct perf_counter_cpu *cpu);

static __always_inline void perf_counter_leave(struct perf_counter_cpu *cpu)
{
	barrier();
	WRITE_ONCE(cpu->busy, 0);
	if (unlikely(READ_ONCE(cpu->deferred)))
		perf_counter_run_deferred(cpu);
}

static inline void perf_counter_assert_entered(void)
{
	lockdep_assert_once(raw_cpu_read(perf_counter_cpus.busy));
}

static inline void perf_counter_assert_owner(const struct perf_counter_context *ctx)
{
	perf_counter_assert_entered();
	lockdep_assert_once(!ctx->cpu || ctx->cpu == raw_cpu_ptr(&perf_counter_cpus));
}

void perf_counter_init_timer(struct hrtimer *timer, enum hrtimer_restart (*fn)(struct hrtimer *),
			     enum hrtimer_mode mode);
void perf_counter_init_cpus(void);

#endif /* _PERF_COUNTER_CORE_CPU_H */
