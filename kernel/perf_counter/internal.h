/* SPDX-License-Identifier: GPL-2.0 */
/*
 * What the files of the core call in one another. A function that takes a
 * counter, a CPU or a time runs as the owner of the context; one that takes a
 * descriptor may sleep, unless it says otherwise.
 */
#ifndef _KERNEL_PERF_COUNTER_INTERNAL_H
#define _KERNEL_PERF_COUNTER_INTERNAL_H

#include <linux/percpu.h>
#include <linux/sched/clock.h>

#include "types.h"

struct file;
struct poll_table_struct;

#define for_each_step(pos, first, next) \
	for (typeof(pos) *__pos = &(pos), __at = (first); (*__pos = __at); __at = next(__at))

#define member_after(counter)	((counter)->next)
#define for_each_in_group(member, leader)	for_each_step(member, leader, member_after)

#define for_each_group(leader, ctx) \
	list_for_each_entry(leader, &(ctx)->groups, group_node)

/* The body may stop counters: one that leaves the list keeps its way forward. */
#define for_each_active(counter, ctx, source) \
	hlist_for_each_entry(counter, &(ctx)->active[source], active_node)

static inline struct perf_counter_context *first_loaded(const struct perf_counter_cpu *cpu)
{
	return cpu->wide ?: cpu->thread;
}

static inline struct perf_counter_context *loaded_after(const struct perf_counter_context *ctx)
{
	return ctx->task ? NULL : ctx->cpu->thread;
}

#define for_each_loaded(ctx, cpu)	for_each_step(ctx, first_loaded(cpu), loaded_after)

#define for_each_slot(slot, mask) \
	for (u32 __left = (mask); __left && (slot = __ffs(__left), true); __left &= __left - 1)

static inline bool is_leader(const struct perf_counter *counter)
{
	return counter->leader == counter;
}

static inline bool is_original(const struct perf_counter *counter)
{
	return counter == &counter->desc->counter;
}

static inline bool is_clock(const struct perf_counter *counter)
{
	return counter->source == SOURCE_CLOCK || counter->source == SOURCE_TIMER;
}

/* Does it move by itself, and need an interrupt to tell of an overflow? */
static inline bool runs_freely(const struct perf_counter *counter)
{
	return counter->source <= SOURCE_TIMER;
}

static inline bool is_due(const struct perf_counter *counter)
{
	return counter->period && (s64)(counter->count - counter->due) >= 0;
}

static inline struct perf_counter_context *root_of(const struct perf_counter_desc *desc)
{
	return desc->counter.ctx;
}

static __always_inline u64 perf_counter_now(const struct perf_counter_context *ctx)
{
	return ctx->time + (likely(ctx->cpu) ? local_clock() : 0);
}

/* What a clock shows when the time of its context is @now. */
static inline u64 clock_at(const struct perf_counter *counter, u64 now)
{
	const struct perf_counter_context *ctx = counter->ctx;
	const struct perf_counter_cpu *cpu = READ_ONCE(ctx->cpu);

	if (likely(!(counter->excluded & MODE_IRQ)))
		return now;
	return (cpu && cpu->irq_since ? ctx->time + cpu->irq_since : now) - ctx->irq_time;
}

/* cpu.c */
DECLARE_PER_CPU_ALIGNED(struct perf_counter_cpu, perf_counter_cpus);
void perf_counter_start_tick(struct perf_counter_cpu *cpu);
int perf_counter_init_cpus(void);

/* interrupt.c */
void perf_counter_replay(struct perf_counter_cpu *cpu);

/*
 * Every use of a loaded context lies between these two, with interrupts off. An
 * NMI that lands there leaves a note, and perf_counter_leave() does its work.
 */
static __always_inline struct perf_counter_cpu *perf_counter_enter(void)
{
	struct perf_counter_cpu *cpu = this_cpu_ptr(&perf_counter_cpus);

	lockdep_assert_irqs_disabled();
	WRITE_ONCE(cpu->busy, true);
	barrier();
	return cpu;
}

