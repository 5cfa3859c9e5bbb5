// SPDX-License-Identifier: GPL-2.0
/* Play a block's trace through the caches and the predictors. */
#include "qemu/osdep.h"
#include "pmu/model.h"
#include "pmu/translate.h"

#define LL_LINES	(SIM_LL_BYTES / SIM_LINE_BYTES)
#define L1_SETS		(SIM_L1_BYTES / SIM_LINE_BYTES / SIM_L1_WAYS)
#define LL_SETS		(LL_LINES / SIM_LL_WAYS)
#define TLB_SETS	(SIM_TLB_ENTRIES / SIM_TLB_WAYS)

/* A conditional branch's counter goes from 0, surely not taken, to this. */
#define SURELY_TAKEN	3

void sim_empty(struct sim *sim)
{
	memset(sim->code, 0, sizeof(sim->code));
	memset(sim->data, 0, sizeof(sim->data));
	memset(sim->tlb, 0, sizeof(sim->tlb));
	g_free(sim->last_level);
	sim->last_level = g_new0(uint64_t, LL_LINES);
	memset(sim->counters, 0, sizeof(sim->counters));
	memset(sim->targets, 0, sizeof(sim->targets));
	sim->history = 0;
}

/* Move @tag to the front of @set, and return whether it was in it at all. */
static inline bool look_up(uint64_t *set, int ways, uint64_t tag)
{
	uint64_t moved = tag;

	for (int way = 0; way < ways; way++) {
		uint64_t found = set[way];

		set[way] = moved;
		if (found == tag)
			return true;
		moved = found;
	}
	return false;
}

/* The TLB is large, so it is taken to hold the page of any line in L1. */
static void miss_l1(struct sim *sim, uint64_t line, enum sim_access access)
{
	uint64_t page = line / (SIM_PAGE_BYTES / SIM_LINE_BYTES);

	sim->events[SIM_L1_MISSES + access]++;
	sim->totals->l1_misses++;
	sim->room -= SIM_L1_MISS_CYCLES;

	if (!look_up(&sim->tlb[page % TLB_SETS * SIM_TLB_WAYS], SIM_TLB_WAYS, page))
		sim->events[SIM_TLB_MISSES + access]++;

	if (!look_up(&sim->last_level[line % LL_SETS * SIM_LL_WAYS], SIM_LL_WAYS, line)) {
		sim->events[SIM_LL_MISSES + access]++;
		sim->totals->ll_misses++;
		sim->room -= SIM_LL_MISS_CYCLES;
	}
}

static void search_l1(struct sim *sim, uint64_t *cache, uint64_t line, uint64_t last_line,
		      enum sim_access access)
{
	for (; line <= last_line; line++)
		if (!look_up(&cache[line % L1_SETS * SIM_L1_WAYS], SIM_L1_WAYS, line))
			miss_l1(sim, line, access);
}

/* Most accesses are within one line, which is the latest of its set. */
static inline void touch(struct sim *sim, uint64_t *cache, uint64_t first, uint64_t last,
			 enum sim_access access)
{
	uint64_t line = first / SIM_LINE_BYTES, last_line = last / SIM_LINE_BYTES;

	if (unlikely(cache[line % L1_SETS * SIM_L1_WAYS] != last_line))
		search_l1(sim, cache, line, last_line, access);
}

static void touch_string(struct sim *sim, uint64_t start, uint64_t done, uint64_t bytes,
			 enum sim_access access)
{
	uint64_t first = sim->trace.direction > 0 ? start + done :
			 start + sim->block->element_bytes - done - bytes;

	touch(sim, sim->data, first, first + bytes - 1, access);
	sim->events[access == SIM_LOAD ? SIM_LOADS : SIM_STORES]++;
}

/* As on silicon, a string moves a line's worth at a time. */
static void play_string(struct sim *sim)
{
	const struct sim_outline *block = sim->block;
	struct sim_trace *trace = &sim->trace;
	uint64_t mask = MAKE_64BIT_MASK(0, block->address_bits);
	uint64_t bytes = ((trace->count - trace->left) & mask) * block->element_bytes;

	for (uint64_t done = 0; done < bytes; done += SIM_LINE_BYTES) {
		uint64_t part = MIN(bytes - done, SIM_LINE_BYTES);

		if (block->string & SIM_READS_SI)
			touch_string(sim, trace->si & mask, done, part, SIM_LOAD);
		if (block->string & SIM_READS_DI)
			touch_string(sim, trace->di & mask, done, part, SIM_LOAD);
		if (block->string & SIM_WRITES_DI)
			touch_string(sim, trace->di & mask, done, part, SIM_STORE);
	}
	sim->events[SIM_REP_BYTES] += bytes;
	sim->totals->rep_bytes += bytes;
	sim->room -= bytes;
	trace->direction = 0;
}

