// SPDX-License-Identifier: GPL-2.0
/*
 * Programming, starting and stopping counters, on either vendor's PMU.
 *
 * Where there is a global control, event selects stay enabled and it alone starts
 * and stops. Otherwise each counter has only the enable bit of its event select.
 */
#define pr_fmt(fmt) "perf_counter: " fmt

#include <linux/init.h>
#include <linux/printk.h>
#include <linux/smp.h>

#include <asm/apicdef.h>
#include <asm/perf_counter_share.h>

#include "events.h"
#include "registers.h"

/* A fixed counter's four bits in IA32_FIXED_CTR_CTRL */
#define FIXED_KERNEL	BIT_ULL(0)
#define FIXED_USER	BIT_ULL(1)
#define FIXED_INTERRUPT	BIT_ULL(3)
#define FIXED_FIELD	GENMASK_ULL(3, 0)

/* In version 6, these follow the MSR of a counter's value. */
#define CFG_B		2
#define CFG_C		3

static_assert(X86_FIRST_GENERAL_SLOT + X86_MAX_GENERAL == PERF_COUNTER_MAX_SLOTS);

struct x86_registers x86_registers __ro_after_init;

/* What each slot was last programmed for */
static DEFINE_PER_CPU(u64 [PERF_COUNTER_MAX_SLOTS], event_selects);

void __init x86_describe_slot(unsigned int slot, u32 select, u32 counter, unsigned int width)
{
	x86_registers.slots[slot].select = select;
	x86_registers.slots[slot].counter = counter;
	x86_registers.slots[slot].mask = GENMASK_ULL(width - 1, 0);
}

/* @select and @counter are those of the first general counter. */
void __init x86_describe_general(struct perf_counter_pmu *pmu, u32 select, u32 counter,
				 unsigned int stride, unsigned int width)
{
	unsigned int nr;

	for (nr = 0; nr < X86_MAX_GENERAL; nr++) {
		x86_describe_slot(X86_FIRST_GENERAL_SLOT + nr, select + nr * stride,
				  counter + nr * stride, width);
		pmu->index[X86_FIRST_GENERAL_SLOT + nr] = nr;
	}
}

bool x86_slot_exists(unsigned int slot)
{
	u64 value;

	return !rdmsrl_safe(x86_registers.slots[slot].counter, &value);
}

/* Some hypervisors announce registers that fault, or that forget what is written. */
bool __init x86_slot_works(unsigned int slot)
{
	u32 counter = x86_registers.slots[slot].counter;
	const u64 pattern = 0x5a5a;
	u64 value;

	return !wrmsrl_safe(x86_registers.slots[slot].select, 0) &&
	       !wrmsrl_safe(counter, pattern) && !rdmsrl_safe(counter, &value) &&
	       value == pattern && !wrmsrl_safe(counter, 0);
}

static void write_counter(unsigned int slot, s64 value)
{
	wrmsrl(x86_registers.slots[slot].counter, value & x86_registers.slots[slot].mask);
}

/*
 * Returns what the event select is to hold. On Intel, KVM loads another global control
 * for a guest. On AMD, a counter for the host alone would count nothing while SVM is off.
 */
static u64 tell_guest_from_host(unsigned int slot, u64 config)
{
	struct x86_share *share = this_cpu_ptr(&x86_share);
	u64 bit = x86_slots_to_bits(BIT(slot));

	if (x86_registers.knows_guests)
		return x86_share_svm_is_on() ? config : config & ~EVSEL_HOST_ONLY;

	share->in_host = config & EVSEL_GUEST_ONLY ? share->in_host & ~bit : share->in_host | bit;
	share->in_guest = config & EVSEL_HOST_ONLY ? share->in_guest & ~bit : share->in_guest | bit;
	return config & ~(EVSEL_GUEST_ONLY | EVSEL_HOST_ONLY);
}

static void program_alone(unsigned int slot, u64 config)
{
	__this_cpu_write(event_selects[slot], tell_guest_from_host(slot, config));
}

static void run_each(u32 slots, u32 before)
{
	const u64 *selects = *this_cpu_ptr(&event_selects);
	u32 left;

	for (left = before & ~slots; left; left &= left - 1)
		wrmsrl(x86_registers.slots[__ffs(left)].select,
		       selects[__ffs(left)] & ~EVSEL_ENABLE);
	for (left = slots & ~before; left; left &= left - 1)
		wrmsrl(x86_registers.slots[__ffs(left)].select, selects[__ffs(left)]);
}

static void program_fixed(unsigned int slot, u64 config)
{
	u64 others = __this_cpu_read(x86_share.fixed_control) & ~(FIXED_FIELD << 4 * slot);
	u64 field = (config & EVSEL_USER ? FIXED_USER : 0) |
		    (config & EVSEL_KERNEL ? FIXED_KERNEL : 0) |
		    (config & EVSEL_INTERRUPT ? FIXED_INTERRUPT : 0);

	x86_share_write_fixed(others | field << 4 * slot);
}