static __always_inline void perf_counter_leave(struct perf_counter_cpu *cpu)
{
	barrier();
	WRITE_ONCE(cpu->busy, false);
	if (unlikely(READ_ONCE(cpu->deferred)))
		perf_counter_replay(cpu);
}

static inline void perf_counter_assert_entered(void)
{
	lockdep_assert_once(raw_cpu_read(perf_counter_cpus.busy));
}

/* context.c */
typedef void (*perf_counter_fn)(struct perf_counter *counter, void *arg);

void perf_counter_task_call(struct task_struct *task, void (*fn)(void *), void *arg);
void perf_counter_ctx_call(struct perf_counter_context *ctx, void (*fn)(void *), void *arg);
void perf_counter_call(struct perf_counter *counter, perf_counter_fn fn, void *arg);
void perf_counter_ctx_init(struct perf_counter_context *ctx);
struct perf_counter_context *perf_counter_ctx_for_child(struct task_struct *child);
struct perf_counter_context *perf_counter_ctx_pin_current(void);
struct perf_counter_context *perf_counter_ctx_pin(struct task_struct *task, int cpu);
void perf_counter_ctx_unpin(struct perf_counter_context *ctx);
void perf_counter_ctx_detach(struct perf_counter_context *ctx);
bool perf_counter_ctx_lose_users(struct perf_counter_context *ctx, unsigned int nr);
void perf_counter_ctx_put(struct perf_counter_context *ctx);
void perf_counter_init_contexts(void);

/* switch.c */
void perf_counter_ctx_load(struct perf_counter_cpu *cpu, struct perf_counter_context *ctx);
void perf_counter_ctx_unload(struct perf_counter_context *ctx);

/* counter.c */
void perf_counter_init(struct perf_counter *counter, struct perf_counter_desc *desc);
struct perf_counter_desc *perf_counter_create(const struct perf_counter_hw_event *event,
					      bool on_thread, int cpu);
int perf_counter_install(struct perf_counter_desc *desc, struct task_struct *task, int cpu,
			 struct perf_counter_desc *leader);
void perf_counter_close(struct perf_counter_desc *desc);
void perf_counter_desc_put(struct perf_counter_desc *desc);

/* group.c */
void perf_counter_activate(struct perf_counter *leader, u64 now);
void perf_counter_deactivate(struct perf_counter *leader, u64 now);
void perf_counter_turn_on(struct perf_counter *counter, u8 reasons, u64 now);
void perf_counter_turn_off(struct perf_counter *counter, u8 reason, u64 now);
void perf_counter_start_group(struct perf_counter *leader, u64 now);
void perf_counter_stop_group(struct perf_counter *leader, u64 now);

/* members.c */
void perf_counter_add(struct perf_counter *counter, void *leader);
bool perf_counter_remove(struct perf_counter *counter);
void perf_counter_set_mapped(struct perf_counter *counter);

/* plan.c */
struct perf_counter_plan {
	u32 used;
	bool closed;			/* by an exclusive group */
	u16 allowed[PERF_COUNTER_MAX_SLOTS];
	struct perf_counter *counters[PERF_COUNTER_MAX_SLOTS];
};

extern u32 perf_counter_reserved;

static inline u32 perf_counter_allowed_slots(const struct perf_counter *counter)
{
	return counter->desc->hw.slots & ~(counter->ctx->task ? perf_counter_reserved : 0);
}

static inline void perf_counter_set_slot(struct perf_counter *counter, unsigned int slot)
{
	counter->slot = slot;
	counter->slot_bit = BIT(slot);
}

static inline void perf_counter_plan_init(struct perf_counter_plan *plan)
{
	plan->used = 0;
	plan->closed = false;
}

bool perf_counter_plan_counter(struct perf_counter_plan *plan, struct perf_counter *counter);
bool perf_counter_plan_group(struct perf_counter_plan *plan, struct perf_counter *leader,
			     bool disabled_too);

/* schedule.c */
void perf_counter_unplace(struct perf_counter_context *ctx, u64 now);
void perf_counter_end_turn(struct perf_counter_context *ctx, u64 now, bool chose_first);
void perf_counter_replan(struct perf_counter_cpu *cpu, u64 clock);
void perf_counter_rotate(struct perf_counter_cpu *cpu);
void perf_counter_reserve(unsigned int nr);