/* A counter for each branch and each recent history, as far as the table goes */
static inline bool predict_condition(struct sim *sim, uint64_t address, bool taken)
{
	uint64_t index = address ^ sim->history << (SIM_COUNTER_BITS - SIM_HISTORY_BITS);
	uint8_t *counter = &sim->counters[index % ARRAY_SIZE(sim->counters)];
	uint8_t before = *counter;

	sim->history = sim->history << 1 | taken;
	if (likely(before == taken * SURELY_TAKEN))
		return true;
	*counter = taken ? before + 1 : before - 1;
	return (before > SURELY_TAKEN / 2) == taken;
}

static inline bool predict_target(struct sim *sim, uint64_t address, uint64_t target)
{
	uint64_t *latest = &sim->targets[address % SIM_TARGETS];
	bool right = *latest == target;

	*latest = target;
	return right;
}

/* A branch is known by where it ends, which does not depend on its block. */
static inline void play_branch(struct sim *sim, enum sim_branch branch, uint64_t end)
{
	if (branch == SIM_CONDITIONAL ? predict_condition(sim, end, sim->trace.outcome) :
					predict_target(sim, end, sim->trace.outcome))
		return;
	sim->events[SIM_MISPREDICTIONS]++;
	sim->totals->mispredictions++;
	sim->room -= SIM_MISPREDICTION_CYCLES;
}

static inline QEMU_ALWAYS_INLINE void play_insns(struct sim *sim, unsigned int retired)
{
	struct sim_outline *block = sim->block;
	const struct sim_operand *operands = sim_operands(block);
	struct sim_step from = block->steps[sim->played], to = block->steps[retired];
	unsigned int accesses = to.accesses - from.accesses, stores = to.stores - from.stores;
	uint64_t end = sim->address + to.bytes;

	sim->totals->instructions += retired - sim->played;
	sim->events[SIM_LOADS] += accesses - stores;
	sim->events[SIM_STORES] += stores;
	sim->room -= accesses;

	touch(sim, sim->code, sim->address + from.bytes, end - 1, SIM_FETCH);
	for (unsigned int i = from.accesses; i < to.accesses; i++) {
		uint64_t address = sim->trace.addresses[i];

		touch(sim, sim->data, address, address + operands[i].last_byte,
		      operands[i].access);
	}
	if (block->branch && retired == block->insns)
		play_branch(sim, block->branch, end);
}

/* Catch up with the latest block, of which @retired instructions have retired. */
inline QEMU_ALWAYS_INLINE void sim_play(struct sim *sim, unsigned int retired)
{
	if (unlikely(!sim->block)) {
		sim->trace.direction = 0;
		return;
	}
	if (likely(retired > sim->played)) {
		play_insns(sim, retired);
		sim->played = retired;
	}
	if (unlikely(sim->trace.direction))
		play_string(sim);
}

/* An INT retires outside its block. */
void sim_play_int(struct sim *sim)
{
	if (sim->block)
		sim->totals->instructions++;
}

/*
 * Before each block of user mode. This comes ahead of QEMU's look for
 * interrupts, so that the block does not run if a miss has raised one.
 */
void helper_sim_next_block(CPUX86State *env, void *outline)
{
	struct sim_outline *block = outline;
	struct sim *sim = &env->pmu->sim;

	sim_play(sim, env->pmu_block[PMU_USER] / PMU_INSN);
	env->pmu_tally[PMU_USER] += env->pmu_block[PMU_USER];
	env->pmu_block[PMU_USER] = 0;

	if (unlikely(sim->space != env->cr[3])) {
		sim->space = env->cr[3];
		sim->ignored = sim_ignores(sim->space);
	}
	sim->block = sim->ignored ? NULL : block;
	sim->address = env->eip;
	sim->played = 0;
	if (sim->totals_path && !sim->ignored) {
		sim->totals = &block->totals;
		block->totals.address = env->eip;
	}

	if (unlikely(sim->room < 0))
		sim->out_of_room(env);
}
