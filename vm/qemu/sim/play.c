// SPDX-License-Identifier: GPL-2.0
/* Play a block's trace through the caches and the predictors. */
#include "qemu/osdep.h"
#include <emmintrin.h>
#include "qemu/memalign.h"
#include "pmu/model.h"
#include "pmu/translate.h"

#define L1_SETS		(SIM_L1_BYTES / SIM_LINE_BYTES / SIM_L1_WAYS)
#define LL_SETS		(SIM_LL_LINES / SIM_LL_WAYS)
#define TLB_SETS	(SIM_TLB_ENTRIES / SIM_TLB_WAYS)

/* Odd, and keeps the counters of branches that are near one another apart */
#define SCATTER		181

/* With less room, the PMU may need to look before its own budget runs out. */
#define AMPLE_ROOM	BIT(28)

void sim_empty(struct sim *sim)
{
	memset(sim->code, 0, sizeof(sim->code));
	memset(sim->data, 0, sizeof(sim->data));
	memset(sim->tlb, 0, sizeof(sim->tlb));
	if (!sim->last_level)
		sim->last_level = qemu_memalign(SIM_LINE_BYTES, SIM_LL_LINES * sizeof(uint32_t));
	memset(sim->last_level, 0, SIM_LL_LINES * sizeof(uint32_t));
	memset(sim->counters, 0, sizeof(sim->counters));
	memset(sim->targets, 0, sizeof(sim->targets));
	sim->history = 0;
}

void sim_set_room(struct sim *sim, int64_t room)
{
	sim->room = room;
	sim->plain_space = SIM_NO_SPACE;
}

static inline struct sim_totals *totals_of(struct sim *sim)
{
	return sim->totals_path ? &sim->trace.block->totals : &sim->untotalled;
}

/*
 * Move @tag to the front of @set, and return whether it was in it at all. This
 * goes four ways at a time, and has no branch on where the tag is.
 */
static inline QEMU_ALWAYS_INLINE bool move_to_front(uint32_t *set, int ways, uint32_t tag)
{
	__m128i *fours = (__m128i *)set, wanted = _mm_set1_epi32(tag);
	__m128i carry = _mm_cvtsi32_si128(tag), place;
	unsigned int found = 0;

#pragma GCC unroll 4
	for (int i = 0; i < ways / 4; i++)
		found |= _mm_movemask_ps((__m128)_mm_cmpeq_epi32(fours[i], wanted)) << 4 * i;
	place = _mm_set1_epi32(ctz32(found | BIT(ways)));

#pragma GCC unroll 4
	for (int i = 0; i < ways / 4; i++) {
		__m128i way = _mm_setr_epi32(4 * i, 4 * i + 1, 4 * i + 2, 4 * i + 3);
		__m128i stays = _mm_cmpgt_epi32(way, place), before = fours[i];

		fours[i] = (before & stays) | ((_mm_slli_si128(before, 4) | carry) & ~stays);
		carry = _mm_srli_si128(before, 12);
	}
	return found;
}

static inline QEMU_ALWAYS_INLINE bool look_up(uint32_t *cache, int sets, int ways, uint32_t tag)
{
	uint32_t *set = &cache[tag % sets * ways];

	return set[0] == tag || move_to_front(set, ways, tag);
}

/* The TLB is large, so it is taken to hold the page of any line in L1. */
static void __attribute__((__noinline__)) miss_l1(struct sim *sim, uint64_t line,
						  enum sim_access access)
{
	uint64_t page = line / (SIM_PAGE_BYTES / SIM_LINE_BYTES);

	sim->events[SIM_L1_MISSES + access]++;
	totals_of(sim)->l1_misses++;
	sim->room -= SIM_L1_MISS_CYCLES;

	if (!look_up(sim->tlb, TLB_SETS, SIM_TLB_WAYS, page))
		sim->events[SIM_TLB_MISSES + access]++;

	if (!look_up(sim->last_level, LL_SETS, SIM_LL_WAYS, line)) {
		sim->events[SIM_LL_MISSES + access]++;
		totals_of(sim)->ll_misses++;
		sim->room -= SIM_LL_MISS_CYCLES;
	}
}

