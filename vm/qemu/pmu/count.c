// SPDX-License-Identifier: GPL-2.0
/* From retired instructions to counter values and overflow interrupts. */
#include "qemu/osdep.h"
#include "qemu/main-loop.h"
#include "model.h"
#include "exec/exec-all.h"
#include "exec/translation-block.h"
#include "hw/i386/apic.h"
#include "translate.h"

/* Events are reckoned in parts, of which this many make one. */
#define WHOLE		256

/* Few enough instructions between updates that no packed field overflows */
#define MAX_BUDGET	BIT_ULL(PMU_FIELD_BITS - 1)

struct weight {
	uint32_t insn;
	uint32_t branch;
	uint32_t conditional;
};

/*
 * The parts of an event that each instruction adds, and each branch on top of
 * that. The first three events are exact. The rest are stand-ins, chosen to
 * differ from one another so that a wrong event code shows.
 */
static const struct weight weights[] = {
	[PMU_INSTRUCTIONS]	   = { .insn = WHOLE },
	[PMU_BRANCHES]		   = { .branch = WHOLE },
	[PMU_CONDITIONAL_BRANCHES] = { .conditional = WHOLE },
	[PMU_CYCLES]		   = { .insn = WHOLE, .branch = WHOLE },
	[PMU_REF_CYCLES]	   = { .insn = WHOLE * 3 / 4, .branch = WHOLE * 3 / 4 },
	[PMU_BUS_CYCLES]	   = { .insn = WHOLE / 8, .branch = WHOLE / 8 },
	[PMU_CACHE_REFERENCES]	   = { .insn = WHOLE / 16 },
	[PMU_CACHE_MISSES]	   = { .insn = WHOLE / 256 },
	[PMU_BRANCH_MISSES]	   = { .branch = WHOLE / 32 },
};

/* Something that ends in an interrupt: an overflow, or the end of a skid. */
struct deadline {
	uint64_t parts;		/* still to go; at least 1 */
	uint32_t insn;		/* parts for each instruction */
	uint32_t branch;	/* the most that a branch adds to that */
	bool counts[PMU_LEVELS];
};

struct deadlines {
	struct deadline list[PMU_MAX_COUNTERS + 1];
	int count;
};

/* Set up general counter @index to count @code, if all else leaves it @on. */
void pmu_decode_select(struct X86PMU *pmu, int index, uint64_t code, bool on)
{
	struct pmu_counter *counter = &pmu->counters[index];
	const struct pmu_code *row = pmu->model->codes;
	uint64_t select = counter->select;

	/* Edges and thresholds look at single cycles, which we do not have. */
	counter->event = PMU_NOTHING;
	if (!on || !(select & SELECT_ENABLE) ||
	    select & (SELECT_EDGE | SELECT_THRESHOLD))
		return;

	while (row->event && row->code != code)
		row++;
	if (!(row->not_on & BIT(index)))
		counter->event = row->event;
	counter->counts[PMU_KERNEL] = select & SELECT_KERNEL;
	counter->counts[PMU_USER] = select & SELECT_USER;
	counter->interrupts = select & SELECT_INTERRUPT;
}

static void raise_pmi(struct X86PMU *pmu)
{
	CPUState *cs = CPU(pmu->cpu);
	bool can_do_io = cs->neg.can_do_io;

	pmu->skid_left = 0;
	if (!pmu->cpu->apic_state)
		return;

	/* -icount allows this only at the end of a block, which is where we are. */
	cs->neg.can_do_io = true;
	BQL_LOCK_GUARD();
	apic_deliver_pmi(pmu->cpu->apic_state, pmu->model->vendor->masks_lvt);
	cs->neg.can_do_io = can_do_io;
}

static uint64_t field(uint64_t retired, uint64_t unit)
{
	return retired / unit % BIT_ULL(PMU_FIELD_BITS);
}

/* Add what has @retired to a counter, and return whether that wants a PMI. */
static bool advance(struct X86PMU *pmu, int index, uint64_t retired)
{
	struct pmu_counter *counter = &pmu->counters[index];
	const struct weight *weight = &weights[counter->event];
	int fixed_index = index - pmu->model->general;
	uint64_t parts = counter->fraction +
			 weight->insn * field(retired, PMU_INSN) +
			 weight->branch * field(retired, PMU_BRANCH) +
			 weight->conditional * field(retired, PMU_CONDITIONAL);

	counter->fraction = parts % WHOLE;
	counter->value += parts / WHOLE;
	if (counter->value <= pmu_value_mask(pmu))
		return false;

	counter->value &= pmu_value_mask(pmu);
	pmu->global_status |= BIT_ULL(fixed_index < 0 ? index : 32 + fixed_index);
	return counter->interrupts;
}

/* Bring the registers up to date with the last instruction that retired. */
void pmu_update(struct X86PMU *pmu)
{
	CPUX86State *env = &pmu->cpu->env;
	bool overflow = false;
	uint64_t insns = 0;

	for (int level = 0; level < PMU_LEVELS; level++) {
		uint64_t retired = env->pmu_tally[level] + env->pmu_block[level] -
				   pmu->seen[level];

		if (!retired)
			continue;
		pmu->seen[level] += retired;
		insns += field(retired, PMU_INSN);
		for (int i = 0; i < PMU_MAX_COUNTERS; i++)
			if (pmu->counters[i].event && pmu->counters[i].counts[level])
				overflow |= advance(pmu, i, retired);
	}

	/* An overflow during a skid shares the PMI that is on its way. */
	if (pmu->skid_left > insns)
		pmu->skid_left -= insns;
	else if (pmu->skid_left || (overflow && !pmu->skid))
		raise_pmi(pmu);
	else if (overflow)
		pmu->skid_left = pmu->skid;
}