/*
 * perf_events leaves its settings for automatic reload and for PEBS behind, since they
 * do nothing while a counter is off. Not every counter has these registers.
 */
static void clear_reload(unsigned int slot)
{
	wrmsrl_safe(x86_registers.slots[slot].counter + CFG_B, 0);
	wrmsrl_safe(x86_registers.slots[slot].counter + CFG_C, 0);
	x86_share_forget_reload(__ffs64(x86_slots_to_bits(BIT(slot))));
}

static void program_under_global(unsigned int slot, u64 config)
{
	bool is_new = !__this_cpu_read(event_selects[slot]);

	config = tell_guest_from_host(slot, config);
	__this_cpu_write(event_selects[slot], config);
	if (is_new && x86_registers.may_reload)
		clear_reload(slot);
	if (BIT(slot) & x86_registers.tsx_slot)
		x86_share_hold_tsx_counter(config);

	if (slot < X86_FIRST_GENERAL_SLOT)
		program_fixed(slot, config);
	else
		wrmsrl(x86_registers.slots[slot].select, config);

	/*
	 * On AMD, perf_events warns of an overflow that it does not expect. On Intel it
	 * claims the NMI that goes with it, and nothing else would.
	 */
	if (!config && x86_registers.late_nmis)
		wrmsrl(x86_registers.status_clear, x86_slots_to_bits(BIT(slot)));
}

/* The core is in its section, so no NMI changes what is to run. A pause ends in a write. */
static void run_global(u32 slots, u32 before)
{
	u64 started = x86_slots_to_bits(slots);
	u64 running = started & __this_cpu_read(x86_share.in_host);

	__this_cpu_write(x86_share.started, started);
	__this_cpu_write(x86_share.running, running);
	barrier();
	if (likely(!__this_cpu_read(x86_share.paused)))
		wrmsrl(x86_registers.global_control,
		       __this_cpu_read(x86_share.perf_running) | running);
}

static void join(struct perf_counter_perf_state *perf)
{
	struct x86_share *share = this_cpu_ptr(&x86_share);
	u32 msr = x86_registers.global_control;
	u64 wanted = 0;

	share->lvt = APIC_DM_NMI;
	share->in_host = U64_MAX;
	x86_share_describe_perf(perf);
	if (msr)
		rdmsrl(msr, wanted);

	/* Until now an NMI has written the global control as perf_events would alone. */
	barrier();
	WRITE_ONCE(share->joined, true);
	if (msr)
		x86_share_enable_all(msr, wanted);
}

/* Every slot is off again, and overflows are routed as NMIs. */
static void leave(u32 slots)
{
	struct x86_share *share = this_cpu_ptr(&x86_share);

	if (x86_registers.global_control)
		wrmsrl(x86_registers.status_clear, x86_slots_to_bits(slots) & ~share->perf_bits);
	WRITE_ONCE(share->joined, false);
}

static void dump_msr(const char *name, unsigned int nr, u32 msr)
{
	u64 value;

	rdmsrl(msr, value);
	pr_info("CPU#%d: %-14s %2u: %016llx\n", smp_processor_id(), name, nr, value);
}

static void dump(u32 slots)
{
	unsigned long all = slots;
	unsigned int slot;

	if (x86_registers.global_control) {
		dump_msr("global control", 0, x86_registers.global_control);
		dump_msr("global status", 0, x86_registers.status);
	}
	if (slots & X86_FIXED_SLOTS)
		dump_msr("fixed control", 0, MSR_CORE_PERF_FIXED_CTR_CTRL);

	for_each_set_bit(slot, &all, PERF_COUNTER_MAX_SLOTS) {
		unsigned int nr = slot - X86_FIRST_GENERAL_SLOT;

		if (slot < X86_FIRST_GENERAL_SLOT) {
			dump_msr("fixed counter", slot, x86_registers.slots[slot].counter);
		} else {
			dump_msr("event select", nr, x86_registers.slots[slot].select);
			dump_msr("counter", nr, x86_registers.slots[slot].counter);
		}
	}
}

/* Give @pmu the operations that suit the registers, once they are described. */
void __init x86_use_registers(struct perf_counter_pmu *pmu)
{
	x86_registers.tsx_slot = pmu->transient;
	pmu->fixed = X86_FIXED_SLOTS;
	pmu->global = x86_registers.global_control;
	pmu->share = x86_share_set_sharing;
	pmu->join = join;
	pmu->leave = leave;
	pmu->displace = x86_share_displace_perf;
	pmu->program = pmu->global ? program_under_global : program_alone;
	pmu->write = write_counter;
	pmu->run = pmu->global ? run_global : run_each;
	pmu->dump = dump;
}