/* Most accesses are within one line, which is the latest of its set. */
static inline bool is_latest(const uint32_t *cache, uint64_t first, uint64_t last)
{
	return cache[first / SIM_LINE_BYTES % L1_SETS * SIM_L1_WAYS] ==
	       (uint32_t)(last / SIM_LINE_BYTES);
}

static inline void touch(struct sim *sim, uint32_t *cache, uint64_t first, uint64_t last,
			 enum sim_access access)
{
	if (likely(is_latest(cache, first, last)))
		return;
	for (uint64_t line = first / SIM_LINE_BYTES; line <= last / SIM_LINE_BYTES; line++)
		if (!look_up(cache, L1_SETS, SIM_L1_WAYS, line))
			miss_l1(sim, line, access);
}

static void touch_code(struct sim *sim, unsigned int from, unsigned int to)
{
	touch(sim, sim->code, sim->trace.address + from, sim->trace.address + to - 1, SIM_FETCH);
}

static void __attribute__((__noinline__)) touch_data(struct sim *sim, unsigned int from,
						     unsigned int to)
{
	const struct sim_operand *operands = sim_operands(sim->trace.block);

	for (unsigned int i = from; i < to; i++) {
		uint64_t address = sim->trace.addresses[i];

		touch(sim, sim->data, address, address + operands[i].last_byte,
		      operands[i].access);
	}
}

static void touch_string(struct sim *sim, uint64_t start, uint64_t done, uint64_t bytes,
			 enum sim_access access)
{
	uint64_t first = sim->trace.direction > 0 ? start + done :
			 start + sim->trace.block->element_bytes - done - bytes;

	touch(sim, sim->data, first, first + bytes - 1, access);
	sim->events[access == SIM_LOAD ? SIM_LOADS : SIM_STORES]++;
}

/* As on silicon, a string moves a line's worth at a time. */
static void play_string(struct sim *sim)
{
	const struct sim_outline *block = sim->trace.block;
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
	totals_of(sim)->address = trace->address;
	totals_of(sim)->rep_bytes += bytes;
	sim->room -= bytes;
}

/*
 * A counter for each branch and each recent history, as far as the table goes.
 * It runs from 0, surely not taken, to 3. The host would mispredict any branch here.
 */
static inline bool mispredicts_condition(struct sim *sim, uint64_t address, uint64_t taken)
{
	static const uint8_t next[2][4] = { { 0, 0, 1, 2 }, { 1, 2, 3, 3 } };
	uint64_t index = address * SCATTER ^ sim->history % BIT(SIM_HISTORY_BITS);
	uint8_t *counter = &sim->counters[index % ARRAY_SIZE(sim->counters)];
	uint8_t before = *counter;

	sim->history = sim->history << 1 | taken;
	*counter = next[taken][before];
	return before / 2 ^ taken;
}

static inline bool mispredicts_target(struct sim *sim, uint64_t address, uint64_t target)
{
	uint64_t *latest = &sim->targets[address % SIM_TARGETS];
	bool wrong = *latest != target;

	*latest = target;
	return wrong;
}

/* A branch is known by where it ends, which does not depend on its block. */
static inline bool mispredicts(struct sim *sim, enum sim_branch branch, uint64_t end,
			       uint64_t outcome)
{
	if (branch == SIM_CONDITIONAL)
		return mispredicts_condition(sim, end, outcome);
	return branch == SIM_INDIRECT && mispredicts_target(sim, end, outcome);
}

static inline void account(struct sim *sim, unsigned int insns, unsigned int accesses,
			   unsigned int stores, bool mispredicted)
{
	if (accesses) {
		sim->events[SIM_LOADS] += accesses - stores;
		sim->events[SIM_STORES] += stores;
	}
	sim->events[SIM_MISPREDICTIONS] += mispredicted;
	if (sim->totals_path) {
		struct sim_totals *totals = &sim->trace.block->totals;

		totals->address = sim->trace.address;
		totals->instructions += insns;
		totals->mispredictions += mispredicted;
	}
}

