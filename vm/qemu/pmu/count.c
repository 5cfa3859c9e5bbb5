// SPDX-License-Identifier: GPL-2.0
/* From what has happened to the counters' values. */
#include "qemu/osdep.h"
#include "qemu/main-loop.h"
#include "qemu/timer.h"
#include "hw/i386/apic.h"
#include "hw/i386/apic_internal.h"
#include "model.h"

#define BUS_CYCLE_NS	10

static const struct pmu_code *find_code(const struct pmu_model *model, uint64_t code)
{
	for (int i = 0; i < ARRAY_SIZE(model->codes) && model->codes[i]; i++)
		for (const struct pmu_code *row = model->codes[i]; row->event; row++)
			if (row->code == code)
				return row;
	return NULL;
}

/* Set up general counter @index to count @code, if all else leaves it @on. */
void pmu_decode_select(struct X86PMU *pmu, int index, uint64_t code, bool on)
{
	struct pmu_counter *counter = &pmu->counters[index];
	const struct pmu_code *row;
	uint64_t select = counter->select;

	/* Edges and thresholds look at single cycles, which we do not have. */
	counter->event = PMU_NOTHING;
	if (!on || !(select & SELECT_ENABLE) ||
	    select & (SELECT_EDGE | SELECT_THRESHOLD))
		return;

	row = find_code(pmu->model, code);
	if (row && !(row->not_on & BIT(index)))
		counter->event = row->event;
	counter->counts[PMU_KERNEL] = select & SELECT_KERNEL;
	counter->counts[PMU_USER] = select & SELECT_USER;
	counter->interrupts = select & SELECT_INTERRUPT;
}

/* -icount gives the time only at the end of a block; that is near enough. */
static int64_t read_clock(struct X86PMU *pmu)
{
	CPUState *cs = CPU(pmu->cpu);
	bool can_do_io = cs->neg.can_do_io;
	int64_t now;

	cs->neg.can_do_io = true;
	sim_show_time();
	now = pmu_follows_tsc(pmu) ? cpu_get_tsc(&pmu->cpu->env) :
				     qemu_clock_get_ns(QEMU_CLOCK_VIRTUAL) / BUS_CYCLE_NS;
	cs->neg.can_do_io = can_do_io;
	return now;
}

/* After a change to the control registers, which must follow pmu_update() */
void pmu_decode(struct X86PMU *pmu)
{
	bool followed_clock = pmu->follows_clock;

	pmu->model->vendor->decode(pmu);
	pmu->counting = 0;
	pmu->follows_clock = false;

	for (int i = 0; i < PMU_MAX_COUNTERS; i++) {
		struct pmu_counter *counter = &pmu->counters[i];

		if (!counter->event || !(counter->counts[PMU_KERNEL] || counter->counts[PMU_USER]))
			continue;
		pmu->counting |= BIT(i);
		pmu->follows_clock |= counter->event == PMU_CLOCK;
		counter->weight = pmu_weight_of(counter->event, pmu->sim.enabled);
		counter->scale = counter->event >= PMU_SLOTS ? pmu->model->slots : 1;
	}
	if (pmu->follows_clock && !followed_clock) {
		pmu->clock = read_clock(pmu);
		pmu->clock_level = PMU_KERNEL;
	}
}

static bool is_routed_as_nmi(const struct X86PMU *pmu)
{
	DeviceState *apic = pmu->cpu->apic_state;
	uint32_t entry = apic ? APIC_COMMON(apic)->lvt[APIC_LVT_PERFORM] : APIC_LVT_MASKED;

	return !(entry & APIC_LVT_MASKED) && extract32(entry, 8, 3) == APIC_DM_NMI;
}

static void begin_skid(struct X86PMU *pmu)
{
	pmu->skid_left = pmu->skid;
	pmu->skid_is_nmi = pmu->model->vendor->late_nmis && is_routed_as_nmi(pmu);
}

void pmu_interrupt(struct X86PMU *pmu)
{
	CPUState *cs = CPU(pmu->cpu);
	bool can_do_io = cs->neg.can_do_io;
	bool is_nmi = pmu->skid_left && pmu->skid_is_nmi;

	pmu->skid_left = 0;
	if (!pmu->cpu->apic_state)
		return;

	/* -icount allows this only at the end of a block, which is where we are. */
	cs->neg.can_do_io = true;
	BQL_LOCK_GUARD();
	if (is_nmi)
		cpu_interrupt(cs, CPU_INTERRUPT_NMI);
	else
		apic_deliver_pmi(pmu->cpu->apic_state, pmu->model->vendor->masks_lvt);
	cs->neg.can_do_io = can_do_io;
}

