// SPDX-License-Identifier: GPL-2.0
/* When translated code must stop and look at the counters, lest one overflow. */
#include "qemu/osdep.h"
#include "model.h"
#include "exec/exec-all.h"
#include "exec/translation-block.h"
#include "translate.h"

/* Few enough instructions between updates that no packed field overflows */
#define MAX_BUDGET	BIT_ULL(PMU_FIELD_BITS - 1)

/* Instructions between looks at a clock whose counter can interrupt */
#define CLOCK_BUDGET	1000

/* Something that ends in an interrupt: an overflow, or the end of a skid. */
struct deadline {
	uint64_t parts;		/* still to go; at least 1 */
	uint32_t insn;		/* parts for each instruction */
	uint32_t branch;	/* the most that a branch adds to that */
	uint32_t scale;		/* events, at most, for each of sim.room */
	bool ticks;
	bool counts[PMU_LEVELS];
};

struct deadlines {
	struct deadline list[PMU_MAX_COUNTERS + 1];
	int count;
};

static void find_deadlines(const struct X86PMU *pmu, struct deadlines *found)
{
	found->count = 0;

	for_each_counting(i, pmu) {
		const struct pmu_counter *counter = &pmu->counters[i];
		const struct pmu_weight *weight = counter->weight;
		bool simulated = pmu->sim.enabled && counter->event > PMU_CLOCK;

		if (!counter->interrupts)
			continue;
		found->list[found->count++] = (struct deadline){
			.parts = (pmu_value_mask(pmu) - counter->value + 1) * WHOLE -
				 counter->fraction,
			.insn = counter->scale * weight->insn,
			.branch = counter->scale * (weight->branch + weight->conditional),
			.scale = simulated ? counter->scale : 0,
			.ticks = weight->tick,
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

/* How many instructions may follow a block of @insns at @level, at each level */
static uint64_t safe_insns(const struct deadline *deadline, int level, int insns)
{
	uint64_t spent = block_parts(deadline, level, insns), safe;

	if (deadline->ticks)
		return CLOCK_BUDGET;
	if (!deadline->insn && !deadline->branch)
		return MAX_BUDGET;
	if (deadline->parts <= spent)
		return 0;
	safe = (deadline->parts - spent - 1) / (deadline->insn + deadline->branch);

	/* The way that is left is shared with the other level, and with misses. */
	if (deadline->counts[PMU_KERNEL] && deadline->counts[PMU_USER])
		safe /= 2;
	return deadline->scale ? safe / 2 : safe;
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
	uint64_t room = INT64_MAX;

	for (int i = 0; i < deadlines->count; i++) {
		const struct deadline *deadline = &deadlines->list[i];
		uint64_t safe = safe_insns(deadline, level, insns);

		for (int l = 0; l < PMU_LEVELS; l++)
			if (deadline->counts[l])
				budget[l] = MIN(budget[l], safe);
		if (deadline->scale)
			room = MIN(room, deadline->parts / WHOLE / deadline->scale / 2);
	}
	sim_set_room(&pmu->sim, room);

	/* Time is charged by level, so the first block at another level must ask. */
	for (int l = 0; l < PMU_LEVELS; l++)
		if (pmu->follows_clock && (l != level || !insns))
			budget[l] = 0;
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
	env->pmu->clock_level = level;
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
	if (env->pmu && env->pmu->sim.enabled && pmu_level(hflags) == PMU_USER)
		sim_unwind(env, retired);
}

/* FREEZE_WHILE_SMM does not put the global control back: it sets every bit. */
void pmu_switch_smm(CPUX86State *env, bool enter)
{
	struct X86PMU *pmu = env->pmu;

	if (!pmu || !pmu->freezes_in_smm)
		return;
	pmu_update(pmu);
	pmu->global_control = enter ? 0 : pmu_control_bits(pmu);
	pmu_decode(pmu);
	helper_pmu_poll(env);
}

/* SVM has been turned on or off, or the CPU has entered or left a guest. */
void pmu_switch_svm(CPUX86State *env)
{
	struct X86PMU *pmu = env->pmu;

	if (!pmu || !pmu->model->general)
		return;
	pmu_update(pmu);
	pmu_decode(pmu);
	helper_pmu_poll(env);
}

/* Before the CPU delivers an exception or an INT */
void pmu_take_exception(CPUX86State *env)
{
	if (env->pmu && env->pmu->sim.enabled)
		sim_take_exception(env);
}

/* INT retires only once the CPU is through the gate, which may fault. */
void pmu_retire_int(CPUX86State *env, int level)
{
	if (!env->pmu)
		return;
	env->pmu_tally[level] += PMU_INSN + PMU_BRANCH;
	if (env->pmu->sim.enabled && level == PMU_USER)
		sim_play_int(&env->pmu->sim);
	helper_pmu_poll(env);
}

/* A halted CPU retires nothing more, so a skid ends here. */
void pmu_halt(CPUX86State *env)
{
	if (!env->pmu)
		return;
	helper_pmu_poll(env);
	env->pmu->clock_level = PMU_LEVELS;
	if (env->pmu->skid_left)
		pmu_interrupt(env->pmu);
}

/* Power-on, reset and the wake-up from S3. INIT leaves a PMU as it is. */
void pmu_reset(struct X86PMU *pmu)
{
	memset(pmu->counters, 0, sizeof(pmu->counters));
	pmu->global_status = 0;
	pmu->fixed_control = 0;
	pmu->freezes_in_smm = false;
	pmu->aborts_transactions = false;
	pmu->skid_left = 0;

	/* So that software which knows no global control finds its counters working */
	pmu->global_control = pmu_general_bits(pmu);

	pmu->sim.out_of_room = helper_pmu_poll;

	pmu_decode(pmu);
	helper_pmu_poll(&pmu->cpu->env);
}