static void find_deadlines(const struct X86PMU *pmu, struct deadlines *found)
{
	found->count = 0;

	for (int i = 0; i < PMU_MAX_COUNTERS; i++) {
		const struct pmu_counter *counter = &pmu->counters[i];
		const struct weight *weight = &weights[counter->event];

		if (!counter->event || !counter->interrupts)
			continue;
		found->list[found->count++] = (struct deadline){
			.parts = (pmu_value_mask(pmu) - counter->value + 1) * WHOLE -
				 counter->fraction,
			.insn = weight->insn,
			.branch = weight->branch + weight->conditional,
			.counts = { counter->counts[0], counter->counts[1] },
		};
	}
	if (pmu->skid_left)
		found->list[found->count++] = (struct deadline){
			.parts = pmu->skid_left,
			.insn = 1,
			.counts = { true, true },
		};
}

/* The most that a block can bring a deadline nearer: it has one branch. */
static uint64_t block_parts(const struct deadline *deadline, int level, int insns)
{
	if (!insns || !deadline->counts[level])
		return 0;
	return deadline->insn * insns + deadline->branch;
}

/*
 * Bias the tallies so that, after a block of @insns at @level, translated code
 * asks again before it can reach any deadline. Must follow pmu_update().
 */
static void set_budgets(struct X86PMU *pmu, const struct deadlines *deadlines,
			int level, int insns)
{
	uint64_t budget[PMU_LEVELS] = { MAX_BUDGET, MAX_BUDGET };
	CPUX86State *env = &pmu->cpu->env;

	for (int i = 0; i < deadlines->count; i++) {
		const struct deadline *deadline = &deadlines->list[i];
		uint64_t spent = block_parts(deadline, level, insns);
		uint64_t safe = 0;

		if (deadline->parts > spent)
			safe = (deadline->parts - spent - 1) /
			       (deadline->insn + deadline->branch);
		if (deadline->counts[PMU_KERNEL] && deadline->counts[PMU_USER])
			safe /= 2;
		for (int l = 0; l < PMU_LEVELS; l++)
			if (deadline->counts[l])
				budget[l] = MIN(budget[l], safe);
	}
	budget[level] += insns;

	for (int l = 0; l < PMU_LEVELS; l++) {
		pmu->seen[l] = -((budget[l] + 1) * PMU_INSN);
		env->pmu_tally[l] = pmu->seen[l] - env->pmu_block[l];
	}
}

/*
 * Before a block that is over budget. If it can reach a deadline, it may run
 * only in a form that goes no further and that polls at its end.
 */
void helper_pmu_admit(CPUX86State *env, const void *block)
{
	const TranslationBlock *tb = block;
	uint32_t cflags = tb_cflags(tb);
	int level = pmu_level(tb->flags);
	uint64_t insns = tb->icount;
	struct deadlines deadlines;
	bool must_poll = false;

	pmu_update(env->pmu);
	find_deadlines(env->pmu, &deadlines);

	for (int i = 0; i < deadlines.count; i++) {
		const struct deadline *deadline = &deadlines.list[i];

		if (block_parts(deadline, level, tb->icount) < deadline->parts)
			continue;
		must_poll = true;
		if (deadline->insn)
			insns = MIN(insns, DIV_ROUND_UP(deadline->parts, deadline->insn));
	}

	if (insns < tb->icount || (must_poll && !(cflags & CF_NO_GOTO_PTR))) {
		env_cpu(env)->cflags_next_tb = (cflags & ~(CF_COUNT_MASK | CF_INVALID)) |
					       (insns & CF_COUNT_MASK) |
					       CF_NO_GOTO_TB | CF_NO_GOTO_PTR;
		cpu_loop_exit_restore(env_cpu(env), GETPC());
	}
	set_budgets(env->pmu, &deadlines, level, insns);
}

/* After an instruction that may have reached a deadline, or moved one. */
void helper_pmu_poll(CPUX86State *env)
{
	struct deadlines deadlines;

	pmu_update(env->pmu);
	find_deadlines(env->pmu, &deadlines);
	set_budgets(env->pmu, &deadlines, PMU_KERNEL, 0);
}

/* The block is left in the middle, after @retired of its instructions. */
void pmu_unwind(CPUX86State *env, uint32_t hflags, uint64_t retired)
{
	env->pmu_block[pmu_level(hflags)] = retired * PMU_INSN;
}

void pmu_switch_smm(CPUX86State *env, bool enter)
{
}

/* INT retires only once the CPU is through the gate, which may fault. */
void pmu_retire_int(CPUX86State *env, int level)
{
	if (!env->pmu)
		return;
	env->pmu_tally[level] += PMU_INSN + PMU_BRANCH;
	helper_pmu_poll(env);
}

/* A halted CPU retires nothing more, so a skid ends here. */
void pmu_halt(CPUX86State *env)
{
	if (!env->pmu)
		return;
	pmu_update(env->pmu);
	if (env->pmu->skid_left)
		raise_pmi(env->pmu);
}

/* Power-on, reset and the wake-up from S3. INIT leaves a PMU as it is. */
void pmu_reset(void *opaque)
{
	struct X86PMU *pmu = opaque;

	memset(pmu->counters, 0, sizeof(pmu->counters));
	pmu->global_control = 0;
	pmu->global_status = 0;
	pmu->fixed_control = 0;
	pmu->skid_left = 0;
	if (pmu->model->vendor->reset)
		pmu->model->vendor->reset(pmu);
	helper_pmu_poll(&pmu->cpu->env);
}
