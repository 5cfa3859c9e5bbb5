// SPDX-License-Identifier: GPL-2.0
/*
 * A frame with no table is measured by following its code to the return. That code is at the
 * sampled address, or at a word of the stack that may be a return address.
 */
#include <sys/param.h>

#include "record/code_copier.h"
#include "symbols/objects.h"
#include "unwind/process.h"
#include "unwind/state.h"
#include "util/util.h"

/* The pages around an address that the way to a return may lead into. */
#define PAGES_BEFORE	1
#define PAGES_AFTER	4

/* Other code seldom has a call that ends at the same address, so that is checked less often. */
#define ROUNDS_PER_CHECK	16
#define NR_SEEN			(1 << 14)

/* The low half of a word tells its zone. Few zones have such code, in any process. */
#define ZONE_SIZE	(1 << 16)
#define NR_ZONES	(1 << 16)

/* Where all frames have pointers, only so much of a stack's top can be half built. */
#define TOP_SIZE	256

struct code_page {
	uint64_t next_round;	/* the first in which it is read again */
	bool has_neighbours;	/* they were read since it last changed */
	char *bytes;		/* NULL while it has had only zeros */
};

struct seen_word {
	uint64_t key, next_round;
};

static struct code_page *read_page(struct code_copier *copier, uint32_t pid, uint64_t address)
{
	static const char zeros[CODE_PAGE_SIZE];
	struct code_page *page = hash_get(&copier->pages, address, pid, sizeof(*page));
	uint64_t room[CODE_RECORD_SIZE / sizeof(uint64_t)];
	struct perf_counter_stack_event *record = (void *)room;

	if (page->next_round > copier->round)
		return page;
	page->next_round = copier->round + 1;
	/* The last samples of a process come after it has gone, and make do with earlier copies. */
	if (read_process(pid, address, record->data, CODE_PAGE_SIZE) != CODE_PAGE_SIZE ||
	    !memcmp(page->bytes ?: zeros, record->data, CODE_PAGE_SIZE))
		return page;

	page->bytes = page->bytes ?: xcalloc(1, CODE_PAGE_SIZE);
	memcpy(page->bytes, record->data, CODE_PAGE_SIZE);
	page->has_neighbours = false;
	*record = (struct perf_counter_stack_event){
		.header = { .type = SPOOLED_CODE, .size = CODE_RECORD_SIZE },
		.pid = pid, .address = address,
	};
	translate_spooled(copier->translator, &record->header);
	return page;
}

static bool is_made_code(const struct space *space, uint64_t address)
{
	const struct mapping *mapping = space_find(space, address);

	return mapping && mapping->object->kind == OBJECT_MEMORY;
}

static void copy_around(struct code_copier *copier, const struct space *space, uint32_t pid,
			uint64_t address)
{
	struct code_page *page;

	if (!is_made_code(space, address))
		return;
	address -= address % CODE_PAGE_SIZE;
	page = read_page(copier, pid, address);
	if (page->has_neighbours)
		return;
	page->has_neighbours = true;
	for (int i = -PAGES_BEFORE; i <= PAGES_AFTER; i++) {
		if (is_made_code(space, address + i * CODE_PAGE_SIZE))
			read_page(copier, pid, address + i * CODE_PAGE_SIZE);
	}
}

static void check_word(struct code_copier *copier, const struct space *space, uint32_t pid,
		       uint64_t word)
{
	uint64_t key = hash_mix(word, space->version);
	struct seen_word *seen = &copier->seen[key % NR_SEEN];

	if (seen->key == key && seen->next_round > copier->round)
		return;
	*seen = (struct seen_word){ key, copier->round + ROUNDS_PER_CHECK };
	copy_around(copier, space, pid, word);
}

static __always_inline void search_stack(struct code_copier *copier, const struct space *space,
					 const struct perf_counter_stack_event *record,
					 bool is_32bit)
{
	size_t word_size = architecture(is_32bit).word_size;
	const bool *zones = copier->zones;
	uintptr_t end = (uintptr_t)record + record->header.size;

	if (space->jit_frames == JIT_FRAMES_POINTERS)
		end = MIN(end, (uintptr_t)record->data + TOP_SIZE);

#pragma GCC unroll 8
	for (uintptr_t at = (uintptr_t)record->data; at < end; at += word_size) {
		if (zones[stack_word(at, 0, true) / ZONE_SIZE])
			check_word(copier, space, record->pid, stack_word(at, 0, is_32bit));
	}
}

void code_copier_map(struct code_copier *copier, const struct space *space, uint64_t start,
		     uint64_t size)
{
	if (!is_made_code(space, start))
		return;
	if (!copier->zones) {
		copier->zones = xcalloc(NR_ZONES, sizeof(*copier->zones));
		copier->seen = xcalloc(NR_SEEN, sizeof(*copier->seen));
	}
	for (uint64_t i = 0; i < MIN(howmany(start % ZONE_SIZE + size, ZONE_SIZE), NR_ZONES); i++)
		copier->zones[(start / ZONE_SIZE + i) % NR_ZONES] = true;
}

void code_copier_copy(struct code_copier *copier, const struct space *space,
		      const struct perf_counter_stack_event *record)
{
	const struct perf_counter_state_event *state = (const void *)record;
	bool is_32bit = record->header.flags & PERF_COUNTER_FLAG_32BIT;

	if (record->header.type == PERF_COUNTER_EVENT_USER_STATE)
		copy_around(copier, space, state->pid, state->regs[architecture(is_32bit).ip]);
	/* A stack does not tell its width, but narrow words find such addresses in either. */
	else if (space->made_code_end <= UINT32_MAX)
		search_stack(copier, space, record, true);
	else
		search_stack(copier, space, record, false);
}
