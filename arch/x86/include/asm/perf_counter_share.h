/* SPDX-License-Identifier: GPL-2.0 */
/*
 * One PMU for perf_events and perf_counter.
 *
 * Each general or fixed counter belongs to one of the two at a time, and only its
 * owner touches it. What they have in common goes through here: the global
 * control, the control of the fixed counters, and the interrupt.
 *
 * None of that happens on a CPU until perf_counter first needs a register there.
 * It then joins perf_events, and leaves when the machine has had no hardware counter
 * of its own for a second. Until it joins, each hook costs one instruction.
 */
#ifndef _ASM_X86_PERF_COUNTER_SHARE_H
#define _ASM_X86_PERF_COUNTER_SHARE_H

#include <linux/jump_label.h>
#include <linux/mm_types.h>
#include <linux/percpu.h>
#include <linux/perf_counter.h>
#include <linux/perf_counter_pmu.h>
#include <linux/static_call.h>

#include <asm/msr.h>

struct cpu_hw_events;
struct perf_event;
struct perf_guest_switch_msr;

/**
 * struct x86_share - who has what of one CPU's PMU
 * @joined: perf_counter is here, and the other fields hold
 * @perf_wants_all: perf_events must see every interrupt, for its LBR or BTS
 * @holds_tsx_counter: perf_counter needs TSX transactions to abort
 * @lvt: what the local APIC's entry should hold
 * @perf_bits: perf_events' counters, as bits of the global control
 * @perf_running: those that it wants running
 * @running: those that perf_counter does, outside a guest
 * @started: the same, and those that it wants running only in a guest
 * @in_host: those that may run outside a guest
 * @paused: those that stand still for the interrupt that is being handled, or 0
 * @in_guest: those that may run in a guest. On AMD, event selects decide this and @in_host
 * @fixed_control: perf_counter's part of that MSR
 *
 * Its own CPU touches it, with interrupts off. An NMI leaves it as it was, except
 * that it may take bits out of @running, @started and @perf_running.
 */
struct x86_share {
	bool joined;
	bool perf_wants_all;
	bool holds_tsx_counter;
	u32 lvt;
	u64 perf_bits;
	u64 perf_running;
	u64 running;
	u64 started;
	u64 in_host;
	u64 paused;
	u64 in_guest;
	u64 fixed_control;
};

DECLARE_PER_CPU(struct x86_share, x86_share);
DECLARE_STATIC_KEY_FALSE(x86_share_key);

static inline u64 x86_share_global_value(const struct x86_share *share)
{
	return (share->perf_running | share->running) & ~share->paused;
}

/* An NMI may stop a counter before the write, which would start it again. */
static inline void x86_share_write_global(const struct x86_share *share, u32 msr)
{
	u64 value;

	do {
		value = x86_share_global_value(share);
		wrmsrl(msr, value);
		barrier();
	} while (unlikely(value != x86_share_global_value(share)));
}

/* For the back end */
bool x86_share_has_perf(void);
void x86_share_set_sharing(bool on);
bool x86_share_svm_is_on(void);
void x86_share_forget_reload(unsigned int idx);
void x86_share_hold_tsx_counter(bool hold);
void x86_share_describe_perf(struct perf_counter_perf_state *perf);
void x86_share_displace_perf(void);
void x86_share_write_fixed(u64 control);
int x86_share_call_perf(struct pt_regs *regs);

/* For perf_events and the switch of address spaces, if x86_pmu_is_shared() */
int x86_share_avoid_counters(struct cpu_hw_events *cpuc, int n, int *assign);
void x86_share_take_counters(void);
void x86_share_enable_all(u32 msr, u64 value);
void x86_share_guest_switch(struct perf_guest_switch_msr *global_control);
void x86_share_scrub(struct mm_struct *mm);

#ifdef CONFIG_PERF_COUNTERS

static inline bool x86_pmu_is_shared(void)
{
	return static_branch_unlikely(&x86_share_key) && __this_cpu_read(x86_share.joined);
}

/* Comes before perf_events zeroes the global control. The LBR may be on: no branch. */
static __always_inline void x86_share_disable_all(void)
{
	raw_cpu_write(x86_share.perf_running, 0);
}

static inline u64 x86_share_fixed_control(void)
{
	return x86_pmu_is_shared() ? __this_cpu_read(x86_share.fixed_control) : 0;
}

/* May perf_events write to the counter that it numbers @idx? */
static inline bool x86_share_may_touch(unsigned int idx)
{
	return !x86_pmu_is_shared() || (__this_cpu_read(x86_share.perf_bits) & BIT_ULL(idx));
}

static inline bool x86_share_holds_tsx_counter(void)
{
	return __this_cpu_read(x86_share.holds_tsx_counter);
}

/* Only a thread's counter opens rdpmc, so with none of those there is nothing to load. */
static inline bool x86_perf_counter_is_mapped(struct mm_struct *mm)
{
	return perf_counter_wants(threads) && atomic_read(&mm->context.perf_counter_maps);
}

DECLARE_STATIC_CALL(x86_perf_counter_nmi, x86_share_call_perf);

/* perf_events' handler passes every NMI here, if x86_pmu_is_shared(). */
static inline int x86_perf_counter_nmi(struct pt_regs *regs)
{
	return static_call(x86_perf_counter_nmi)(regs);
}

void x86_share_note_opener(struct perf_event *event);
void x86_share_allow_tsx_counter(bool allow);
void x86_share_svm_changed(void);
void x86_perf_counter_republish(void);
bool x86_perf_counter_fixup_rdpmc(struct pt_regs *regs);

#else /* !CONFIG_PERF_COUNTERS */

static inline bool x86_pmu_is_shared(void) { return false; }
static inline void x86_share_disable_all(void) { }
static inline u64 x86_share_fixed_control(void) { return 0; }
static inline bool x86_perf_counter_is_mapped(struct mm_struct *mm) { return false; }
static inline int x86_perf_counter_nmi(struct pt_regs *regs) { return 0; }
static inline void x86_share_note_opener(struct perf_event *event) { }
static inline bool x86_share_may_touch(unsigned int idx) { return true; }
static inline bool x86_share_holds_tsx_counter(void) { return false; }
static inline void x86_share_allow_tsx_counter(bool allow) { }
static inline void x86_share_svm_changed(void) { }
static inline void x86_perf_counter_republish(void) { }
static inline bool x86_perf_counter_fixup_rdpmc(struct pt_regs *regs) { return false; }

#endif /* CONFIG_PERF_COUNTERS */

static inline void x86_pmu_write_global(u32 msr, u64 value)
{
	if (x86_pmu_is_shared())
		x86_share_enable_all(msr, value);
	else
		wrmsrl(msr, value);
}

#endif /* _ASM_X86_PERF_COUNTER_SHARE_H */
