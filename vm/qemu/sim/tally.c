// SPDX-License-Identifier: GPL-2.0
#include "qemu/osdep.h"
#include "tally.h"

/* Stands for the blocks that cost too little for a line of their own */
#define OTHER_ADDRESS	1

struct row {
	uint64_t costs[TIMING_COSTS];
	struct timing_calls *calls;
};

static const char *const names[TIMING_COSTS] = {
	[TIMING_KERNEL_TICKS]		= "kernel_cycles",
	[TIMING_IDLE_NS]		= "idle_time",
	[TIMING_L1_MISSES]		= "l1_misses",
	[TIMING_L2_MISSES]		= "l2_misses",
	[TIMING_LL_MISSES]		= "ll_misses",
	[TIMING_UNPREFETCHED]		= "unprefetched",
	[TIMING_TLB_MISSES]		= "tlb_misses",
	[TIMING_TRANSFERS]		= "transfers",
	[TIMING_MISPREDICTIONS]		= "mispredictions",
	[TIMING_DIVISIONS]		= "divisions",
	[TIMING_ATOMICS]		= "atomics",
	[TIMING_FAILED_FORWARDS]	= "failed_forwards",
	[TIMING_REP_BYTES]		= "rep_bytes",
	[TIMING_PAGE_FAULTS]		= "page_faults",
	[TIMING_SWITCHES]		= "switches",
	[TIMING_KERNEL_BYTES]		= "kernel_bytes",
	[TIMING_USER_TICKS]		= "cycles",
	[TIMING_INSTRUCTIONS]		= "instructions",
};

static void free_row(void *data)
{
	struct row *row = data;

	for (struct timing_calls *calls = row->calls, *next; calls; calls = next) {
		next = calls->next;
		free(calls);
	}
	g_free(row);
}

void sim_tally_clear(struct sim_tally *tally)
{
	g_clear_pointer(&tally->rows, g_hash_table_unref);
	g_clear_pointer(&tally->stacks, g_hash_table_unref);
}

static void add_to_row(struct row *row, const uint64_t *costs, const struct timing_calls *calls)
{
	for (int i = 0; i < TIMING_COSTS; i++)
		row->costs[i] += costs[i];
	for (; calls; calls = calls->next)
		if (calls->count)
			timing_count_calls(&row->calls, calls->syscall, calls->count);
}

void sim_tally_add(struct sim_tally *tally, struct timing_block *block)
{
	struct row *row;

	if (!tally->rows)
		tally->rows = g_hash_table_new_full(NULL, NULL, NULL, free_row);
	row = g_hash_table_lookup(tally->rows, block);
	if (!row) {
		row = g_new0(struct row, 1);
		g_hash_table_insert(tally->rows, block, row);
	}
	add_to_row(row, block->costs, block->calls);
}

void sim_tally_add_stack(struct sim_tally *tally, const struct sim_stack *stack, uint64_t ticks)
{
	GBytes *key = g_bytes_new(stack, sizeof(*stack));
	uint64_t *sum;

	if (!tally->stacks)
		tally->stacks = g_hash_table_new_full(g_bytes_hash, g_bytes_equal,
						      (GDestroyNotify)g_bytes_unref, g_free);
	sum = g_hash_table_lookup(tally->stacks, key);
	if (!sum) {
		sum = g_new0(uint64_t, 1);
		g_hash_table_insert(tally->stacks, g_bytes_ref(key), sum);
	}
	*sum += ticks;
	g_bytes_unref(key);
}

/* The file has whole cycles, and "cycles" are those of both modes. */
static uint64_t cost_in_file(const struct row *row, enum timing_cost cost)
{
	uint64_t kernel = row->costs[TIMING_KERNEL_TICKS] / TICKS_PER_CYCLE;

	if (cost == TIMING_USER_TICKS)
		return kernel + (row->costs[cost] + TICKS_PER_CYCLE / 2) / TICKS_PER_CYCLE;
	return cost == TIMING_KERNEL_TICKS ? kernel : row->costs[cost];
}

static void write_row(FILE *file, uint64_t address, uint32_t checksum, const struct row *row)
{
	static const uint64_t nothing[TIMING_COSTS];

	if (!memcmp(row->costs, nothing, sizeof(nothing)))
		return;
	fprintf(file, "%" PRIx64 " %08x", address, checksum);
	for (int i = 0; i < TIMING_COSTS; i++)
		if (cost_in_file(row, i))
			fprintf(file, " %s=%" PRIu64, names[i], cost_in_file(row, i));
	for (const struct timing_calls *calls = row->calls; calls; calls = calls->next)
		fprintf(file, " %s()=%" PRIu64, calls->syscall->name, calls->count);
	fputc('\n', file);
}

static void write_rows(FILE *file, GHashTable *rows, uint64_t least_ticks)
{
	struct row *other = g_new0(struct row, 1), *row;
	struct timing_block *block;
	GHashTableIter all;

	g_hash_table_iter_init(&all, rows);
	while (g_hash_table_iter_next(&all, (void **)&block, (void **)&row)) {
		if (row->costs[TIMING_USER_TICKS] + row->costs[TIMING_KERNEL_TICKS] < least_ticks)
			add_to_row(other, row->costs, row->calls);
		else
			write_row(file, block->address, block->identity, row);
	}
	write_row(file, OTHER_ADDRESS, 0, other);
	free_row(other);
}

static void write_stack(void *key, void *ticks, void *file)
{
	const struct sim_stack *stack = g_bytes_get_data(key, NULL);

	fprintf(file, "+%" PRIu64, *(uint64_t *)ticks / TICKS_PER_CYCLE);
	for (int i = 0; i < ARRAY_SIZE(stack->blocks) && stack->blocks[i]; i++)
		fprintf(file, " %" PRIx64 " %x", stack->blocks[i]->address,
			(uint32_t)stack->blocks[i]->identity);
	fputc('\n', file);
}

void sim_tally_write(const struct sim_tally *tally, FILE *file, uint64_t least_ticks)
{
	if (tally->rows)
		write_rows(file, tally->rows, least_ticks);
	if (tally->stacks)
		g_hash_table_foreach(tally->stacks, write_stack, file);
}