static void play_insns(struct sim *sim, unsigned int retired, uint64_t outcome)
{
	const struct sim_outline *block = sim->trace.block;
	struct sim_step from = block->steps[sim->trace.played], to = block->steps[retired];
	bool mispredicted = retired == block->insns &&
			    mispredicts(sim, block->branch, sim->trace.address + to.bytes, outcome);

	account(sim, retired - sim->trace.played, to.accesses - from.accesses,
		to.stores - from.stores, mispredicted);
	sim->room -= to.accesses - from.accesses + mispredicted * SIM_MISPREDICTION_CYCLES;
	touch_code(sim, from.bytes, to.bytes);
	touch_data(sim, from.accesses, to.accesses);
	sim->trace.played = retired;
}

/* Catch up with the block, of which @retired instructions have retired. */
void helper_sim_play(CPUX86State *env, uint64_t retired, uint64_t outcome)
{
	struct sim *sim = &env->pmu->sim;

	if (sim->space != env->cr[3]) {
		sim->space = env->cr[3];
		sim->ignored = sim_ignores(sim->space);
	}
	if (!sim->ignored && retired > sim->trace.played)
		play_insns(sim, retired, outcome);
	if (!sim->ignored && sim->trace.direction)
		play_string(sim);
	sim->trace.direction = 0;

	if (sim->room < 0)
		sim->out_of_room(env);
	sim->plain_space = sim->ignored || sim->room < AMPLE_ROOM ? SIM_NO_SPACE : sim->space;
}

/* The block is left in the middle, perhaps in the middle of a string. */
void sim_unwind(CPUX86State *env, unsigned int retired)
{
	env->pmu->sim.trace.left = env->regs[R_ECX];
	helper_sim_play(env, retired, 0);
}

/* An INT retires outside its block. */
void sim_play_int(struct sim *sim)
{
	if (!sim->ignored)
		account(sim, 1, 0, 0, false);
}

static void __attribute__((__noinline__)) touch_all(struct sim *sim, unsigned int bytes,
						    unsigned int accesses)
{
	touch_code(sim, 0, bytes);
	touch_data(sim, 0, accesses);
}

/* helper_sim_play() for a whole short block. It calls nothing but as its last act. */
static inline QEMU_ALWAYS_INLINE void play_short(CPUX86State *env, union sim_shape shape,
						 uint64_t outcome, int accesses,
						 enum sim_branch branch)
{
	struct sim *sim = &env->pmu->sim;
	uint64_t first = sim->trace.address, last = first + shape.last_byte;

	if (unlikely(sim->plain_space != env->cr[3]))
		return helper_sim_play(env, shape.insns, outcome);

	account(sim, shape.insns, accesses, shape.stores,
		mispredicts(sim, branch, last + 1, outcome));
	if (unlikely(!is_latest(sim->code, first, first) || !is_latest(sim->code, last, last)))
		return touch_all(sim, shape.last_byte + 1, accesses);

#pragma GCC unroll 8
	for (int i = 0; i < accesses; i++) {
		first = sim->trace.addresses[i];
		last = first + extract64(shape.last_bytes, i * SIM_SIZE_BITS, SIM_SIZE_BITS);
		if (unlikely(!is_latest(sim->data, first, last)))
			return touch_data(sim, i, accesses);
	}
}

#define DEFINE_PLAYER(accesses, branch)							\
static void play_##accesses##_##branch(CPUX86State *env, uint64_t shape, uint64_t outcome) \
{											\
	play_short(env, (union sim_shape){ .bits = shape }, outcome, accesses, branch);	\
}

#define NAME_PLAYER(accesses, branch)	play_##accesses##_##branch,

#define EACH_BRANCH(f, n)	f(n, SIM_NO_BRANCH) f(n, SIM_CONDITIONAL) f(n, SIM_INDIRECT)
#define EACH_PLAYER(f)		EACH_BRANCH(f, 0) EACH_BRANCH(f, 1) EACH_BRANCH(f, 2) \
				EACH_BRANCH(f, 3) EACH_BRANCH(f, 4) EACH_BRANCH(f, 5) \
				EACH_BRANCH(f, 6) EACH_BRANCH(f, 7) EACH_BRANCH(f, 8)

EACH_PLAYER(DEFINE_PLAYER)

sim_player *sim_short_player(int accesses, enum sim_branch branch)
{
	static sim_player *const players[] = { EACH_PLAYER(NAME_PLAYER) };

	return players[accesses * (SIM_INDIRECT + 1) + branch];
}
