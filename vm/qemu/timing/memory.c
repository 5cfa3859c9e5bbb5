// SPDX-License-Identifier: GPL-2.0
/* Where a line is found, and how long it takes to get. */
#include <emmintrin.h>
#include <stddef.h>
#include <stdlib.h>
#include <string.h>

#include "memory.h"

#define PAGE_LINES	(PAGE_BYTES / LINE_BYTES)
#define NO_LINE		0

/* A line holds the entries of so many pages. They are given lines where programs have none. */
#define PAGES_PER_LINE	8
#define PAGE_TABLES	0xa0000000

/* Lines that follow one another this closely are a stream, whatever their strides. */
#define NEAR_LINES	2

#define always_inline	inline __attribute__((__always_inline__))
#define ARRAY_LENGTH(a)	(sizeof(a) / sizeof(*(a)))

enum source { FROM_L2, FROM_LL, FROM_MEMORY, FROM_PEER };

static const struct {
	unsigned int latency, interval;
} sources[] = {
	[FROM_L2]	= { TICKS(L2_CYCLES),		TICKS(L2_STREAM_CYCLES) },
	[FROM_LL]	= { TICKS(LL_CYCLES),		TICKS(LL_STREAM_CYCLES) },
	[FROM_MEMORY]	= { TICKS(MEMORY_CYCLES),	TICKS(MEMORY_STREAM_CYCLES) },
	[FROM_PEER]	= { TICKS(TRANSFER_CYCLES),	TICKS(MEMORY_STREAM_CYCLES) },
};

/* Return the way of @set that holds @tag, or else @ways. */
static always_inline int find_way(const uint32_t *set, int ways, uint32_t tag)
{
	const __m128i *fours = (const __m128i *)set, wanted = _mm_set1_epi32(tag);
	unsigned int found = 1 << ways;

#pragma GCC unroll 4
	for (int i = 0; i < ways / 4; i++)
		found |= _mm_movemask_ps((__m128)_mm_cmpeq_epi32(fours[i], wanted)) << 4 * i;
	return __builtin_ctz(found);
}

/*
 * Move @tag to the front of @set, and return whether it was in it at all. This
 * goes four ways at a time, and has no branch on where the tag is.
 */
static always_inline bool move_to_front(uint32_t *set, int ways, uint32_t tag)
{
	int found = find_way(set, ways, tag);
	__m128i *fours = (__m128i *)set, place = _mm_set1_epi32(found);
	__m128i carry = _mm_cvtsi32_si128(tag);

#pragma GCC unroll 4
	for (int i = 0; i < ways / 4; i++) {
		__m128i way = _mm_setr_epi32(4 * i, 4 * i + 1, 4 * i + 2, 4 * i + 3);
		__m128i stays = _mm_cmpgt_epi32(way, place), before = fours[i];

		fours[i] = (before & stays) | ((_mm_slli_si128(before, 4) | carry) & ~stays);
		carry = _mm_srli_si128(before, 12);
	}
	return found < ways;
}

/* For the caches that go by the low bits of an address */
#define look_up(cache, ways, tag) \
	move_to_front(&(cache)[(tag) % (ARRAY_LENGTH(cache) / (ways)) * (ways)], ways, tag)

/*
 * The larger caches go by physical addresses, which keep a line's place in its page, and
 * scatter the pages. So a long stride fills all the sets that it can.
 */
static always_inline uint32_t *scattered_set(uint32_t *cache, uint32_t lines, int ways,
					     uint32_t line)
{
	uint32_t sets = lines / ways;

	return &cache[(line + (line / sets * 0x9e3779b1 >> 16) * PAGE_LINES) % sets * ways];
}

static uint32_t *second_level_set(struct timing_memory *memory, uint32_t line)
{
	return scattered_set(memory->second_level, L2_BYTES / LINE_BYTES, L2_WAYS, line);
}

static bool use_last_level(struct timing_shared *shared, uint32_t line)
{
	uint32_t *set = scattered_set(shared->last_level, LL_BYTES / LINE_BYTES, LL_WAYS, line);

	shared->is_piece_used[(set - shared->last_level) / LL_PIECE_LINES] = true;
	return move_to_front(set, LL_WAYS, line);
}

void timing_empty_last_level(struct timing_shared *shared)
{
	for (size_t i = 0; i < ARRAY_LENGTH(shared->is_piece_used); i++)
		if (shared->is_piece_used[i])
			memset(&shared->last_level[i * LL_PIECE_LINES], 0,
			       LL_PIECE_LINES * sizeof(*shared->last_level));
	memset(shared->is_piece_used, 0, sizeof(shared->is_piece_used));
	memset(shared->fresh, 0, sizeof(shared->fresh));
}

void timing_empty_memory(struct timing_memory *memory)
{
	size_t start = offsetof(struct timing_memory, lines);

	memset((char *)memory + start, 0, sizeof(*memory) - start);
	timing_change_code(memory);
}

