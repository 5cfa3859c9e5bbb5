/* SPDX-License-Identifier: GPL-2.0 */
/*
 * Performance counters: what the core and an architecture ask of each other.
 *
 * The core sees a PMU as a few slots, each a register that counts upwards and
 * interrupts when it passes from -1 to 0. It decides which counter has which
 * slot and does all of the arithmetic; the back end only talks to hardware.
 */
#ifndef _LINUX_PERF_COUNTER_PMU_H
#define _LINUX_PERF_COUNTER_PMU_H

#include <linux/types.h>
#include <uapi/linux/perf_counter.h>

#include <asm/perf_counter.h>

struct mm_struct;
struct pt_regs;

#define PERF_COUNTER_MAX_SLOTS	16

/**
 * struct perf_counter_hw - a hardware event as the back end understands it
 * @config: for &perf_counter_pmu.program
 * @slots: the slots that can count it; the core prefers low ones
 * @min_period: a register may not start closer than this to its overflow
 * @period_mask: bits that must be clear in that distance
 */
struct perf_counter_hw {
	u64 config;
	u32 slots;
	u16 min_period;
	u16 period_mask;
};

/**
 * struct perf_counter_pmu - a back end
 * @name: for sysfs and the log
 * @version: likewise
 * @width: the bits in a register
 * @slots: the slots that exist
 * @fixed: those that count only one event; they have the lowest numbers
 * @events: bit n is set if &enum perf_counter_hw_id n exists
 * @global: one write starts or stops any set of slots
 * @max_period: the farthest from its overflow that a register can start
 * @index: for each slot, the argument of arch_perf_counter_read()
 * @encode: translate a raw event, or a generic one that is in @events
 * @claim: get the use of every CPU's PMU; may sleep
 * @release: undo @claim; may sleep
 * @expose: let processes that have mapped a counter read registers, or stop them
 * @listen_nmi: start or stop passing NMIs to perf_counter_interrupt(); may sleep
 * @reset: stop and clear all slots, for our use or for the next owner's
 * @program: make a stopped slot count an event
 * @write: set a register; it is stopped, if the PMU is @global
 * @run: make exactly @slots run, where @before did
 * @route: have the next overflow come as an NMI, or as an ordinary interrupt
 * @ack: if @global, clear the overflow status; true if it showed any
 * @dump: log the registers
 *
 * From @reset on, operations act on this CPU, with interrupts off.
 */
struct perf_counter_pmu {
	const char *name;
	unsigned int version;
	unsigned int width;
	u32 slots;
	u32 fixed;
	u32 events;
	bool global;
	u64 max_period;
	u32 index[PERF_COUNTER_MAX_SLOTS];

	int (*encode)(const struct perf_counter_hw_event *event, struct perf_counter_hw *hw);
	int (*claim)(void);
	void (*release)(void);
	void (*expose)(bool on);
	void (*listen_nmi)(bool on);

	void (*reset)(bool ours);
	void (*program)(unsigned int slot, u64 config);
	void (*write)(unsigned int slot, s64 value);
	void (*run)(u32 slots, u32 before);
	void (*route)(bool nmi);
	bool (*ack)(void);
	void (*dump)(void);
};

/* local_clock() is @offset + (cycles * @mult >> @shift). */
struct perf_counter_user_clock {
	u64 offset;
	u32 mult;
	u32 shift;
};

/* The core provides these. */
void perf_counter_register_pmu(const struct perf_counter_pmu *pmu);
bool perf_counter_interrupt(struct pt_regs *regs);
bool perf_counter_expects_interrupt(void);
void perf_counter_scrub(u64 process);

/* The architecture provides these, PMU or none, and arch_perf_counter_read(). */
void arch_perf_counter_mapped(struct mm_struct *mm, bool mapped);
bool arch_perf_counter_user_can_read(void);
u64 arch_perf_counter_process(void);
bool arch_perf_counter_user_clock(struct perf_counter_user_clock *clock);
bool arch_perf_counter_user_regs(struct pt_regs *regs, u64 *dwarf);
unsigned long arch_perf_counter_interrupted_sp(struct pt_regs *regs);
unsigned int arch_perf_counter_user_frames(struct pt_regs *regs, u64 *ips, unsigned int max);

#endif /* _LINUX_PERF_COUNTER_PMU_H */
