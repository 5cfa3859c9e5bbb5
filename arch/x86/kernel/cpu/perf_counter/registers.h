/* SPDX-License-Identifier: GPL-2.0 */
#ifndef _X86_PERF_COUNTER_REGISTERS_H
#define _X86_PERF_COUNTER_REGISTERS_H

#include <linux/cache.h>
#include <linux/perf_counter_pmu.h>

#define AMD_COUNTER_WIDTH	48

/**
 * struct x86_registers - where a vendor has put the registers
 * @slots: for each slot, whether or not it exists
 * @slots.select: its event select, or 0 for a fixed counter
 * @slots.counter: its value
 * @slots.mask: the bits of that
 * @global_control: starts and stops any set of counters; 0 if there is none
 * @status: with that, shows which have overflowed
 * @status_clear: and clears its bits
 * @late_nmis: an NMI can come long after its overflow
 * @may_reload: a counter may have registers that make it reload itself
 * @knows_guests: an event select can tell a guest from its host
 * @tsx_slot: as a set, the one that needs TSX transactions to abort; or 0
 */
struct x86_registers {
	u32 global_control, status, status_clear;
	bool late_nmis;
	bool may_reload;
	bool knows_guests;
	u32 tsx_slot;
	struct {
		u32 select, counter;
		u64 mask;
	} slots[PERF_COUNTER_MAX_SLOTS];
} ____cacheline_aligned;

extern struct x86_registers x86_registers;

void x86_describe_slot(unsigned int slot, u32 select, u32 counter, unsigned int width);
void x86_describe_general(struct perf_counter_pmu *pmu, u32 select, u32 counter,
			  unsigned int stride, unsigned int width);
bool x86_slot_exists(unsigned int slot);
bool x86_slot_works(unsigned int slot);
void x86_use_registers(struct perf_counter_pmu *pmu);

#endif /* _X86_PERF_COUNTER_REGISTERS_H */