/* Follows each change to the groups of @ctx, except in an overflow. */
static inline void perf_counter_resched(struct perf_counter_context *ctx, u64 now)
{
	struct perf_counter_cpu *cpu = ctx->cpu;

	if (cpu && unlikely((ctx->plan & PLAN_STALE) | cpu->crowded))
		perf_counter_replan(cpu, now - ctx->time);
}

/* Give @counter a reason to be off, or take reasons away, with all that follows. */
static __always_inline void perf_counter_toggle(struct perf_counter *counter, bool on, u8 reasons)
{
	u64 now = perf_counter_now(counter->ctx);

	if (on)
		perf_counter_turn_on(counter, reasons, now);
	else
		perf_counter_turn_off(counter, reasons, now);
	perf_counter_resched(counter->ctx, now);
}

/* claim.c */
extern bool perf_counter_pmu_claimed;
int perf_counter_get_pmu(struct perf_counter_desc *desc, bool on_thread);
void perf_counter_put_pmu(struct perf_counter_desc *desc);

/* overcommit.c */
extern bool perf_counter_overcommit;
bool perf_counter_needs_turns(struct perf_counter_desc *desc);

/* read.c */
ssize_t perf_counter_read(struct file *file, char __user *buf, size_t size, loff_t *pos);

/* control.c */
int perf_counter_enable(struct perf_counter_desc *desc);
int perf_counter_disable(struct perf_counter_desc *desc);
int perf_counter_refresh(struct perf_counter_desc *desc, int overflows);
int perf_counter_reset(struct perf_counter_desc *desc);
int perf_counter_set_count(struct perf_counter_desc *desc, u64 count);
int perf_counter_set_period(struct perf_counter_desc *desc, u64 period);
void perf_counter_begin_period(struct perf_counter *counter, u64 length);

/* inherit.c */
void perf_counter_close_copies(struct perf_counter_desc *desc);
void perf_counter_init_inherit(void);

/* software.c */
int perf_counter_get_software(struct perf_counter_desc *desc, u64 id, bool on_thread);
void perf_counter_hit(struct perf_counter_context *ctx, enum perf_counter_source source,
		      u64 nr, unsigned long ip);
void perf_counter_attend(struct perf_counter *counter, const struct perf_counter_site *site);

/* clock.c */
#define MIN_CLOCK_PERIOD	(10 * NSEC_PER_USEC)

static inline u64 perf_counter_clamp_period(const struct perf_counter *counter, u64 period)
{
	return is_clock(counter) ? max_t(u64, period, MIN_CLOCK_PERIOD) : period;
}

void perf_counter_update_clock(struct perf_counter *counter, u64 now);
void perf_counter_arm_clock(struct perf_counter *counter);
enum hrtimer_restart perf_counter_clock_timer(struct hrtimer *timer);

/* tracepoint.c */
#ifdef CONFIG_PERF_COUNTER_TRACEPOINTS
int perf_counter_get_tracepoint(struct perf_counter_desc *desc, u64 id);
void perf_counter_put_tracepoint(struct perf_counter_desc *desc);
#else
static inline int perf_counter_get_tracepoint(struct perf_counter_desc *desc, u64 id)
{
	return -ENOENT;
}

static inline void perf_counter_put_tracepoint(struct perf_counter_desc *desc) { }
#endif

/* overflow.c */
extern int perf_counter_max_irq_rate;
void perf_counter_overflow(struct perf_counter *counter, const struct perf_counter_site *site);
void perf_counter_settle(struct perf_counter *counter);
void perf_counter_unthrottle(struct perf_counter_cpu *cpu);
void perf_counter_emit(struct perf_counter *counter,
		       const struct perf_counter_event_header *record);

#define PRESSURE_STEP	BIT(19)	/* the most cycles that a handler adds, if its host stalls */

/*
 * A rate cannot save a slow CPU from a clock, or from a counter whose period the
 * kernel uses up on its way out of the interrupt. So such handlers are timed, from
 * @start until now. Pressure builds while they take over a quarter of the CPU.
 */
