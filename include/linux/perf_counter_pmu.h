/* SPDX-License-Identifier: GPL-2.0 */
/*
 * Performance counters: what the core and an architecture ask of each other.
 *
 * The core sees a PMU as a few slots, each a register that counts upwards and
 * interrupts when it passes from -1 to 0. It decides which counter has which
 * slot and does all of the arithmetic; the back end only talks to hardware.
 *
 * The slots have another user, perf_events. On each CPU a slot belongs to one side
 * at a time, and passes to the other by rank.
 */
#ifndef _LINUX_PERF_COUNTER_PMU_H
#define _LINUX_PERF_COUNTER_PMU_H

#include <linux/types.h>
#include <uapi/linux/perf_counter.h>

#include <asm/perf_counter.h>

struct mm_struct;
struct pt_regs;

#define PERF_COUNTER_MAX_SLOTS	24

/*
 * A CPU's type is its kind of core. In a hybrid that is &enum perf_counter_core_type
 * less one, and elsewhere it is 0.
 */
#define PERF_COUNTER_MAX_CPU_TYPES	2

/**
 * struct perf_counter_hw - a hardware event as one kind of core understands it
 * @config: for &perf_counter_pmu.program; not 0
 * @slots: those that could count it, if they exist; the core prefers low ones
 * @min_period: a register may not start closer than this to its overflow
 * @period_mask: bits that must be clear in that distance
 * @refusal: for the core: why @slots is 0, from &enum perf_counter_reason
 */
struct perf_counter_hw {
	u64 config;
	u32 slots;
	u16 min_period;
	u8 period_mask;
	u8 refusal;
};

/* Who gets a slot when they are short, best first. Flexible groups of a rank take turns. */
enum perf_counter_rank {
	PERF_COUNTER_RANK_WATCHDOG,
	PERF_COUNTER_RANK_PRIVILEGED_PINNED,
	PERF_COUNTER_RANK_PRIVILEGED_FLEXIBLE,
	PERF_COUNTER_RANK_PINNED,
	PERF_COUNTER_RANK_FLEXIBLE,
	PERF_COUNTER_NR_RANKS
};

static inline enum perf_counter_rank perf_counter_rank(bool privileged, bool pinned)
{
	return (privileged ? PERF_COUNTER_RANK_PRIVILEGED_PINNED : PERF_COUNTER_RANK_PINNED) +
	       !pinned;
}

/**
 * struct perf_counter_perf_state - what perf_events has of one CPU's PMU
 * @slots: for each rank, those that it holds by that rank or a better one
 * @present: it has events here, and so needs overflows to come as NMIs
 */
struct perf_counter_perf_state {
	u32 slots[PERF_COUNTER_NR_RANKS];
	bool present;
};

/**
 * struct perf_counter_pmu - a back end
 * @name: for sysfs and the log
 * @version: likewise
 * @nr_cpu_types: 2 on a hybrid CPU, else 1
 * @microarchitecture: for sysfs, the name of each kind of core
 * @width: the bits in a register
 * @shift: 64 less that; the core works it out
 * @slots: those that every CPU has
 * @fixed: those that count only one event, if they exist
 * @global: one write starts or stops any set of slots, and the back end stops them
 *	all around perf_counter_interrupt()
 * @may_restart: firmware can start a slot that was stopped
 * @transient: those that cost the machine something while they are programmed
 * @max_period: the farthest from its overflow that a register can start
 * @index: for each slot, the argument of arch_perf_counter_read()
 * @encode: translate an event for a kind of core, or say why not; @hw is zeroed
 * @share: get ready for CPUs to @join, or stand down once all have left; may sleep
 * @identify: return the kind of this CPU, and give its slots; NULL if all have @slots
 * @join: begin to use this CPU's PMU, and tell what perf_events has
 * @leave: stop doing so; @slots are this CPU's, and none is programmed
 * @displace: have perf_events choose its slots again, around perf_counter_kept_slots()
 * @program: make a stopped slot count an event, or with a @config of 0 nothing
 * @write: set a register. If the PMU is @global, it is stopped or leaves out the kernel,
 *	so that it cannot count or overflow meanwhile
 * @run: make exactly @slots run, where @before did
 * @route: have overflows come as NMIs, or as ordinary interrupts
 * @dump: log the registers of @slots
 *
 * From @identify on, operations act on this CPU, with interrupts off.
 */
struct perf_counter_pmu {
	/* Each overflow needs these. */
	void (*write)(unsigned int slot, s64 value);
	u64 max_period;
	bool global;
	u8 shift;
	u32 index[PERF_COUNTER_MAX_SLOTS];

	const char *name;
	unsigned int version;
	unsigned int nr_cpu_types;
	const char *microarchitecture[PERF_COUNTER_MAX_CPU_TYPES];
	unsigned int width;
	u32 slots;
	u32 fixed;
	bool may_restart;
	u32 transient;

	enum perf_counter_reason (*encode)(const struct perf_counter_hw_event *event,
					   unsigned int type, struct perf_counter_hw *hw);
	void (*share)(bool on);

	unsigned int (*identify)(u32 *slots);
	void (*join)(struct perf_counter_perf_state *perf);
	void (*leave)(u32 slots);
	void (*displace)(void);
	void (*program)(unsigned int slot, u64 config);
	void (*run)(u32 slots, u32 before);
	void (*route)(bool nmi);
	void (*dump)(u32 slots);
};

/* get_cycles() * @mult >> @shift is in nanoseconds. */
struct perf_counter_user_clock {
	u32 mult;
	u32 shift;
};

/* The core provides these. */
void perf_counter_register_pmu(const struct perf_counter_pmu *pmu);
bool perf_counter_interrupt(struct pt_regs *regs);
unsigned long perf_counter_last_overflow(void);
u32 perf_counter_kept_slots(enum perf_counter_rank rank, bool by_right);
void perf_counter_perf_changed(const struct perf_counter_perf_state *perf);
u32 perf_counter_scrub(u64 process);
void perf_counter_republish(void);
void perf_counter_reprogram(void);
void perf_counter_cpu_dying(void);

/* User stacks are compared and sent in blocks of this size. */
#define PERF_COUNTER_STACK_BLOCK	(16 * sizeof(long))

/* Addresses of user memory, from @start up to @end. */
struct perf_counter_range {
	unsigned long start, end;
};

/* The architecture provides these, PMU or none, and the inline ones of <asm/perf_counter.h>. */
void arch_perf_counter_mapped(struct mm_struct *mm, bool mapped);
bool arch_perf_counter_can_rdpmc(struct mm_struct *mm);
bool arch_perf_counter_user_can_read(void);
u64 arch_perf_counter_process(void);
bool arch_perf_counter_user_clock(struct perf_counter_user_clock *clock);
bool arch_perf_counter_user_regs(struct pt_regs *regs, u64 *dwarf);
unsigned long arch_perf_counter_interrupted_sp(struct pt_regs *regs, unsigned long *fp);
unsigned long arch_perf_counter_go_stacks(struct pt_regs *regs, unsigned long most,
					  struct perf_counter_range *outer);
unsigned long arch_perf_counter_go_interrupted(struct pt_regs *regs, unsigned long sp,
					       unsigned long fp, unsigned long most,
					       struct perf_counter_range *outer);
unsigned long arch_perf_counter_changed_blocks(const void __user *user, const void *known,
					       size_t size);
unsigned int arch_perf_counter_user_frames(struct pt_regs *regs, u64 *ips, unsigned int max);

#endif /* _LINUX_PERF_COUNTER_PMU_H */