/* Return the slot of the first level that holds @line, or -1. */
static int find_slot(const struct timing_memory *memory, uint32_t line)
{
	int first = line % L1_SETS * L1_WAYS, way = find_way(&memory->lines[first], L1_WAYS, line);

	return way < L1_WAYS ? first + way : -1;
}

static int oldest_slot(const struct timing_memory *memory, uint32_t line)
{
	const struct timing_slot *set = &memory->slots[line % L1_SETS * L1_WAYS];
	uint64_t oldest = UINT64_MAX;

#pragma GCC unroll 8
	for (int way = 0; way < L1_WAYS; way++) {
		uint64_t use = set[way].last_use * L1_WAYS + way;

		oldest = use < oldest ? use : oldest;
	}
	return line % L1_SETS * L1_WAYS + oldest % L1_WAYS;
}

/* Return whether @peer had @line. */
static bool invalidate(struct timing_memory *peer, uint32_t line)
{
	uint32_t *set = second_level_set(peer, line);
	int way = find_way(set, L2_WAYS, line), slot = find_slot(peer, line);

	if (way < L2_WAYS) {
		memmove(&set[way], &set[way + 1], (L2_WAYS - 1 - way) * sizeof(*set));
		set[L2_WAYS - 1] = NO_LINE;
	}
	if (slot >= 0) {
		peer->lines[slot] = NO_LINE;
		peer->slots[slot].last_use = 0;
	}
	return way < L2_WAYS || slot >= 0;
}

/* Return whether @peer had modified @line. It keeps a copy. */
static bool share(struct timing_memory *peer, uint32_t line)
{
	int slot = find_slot(peer, line);

	if (slot < 0 || !peer->is_modified[slot])
		return false;
	peer->is_modified[slot] = false;
	return true;
}

/* Return whether another CPU has to give up or to share @line for this @access. */
static bool snoop(struct timing_memory *memory, uint32_t line, enum timing_access access)
{
	bool moves = false;

	for (uint64_t rest = memory->peers; rest; rest &= rest - 1) {
		struct timing_memory *peer = memory->shared->cpus[__builtin_ctzll(rest)];

		moves |= access == TIMING_STORE ? invalidate(peer, line) : share(peer, line);
	}
	if (moves) {
		memory->costs[TIMING_TRANSFERS]++;
		memory->shared->transfers++;
	}
	return moves;
}

static struct timing_fresh_page *fresh_page(struct timing_shared *shared, uint32_t line)
{
	return &shared->fresh[line / PAGE_LINES % ARRAY_LENGTH(shared->fresh)];
}

void timing_note_fresh_page(struct timing_shared *shared, uint64_t address)
{
	uint32_t line = address / LINE_BYTES;

	*fresh_page(shared, line) = (struct timing_fresh_page){ line / PAGE_LINES, UINT64_MAX };
}

static bool take_fresh_line(struct timing_shared *shared, uint32_t line)
{
	struct timing_fresh_page *fresh = fresh_page(shared, line);
	uint64_t bit = 1ULL << line % PAGE_LINES;

	if (fresh->page != line / PAGE_LINES || !(fresh->lines & bit))
		return false;
	fresh->lines &= ~bit;
	return true;
}

static enum source find_line(struct timing_memory *memory, uint32_t line, enum timing_access access)
{
	if (move_to_front(second_level_set(memory, line), L2_WAYS, line))
		return access == TIMING_STORE && snoop(memory, line, access) ? FROM_PEER : FROM_L2;
	memory->costs[TIMING_L2_MISSES]++;
	if (access != TIMING_FETCH && snoop(memory, line, access))
		return FROM_PEER;
	if (use_last_level(memory->shared, line))
		return FROM_LL;
	memory->events[EVENT_LL_MISSES + access]++;
	memory->costs[TIMING_LL_MISSES]++;
	return take_fresh_line(memory->shared, line) ? FROM_LL : FROM_MEMORY;
}

/* Return the ticks that it takes. A line in the first level is taken to have its page at hand. */
static unsigned int translate(struct timing_memory *memory, uint32_t line,
			      enum timing_access access)
{
	uint32_t page = line / PAGE_LINES, entry = PAGE_TABLES + page / PAGES_PER_LINE;

	if (look_up(memory->tlb1[access != TIMING_FETCH], TLB1_WAYS, page))
		return 0;
	if (look_up(memory->tlb2, TLB2_WAYS, page))
		return TICKS(TLB2_CYCLES);
	memory->events[EVENT_TLB_MISSES + access]++;
	memory->costs[TIMING_TLB_MISSES]++;
	if (move_to_front(second_level_set(memory, entry), L2_WAYS, entry))
		return TICKS(PAGE_WALK_CYCLES + L2_CYCLES);
	return TICKS(PAGE_WALK_CYCLES + LL_CYCLES);
}

