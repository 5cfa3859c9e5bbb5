// SPDX-License-Identifier: GPL-2.0
#include <stdlib.h>
#include <string.h>

#include "block.h"
#include "constants.h"
#include "spaces.h"

/* The bits of a page table's entry */
#define PRESENT		0x01
#define USER		0x04
#define DIRTY		0x40
#define HUGE		0x80
#define SAVED_DIRTY	(1ULL << 58)	/* Linux moves DIRTY here when it forbids writing */
#define FRAME		0x000ffffffffff000

#define PAGE_BITS	12

/* The most memory that a guest can have, and so the most pages that are told apart */
#define MAX_PAGES	((1ULL << 40) / PAGE_BYTES * 2)

/*
 * Looking at all pages takes a while, so the peak may be too low by this share of itself.
 * That keeps the time in proportion to the number of page faults.
 */
#define PEAK_PRECISION	256

struct census {
	const struct timing_spaces *spaces;
	uint64_t pages;
	uint8_t *seen;		/* a bit for each page frame, or NULL */
	size_t seen_bytes;	/* that are in use */
};

static int entry_bytes(const struct timing_spaces *spaces)
{
	return spaces->levels == 4 ? 8 : 4;
}

static int index_bits(const struct timing_spaces *spaces)
{
	return spaces->levels == 4 ? 9 : 10;
}

static uint64_t table_at(const struct timing_spaces *spaces, uint64_t address)
{
	uint64_t entry = 0;

	if (spaces->levels)
		spaces->read_memory(address, &entry, entry_bytes(spaces));
	return entry & (FRAME | PRESENT);
}

static struct timing_space *add_space(struct timing_spaces *spaces, uint64_t root, uint64_t stack)
{
	uint64_t index = stack >> (PAGE_BITS + (spaces->levels ? spaces->levels - 1 : 0) *
					       index_bits(spaces));
	uint64_t anchor = root + index * entry_bytes(spaces) % PAGE_BYTES;

	spaces->list = reallocarray(spaces->list, spaces->count + 1, sizeof(*spaces->list));
	if (!spaces->list)
		abort();
	spaces->list[spaces->count] = (struct timing_space){
		.id = ++spaces->last_id, .root = root,
		.anchor = anchor, .anchored = table_at(spaces, anchor),
	};
	return &spaces->list[spaces->count++];
}

struct timing_space *timing_find_space(struct timing_spaces *spaces, uint64_t root, uint64_t stack)
{
	for (size_t i = 0; i < spaces->count; i++)
		if (spaces->list[i].root == root)
			return &spaces->list[i];
	return add_space(spaces, root, stack);
}

void timing_forget_ended_spaces(struct timing_spaces *spaces)
{
	size_t kept = 0;

	for (size_t i = 0; i < spaces->count; i++) {
		const struct timing_space *space = &spaces->list[i];

		if (space->anchored & PRESENT && table_at(spaces, space->anchor) == space->anchored)
			spaces->list[kept++] = *space;
	}
	spaces->count = kept;
}

static bool is_new(struct census *census, uint64_t frame)
{
	uint8_t *byte, bit = 1 << frame % 8;

	if (!census->seen || frame >= MAX_PAGES)
		return true;
	byte = &census->seen[frame / 8];
	if (*byte & bit)
		return false;
	*byte |= bit;
	if (frame / 8 >= census->seen_bytes)
		census->seen_bytes = frame / 8 + 1;
	return true;
}

static void count_table(struct census *census, uint64_t address, int level)
{
	const struct timing_spaces *spaces = census->spaces;
	int entries = 1 << index_bits(spaces);
	union {
		uint64_t wide[PAGE_BYTES / sizeof(uint64_t)];
		uint32_t narrow[PAGE_BYTES / sizeof(uint32_t)];
	} table;

	/* The upper half of x86-64's addresses is the kernel's. */
	if (level == 4)
		entries /= 2;
	spaces->read_memory(address, &table, entries * entry_bytes(spaces));
	for (int i = 0; i < entries; i++) {
		uint64_t entry = spaces->levels == 4 ? table.wide[i] : table.narrow[i];

		if (~entry & (PRESENT | USER))
			continue;
		if (level > 1 && !(entry & HUGE))
			count_table(census, entry & FRAME, level - 1);
		else if (entry & (DIRTY | SAVED_DIRTY) &&
			 is_new(census, (entry & FRAME) >> PAGE_BITS))
			census->pages += 1ULL << (level - 1) * index_bits(spaces);
	}
}

uint64_t timing_count_pages(const struct timing_spaces *spaces, uint64_t root)
{
	struct census census = { .spaces = spaces };

	if (spaces->levels)
		count_table(&census, root, spaces->levels);
	return census.pages;
}

void timing_update_peak(struct timing_spaces *spaces)
{
	/* Only the start of it is ever touched. */
	static uint8_t *seen;
	struct census census = { .spaces = spaces };

	if (spaces->pages <= spaces->peak_pages + spaces->peak_pages / PEAK_PRECISION)
		return;
	seen = seen ?: timing_allocate(MAX_PAGES / 8);
	census.seen = seen;
	timing_forget_ended_spaces(spaces);
	for (size_t i = 0; i < spaces->count; i++)
		count_table(&census, spaces->list[i].root, spaces->levels);
	memset(seen, 0, census.seen_bytes);
	spaces->pages = census.pages;
	if (census.pages > spaces->peak_pages)
		spaces->peak_pages = census.pages;
}