static __always_inline void perf_counter_note_cost(struct perf_counter_cpu *cpu, cycles_t start)
{
	cycles_t end = get_cycles();
	s64 excess = 4 * (s64)(end - start) - (s64)(end - cpu->last_handled);

	cpu->pressure = max_t(s64, cpu->pressure + min_t(s64, excess, PRESSURE_STEP), 0);
	cpu->last_handled = end;
}

/* Only the copies of an inherited counter can meet here, from different CPUs. */
static __always_inline void perf_counter_lock_output(struct perf_counter_desc *desc)
{
	perf_counter_assert_entered();
	if (desc->event.inherit)
		arch_spin_lock(&desc->lock);
}

static __always_inline void perf_counter_unlock_output(struct perf_counter_desc *desc)
{
	if (desc->event.inherit)
		arch_spin_unlock(&desc->lock);
}

/* sample.c */
const struct perf_counter_event_header *
perf_counter_build_sample(struct perf_counter *counter, const struct perf_counter_site *site);
void perf_counter_task_ids(const struct perf_counter_desc *desc, struct task_struct *task,
			   u32 *pid, u32 *tid);

/* ring.c */
bool perf_counter_ring_write(struct perf_counter_ring *ring,
			     const struct perf_counter_event_header *record);
void perf_counter_ring_lose(struct perf_counter_ring *ring, u64 samples, u64 others);
void perf_counter_ring_flush_lost(struct perf_counter_ring *ring);
bool perf_counter_ring_unread(struct perf_counter_ring *ring, bool news);

/* page.c */
void __perf_counter_publish(struct perf_counter *leader);
void __perf_counter_publish_count(struct perf_counter *counter);

/* Bring up to date all control pages of @leader's group. */
static inline void perf_counter_publish(struct perf_counter *leader)
{
	if (leader->mapped)
		__perf_counter_publish(leader);
}

/* The same, when only the count or the register of an active @counter changed. */
static inline void perf_counter_publish_count(struct perf_counter *counter)
{
	if (counter->leader->mapped && counter->desc->sole_task)
		__perf_counter_publish_count(counter);
}

/* mmap.c */
int perf_counter_map(struct perf_counter_desc *desc, struct vm_area_struct *vma);
void perf_counter_free_pages(struct perf_counter_ring *ring);

/* notify.c */
enum perf_counter_news {
	NEWS_READY,		/* for the next poll() */
	NEWS_SPENT,		/* the last signal to be sent is a POLL_HUP */
	NEWS_SLOW,		/* wake by way of the timer */
	NEWS_STOPPED,		/* a thread waits for RESTART */
	NEWS_ENDED,		/* the thread and all copies are gone */
};

void perf_counter_notify(struct perf_counter *counter, bool spent);
void perf_counter_notify_end(struct perf_counter_desc *desc);
__poll_t perf_counter_poll(struct file *file, struct poll_table_struct *wait);
void perf_counter_notify_init(struct perf_counter_desc *desc);
void perf_counter_notify_close(struct perf_counter_desc *desc);

/* errand.c */
bool perf_counter_may_stop(const struct perf_counter *counter);
void perf_counter_ask(struct perf_counter *counter, u8 errand);
void perf_counter_ask_signal(struct perf_counter *counter, bool spent);
int perf_counter_restart(struct perf_counter_desc *desc);

/* access.c */
extern int perf_counter_paranoid;
int perf_counter_may_open(const struct perf_counter_hw_event *event, bool on_thread);
int perf_counter_may_watch(const struct perf_counter_desc *desc, struct task_struct *task);
void perf_counter_note_opener(struct perf_counter_desc *desc);
bool perf_counter_is_imposed(const struct perf_counter_desc *desc);

/* sysfs.c */
int perf_counter_init_sysfs(void);

static inline unsigned int perf_counter_event_type(const struct perf_counter_hw_event *event)
{
	return event->config & PERF_COUNTER_RAW_FLAG ? PERF_COUNTER_TYPE_HARDWARE :
						       event->config >> PERF_COUNTER_TYPE_SHIFT;
}

#endif /* _KERNEL_PERF_COUNTER_INTERNAL_H */