static uint64_t field(uint64_t retired, uint64_t unit)
{
	return retired / unit % BIT_ULL(PMU_FIELD_BITS);
}

/* What has happened at one privilege level since the last update */
struct progress {
	uint64_t retired;		/* packed, like the tallies */
	uint64_t ticks;
	const uint64_t *simulated;	/* TIMING_EVENTS counts, or NULL */
};

static uint64_t weigh(const struct pmu_weight *weight, const struct progress *progress)
{
	uint64_t parts = weight->insn * field(progress->retired, PMU_INSN) +
			 weight->branch * field(progress->retired, PMU_BRANCH) +
			 weight->conditional * field(progress->retired, PMU_CONDITIONAL) +
			 weight->tick * progress->ticks;

	if (progress->simulated)
		for (int i = 0; i < TIMING_EVENTS; i++)
			parts += weight->simulated[i] * progress->simulated[i];
	return parts;
}

static int status_bit(int index)
{
	if (index >= PMU_METRICS)
		return GLOBAL_METRICS_SHIFT;
	return index >= PMU_FIXED ? GLOBAL_FIXED_SHIFT + index - PMU_FIXED : index;
}

/* The counter that has this @bit of the status has overflowed. Reload those that ask for it. */
static void reload_after(struct X86PMU *pmu, int bit)
{
	for_each_counting(i, pmu) {
		struct pmu_counter *counter = &pmu->counters[i];

		if (counter->reload_after & BIT_ULL(bit))
			counter->value = deposit64(pmu_value_mask(pmu), 0, 32, counter->reload);
	}
}

/* Add @progress to a counter, and return whether that wants a PMI. */
static bool advance(struct X86PMU *pmu, int index, const struct progress *progress)
{
	struct pmu_counter *counter = &pmu->counters[index];
	uint64_t parts = counter->fraction + counter->scale * weigh(counter->weight, progress);

	counter->fraction = parts % WHOLE;
	counter->value += parts / WHOLE;
	if (counter->value <= pmu_value_mask(pmu))
		return false;

	counter->value &= pmu_value_mask(pmu);
	pmu->global_status |= BIT_ULL(status_bit(index));
	reload_after(pmu, status_bit(index));
	return counter->interrupts;
}

static void find_progress(struct X86PMU *pmu, struct progress *progress)
{
	CPUX86State *env = &pmu->cpu->env;

	for (int level = 0; level < PMU_LEVELS; level++) {
		uint64_t all = env->pmu_tally[level] + env->pmu_block[level];

		progress[level] = (struct progress){ .retired = all - pmu->seen[level] };
		pmu->seen[level] = all;
	}
	if (pmu->follows_clock) {
		int64_t now = MAX(pmu->clock, read_clock(pmu));

		if (pmu->clock_level < PMU_LEVELS)
			progress[pmu->clock_level].ticks = now - pmu->clock;
		pmu->clock = now;
	}
	if (pmu->sim.enabled) {
		sim_take_events(&pmu->sim);
		progress[PMU_USER].simulated = pmu->sim.user_events;
		progress[PMU_KERNEL].simulated = pmu->sim.kernel_events;
	}
}

/* Bring the registers up to date with the last instruction that retired. */
void pmu_update(struct X86PMU *pmu)
{
	struct progress progress[PMU_LEVELS];
	bool overflow = false;
	uint64_t insns = 0;

	find_progress(pmu, progress);
	for (int level = 0; level < PMU_LEVELS; level++) {
		insns += field(progress[level].retired, PMU_INSN);
		for_each_counting(i, pmu)
			if (pmu->counters[i].counts[level])
				overflow |= advance(pmu, i, &progress[level]);
	}

	/* An overflow during a skid shares the PMI that is on its way. */
	if (pmu->skid_left > insns)
		pmu->skid_left -= insns;
	else if (pmu->skid_left || (overflow && !pmu->skid))
		pmu_interrupt(pmu);
	else if (overflow)
		begin_skid(pmu);
}