static struct timing_stream *stream_of(struct timing_memory *memory, uint32_t page)
{
	return &memory->streams[page * 0x9e3779b1 >> (32 - STREAM_BITS)];
}

/* Return whether the two misses before this one, in its page or the next, point to @line. */
static bool follows_stream(struct timing_memory *memory, uint32_t line)
{
	uint32_t page = line / PAGE_LINES;
	uint32_t neighbour = line % PAGE_LINES < PAGE_LINES / 2 ? page - 1 : page + 1;
	struct timing_stream *stream = stream_of(memory, page), before = *stream;
	int32_t stride;

	if (before.line / PAGE_LINES != page)
		before = *stream_of(memory, neighbour);
	stride = line - before.line;
	if (!stride || stride > PAGE_LINES / 2 || stride < -PAGE_LINES / 2) {
		*stream = (struct timing_stream){ line };
		return false;
	}
	*stream = (struct timing_stream){ line, stride };
	return stride == before.stride ||
	       (abs(stride) <= NEAR_LINES && abs(before.stride) <= NEAR_LINES &&
		stride * before.stride > 0);
}

/*
 * Prefetching changes only when a line arrives, and not what the caches hold. So a
 * prefetched line still counts as a miss.
 */
static uint64_t miss(struct timing_memory *memory, uint32_t line, enum timing_access access,
		     uint64_t start)
{
	unsigned int translation = translate(memory, line, access);
	enum source source = find_line(memory, line, access);
	unsigned int interval = sources[source].interval;
	uint64_t *buffer;

	memory->events[EVENT_L1_MISSES + access]++;
	memory->costs[TIMING_L1_MISSES]++;
	if (follows_stream(memory, line)) {
		uint64_t lead = PREFETCH_LINES * interval;

		memory->streamed = timing_later(memory->streamed + lead, start) - lead + interval;
		return timing_later(memory->streamed, start + TICKS(L1_CYCLES)) + translation;
	}
	memory->costs[TIMING_UNPREFETCHED] += source == FROM_LL || source == FROM_MEMORY;
	/* Code is fetched long before the misses of data that are listed here start. */
	if (access == TIMING_FETCH)
		return start + translation + sources[source].latency;
	buffer = &memory->misses[memory->next_miss++ % MISSES_IN_FLIGHT];
	*buffer = timing_later(*buffer, start) + translation + sources[source].latency;
	return *buffer;
}

/* A store is done when the store buffer can hold it, or when another CPU has let go of its line. */
static uint64_t use_line(struct timing_memory *memory, uint32_t line, enum timing_access access,
			 uint64_t start)
{
	uint64_t transfers = memory->shared->transfers;
	int slot = find_slot(memory, line);

	if (slot < 0) {
		uint64_t arrival = miss(memory, line, access, start);

		if (access == TIMING_STORE && transfers == memory->shared->transfers)
			arrival = timing_later(arrival, start + TICKS(STORE_BUFFER_CYCLES)) -
				  TICKS(STORE_BUFFER_CYCLES);
		slot = oldest_slot(memory, line);
		memory->lines[slot] = line;
		memory->slots[slot].arrival = arrival;
		memory->is_modified[slot] = false;
	} else if (access == TIMING_STORE && !memory->is_modified[slot] &&
		   snoop(memory, line, access)) {
		memory->slots[slot].arrival = start + TICKS(TRANSFER_CYCLES);
	}
	memory->is_modified[slot] |= access == TIMING_STORE;
	memory->hints[line % L1_HINTS] = slot;
	memory->slots[slot].last_use = start;
	return timing_later(start + TICKS(L1_CYCLES), memory->slots[slot].arrival);
}

uint64_t timing_access_data(struct timing_memory *memory, uint64_t address, unsigned int size,
			    enum timing_access access, uint64_t start)
{
	uint32_t first = address / LINE_BYTES, last = (address + size - 1) / LINE_BYTES;
	uint64_t done = use_line(memory, first, access, start);

	return first == last ? done : timing_later(done, use_line(memory, last, access, start));
}

/* Versions are far apart, so that one can be added to an address. */
void timing_change_code(struct timing_memory *memory)
{
	memory->code_version = ++memory->shared->code_versions * 0x9e3779b97f4a7c15;
}

uint64_t timing_access_code(struct timing_memory *memory, uint64_t address, unsigned int size,
			    uint64_t start)
{
	for (uint64_t at = address / LINE_BYTES; at <= (address + size - 1) / LINE_BYTES; at++) {
		uint32_t line = at;

		if (look_up(memory->code, L1_WAYS, line))
			continue;
		start = timing_later(miss(memory, line, TIMING_FETCH, start),
				     start + TICKS(FETCH_AHEAD_CYCLES)) - TICKS(FETCH_AHEAD_CYCLES);
		timing_change_code(memory);
	}
	return start;
}
