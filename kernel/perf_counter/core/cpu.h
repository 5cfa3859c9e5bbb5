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

#include "core/cgroup.h"

/* As a process that may see a value: none may. */
#define NO_PROCESS	U64_MAX

/* What a slot was last used for. @inst may be freed unless the slot is loaded. */
struct perf_counter_reg {
	struct perf_counter_instance *inst;
	u64 config;
	s64 stopped_at;			/* its value then, if the PMU may_restart */
	u64 process;			/* who may see the value that it leaves */
};

enum __packed perf_counter_section {
	SECTION_NONE,
	SECTION_PLAIN,
	SECTION_OF_HANDLER,		/* see sample/notify.h */
};

struct perf_counter_cpu_hw {
	bool usable;			/* the PMU is, between coming online and dying */
	bool joined;			/* we are using it; see hw/share.h */
	bool in_irq;			/* a handler runs, and some slot has exclude_irq */
	bool by_nmi;			/* overflows are routed as NMIs */
	bool reroutes;			/* a start or a stop may change that */
	bool regs_read;			/* followers take the last reading; see hw/count.h */
	u8 cpu_type;			/* its kind of core; other CPUs may read it, and @slots */

	/* Sets of slots: those that */
	u32 slots;			/* exist; 0 until the CPU is first online */
	u32 off_limits;			/* a thread cannot simply take */
	u32 loaded;			/* hold an active instance of a loaded context */
	u32 runnable;			/* may run at this moment */
	u32 running;			/* the hardware has been told to run */
	u32 programmed;			/* are set up for one of our events */
	u32 dirty;			/* hold a value */
	u32 nmi;			/* are set up for an event that asks for NMIs, */
	u32 no_irq;			/* for one that leaves out interrupt handlers, */
	u32 kernel;			/* and for one that counts the kernel */

	unsigned long last_overflow;	/* in jiffies, when we last saw a register pass zero */
	struct perf_counter_reg regs[PERF_COUNTER_MAX_SLOTS];
	u8 slot_use[PERF_COUNTER_MAX_SLOTS];	/* SLOT_ bits, which go with each config */

	/* See hw/share.h */
	struct perf_counter_perf_state perf;
	u32 wanted;			/* slots that perf_events is being moved off */
	bool perf_wins;			/* it is perf_events' turn to win a tie */
	u64 tie_decided;		/* perf_counter_clock() when that last changed */

	u64 irq_since;			/* perf_counter_clock() as this handler began, or 0 */
	struct hrtimer clock_timer;	/* see hw/clock.h */
	u64 clock_deadline;		/* perf_counter_clock() when that is to fire */
};

struct perf_counter_cpu_sample {
	u16 burst[2];			/* samples in this section: ordinary, privileged */
	u8 passes;			/* that @worker has made; see sample/request.h */
	struct task_struct *worker;	/* is only ever compared */
	struct perf_counter *to_wake;	/* as a SECTION_OF_HANDLER ends */
};

struct perf_counter_cpu_sched {
	/* The loaded contexts, or NULL */
	struct perf_counter_context *task_ctx;
	struct perf_counter_context *cpu_ctx;

	bool switching;			/* the scheduler already charges the next thread */
	bool crowded;			/* a group may be waiting for a turn */
	bool thread_first;		/* it is the thread's turn to choose slots first */
	bool lost_tie;			/* a group lost to perf_events at the last assignment */
	bool ticking;			/* @tick is queued */

	/* The owner of the CPU's context changes these; see sched/cgroup.h */
	struct cgroup *cgroup[NR_CGROUP_KINDS];	/* may be freed if there are no such copies */
	unsigned int nr_cgroup_copies[NR_CGROUP_KINDS];
	struct list_head shared;	/* the leaders of shared groups */

	u64 lent_at;			/* perf_counter_clock() when a guest took the PMU */
	struct hrtimer tick;		/* for turns and throttling; see sched/turns.h */
	struct irq_work reassign_work;	/* follows what perf_events has done */
};

/*
 * Its own CPU touches it, inside the section, unless a field is marked. The first line
 * has what each switch and sample needs, and that of @hw what the registers need.
 */
struct perf_counter_cpu {
	enum perf_counter_section section;
	int id;				/* [const] */
	void (*deferred)(struct perf_counter_cpu *cpu);	/* by an NMI that lands in a section */

	struct perf_counter_cpu_sample sample;
	struct perf_counter_cpu_sched sched;
	unsigned long deferred_ip;	/* where that NMI landed */
	struct perf_counter_cpu_hw hw ____cacheline_aligned;
	struct irq_work tick_work;	/* [atomic] any layer can have the tick started so */
	struct perf_counter_context ctx;
};

DECLARE_PER_CPU_ALIGNED(struct perf_counter_cpu, perf_counter_cpus);

/* The CPU whose own context @ctx is, loaded or not */
static inline struct perf_counter_cpu *cpu_with(const struct perf_counter_context *ctx)
{
	return container_of(ctx, struct perf_counter_cpu, ctx);
}

static inline struct perf_counter_context *first_loaded(const struct perf_counter_cpu *cpu)
{
	return cpu->sched.cpu_ctx ?: cpu->sched.task_ctx;
}

static inline struct perf_counter_context *loaded_after(const struct perf_counter_context *ctx)
{
	return ctx->task ? NULL : ctx->sched.cpu->sched.task_ctx;
}

#define for_each_loaded(ctx, cpu) \
	for (typeof(ctx) *__pos = &(ctx), __at = first_loaded(cpu); (*__pos = __at); \
	     __at = loaded_after(__at))

/* Does a context that is loaded on this CPU have any use for @hook? Interrupts are off. */
static inline bool perf_counter_hook_is_used(u8 hook)
{
	const struct perf_counter_cpu *cpu = this_cpu_ptr(&perf_counter_cpus);
	const struct perf_counter_context *ctx = cpu->sched.task_ctx;

	return (cpu->ctx.sched.hooks & hook) || (ctx && (ctx->sched.hooks & hook));
}

static inline struct perf_counter_cpu *perf_counter_enter_as(enum perf_counter_section how)
{
	struct perf_counter_cpu *cpu = this_cpu_ptr(&perf_counter_cpus);

	lockdep_assert_irqs_disabled();
	WRITE_ONCE(cpu->section, how);
	barrier();
	memset(cpu->sample.burst, 0, sizeof(cpu->sample.burst));
	return cpu;
}

static inline struct perf_counter_cpu *perf_counter_enter(void)
{
	return perf_counter_enter_as(SECTION_PLAIN);
}

void perf_counter_run_deferred(struct perf_counter_cpu *cpu);

static inline void perf_counter_leave(struct perf_counter_cpu *cpu)
{
	barrier();
	WRITE_ONCE(cpu->section, SECTION_NONE);
	if (unlikely(READ_ONCE(cpu->deferred)))
		perf_counter_run_deferred(cpu);
}

static inline void perf_counter_assert_entered(void)
{
	lockdep_assert_once(raw_cpu_read(perf_counter_cpus.section));
}

static inline void perf_counter_assert_owner(const struct perf_counter_context *ctx)
{
	perf_counter_assert_entered();
	lockdep_assert_once(!ctx->sched.cpu || ctx->sched.cpu == raw_cpu_ptr(&perf_counter_cpus));
}

void perf_counter_init_timer(struct hrtimer *timer, enum hrtimer_restart (*fn)(struct hrtimer *),
			     enum hrtimer_mode mode);
void perf_counter_init_cpus(void);

#endif /* _PERF_COUNTER_CORE_CPU_H */
