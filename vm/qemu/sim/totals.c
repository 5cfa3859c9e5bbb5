// SPDX-License-Identifier: GPL-2.0
/* All blocks that the timing model knows, and the file of their costs. */
#include "qemu/osdep.h"
#include "sim.h"

#define KEY_OFFSET	offsetof(struct timing_block, identity)

/* From a block's constant part, as GBytes, to the block. They outlive their translations. */
static GHashTable *blocks;

static void __attribute__((__constructor__)) make_table(void)
{
	blocks = g_hash_table_new(g_bytes_hash, g_bytes_equal);
}

/* Keep @block, or free it and return its twin. */
struct timing_block *sim_share_block(struct timing_block *block)
{
	GBytes *key = g_bytes_new_static(&block->identity, timing_block_size(block) - KEY_OFFSET);
	struct timing_block *twin = g_hash_table_lookup(blocks, key);

	if (!twin) {
		g_hash_table_insert(blocks, key, block);
		return block;
	}
	g_bytes_unref(key);
	free(block);
	return twin;
}

static void clear_row(void *key, void *value, void *unused)
{
	struct timing_block *block = value;

	block->fetched = 0;
	memset(block->costs, 0, sizeof(block->costs));
	for (struct timing_calls *calls = block->calls; calls; calls = calls->next)
		calls->count = 0;
}

void sim_clear_totals(void)
{
	g_hash_table_foreach(blocks, clear_row, NULL);
}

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

/* The file has whole cycles, and "cycles" are those of both modes. */
static uint64_t cost_in_file(const struct timing_block *block, enum timing_cost cost)
{
	uint64_t kernel = block->costs[TIMING_KERNEL_TICKS] / TICKS_PER_CYCLE;

	if (cost == TIMING_USER_TICKS)
		return kernel + (block->costs[cost] + TICKS_PER_CYCLE / 2) / TICKS_PER_CYCLE;
	return cost == TIMING_KERNEL_TICKS ? kernel : block->costs[cost];
}

static void write_row(void *key, void *value, void *file)
{
	static const uint64_t nothing[TIMING_COSTS];
	const struct timing_block *block = value;

	if (!memcmp(block->costs, nothing, sizeof(nothing)))
		return;
	fprintf(file, "%" PRIx64 " %08x", block->address, (uint32_t)block->identity);
	for (int i = 0; i < TIMING_COSTS; i++)
		if (cost_in_file(block, i))
			fprintf(file, " %s=%" PRIu64, names[i], cost_in_file(block, i));
	for (const struct timing_calls *calls = block->calls; calls; calls = calls->next)
		fprintf(file, " %s()=%" PRIu64, calls->syscall->name, calls->count);
	fputc('\n', file);
}

/* Documentation/perf_counter/model.rst has the format. */
int sim_write_totals(const char *path, int64_t elapsed_ns)
{
	FILE *file = fopen(path, "we");
	bool failed;

	if (!file)
		return -errno;
	fprintf(file, "%" PRId64 " %" PRIu64 " %d\n", elapsed_ns,
		sim_machine->spaces.peak_pages * PAGE_BYTES, CYCLES_PER_NS);
	write_row(NULL, sim_machine->elsewhere, file);
	g_hash_table_foreach(blocks, write_row, file);
	failed = ferror(file);
	return fclose(file) || failed ? -errno : 0;
}
