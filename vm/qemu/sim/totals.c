// SPDX-License-Identifier: GPL-2.0
/* All blocks that the timing model knows, and the file of their costs. */
#include "qemu/osdep.h"
#include "pmu/model.h"
#include "regions.h"
#include "timeline.h"

#define KEY_OFFSET	offsetof(struct timing_block, identity)

/* About 5 microseconds, and a prime, so that it keeps in step with no loop */
#define SAMPLE_TICKS	TICKS(19997)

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

static void clear_block(struct timing_block *block)
{
	block->fetched = 0;
	block->is_touched = false;
	memset(block->costs, 0, sizeof(block->costs));
	for (struct timing_calls *calls = block->calls; calls; calls = calls->next)
		calls->count = 0;
}

void sim_clear_totals(void)
{
	GHashTableIter all;
	void *block;

	g_hash_table_iter_init(&all, blocks);
	while (g_hash_table_iter_next(&all, NULL, &block))
		clear_block(block);
	sim_threads_clear();
	sim_regions_clear();
	sim_timeline_clear();
}

/* Move what the blocks have cost lately to the tallies of the current regions and slice. */
void sim_collect(void)
{
	struct timing_block *block = g_steal_pointer(&sim_machine->shared.touched);

	for (; block; block = block->next_touched) {
		sim_tally_add(sim_regions_tally(), block);
		sim_tally_add(sim_timeline_tally(), block);
		clear_block(block);
	}
}

/* If a sample is due, note who has called @block, which the CPU has just paid for. */
void sim_sample(CPUX86State *env, struct timing_block *block)
{
	struct sim *sim = &env->pmu->sim;
	struct sim_stack stack = { .blocks = { block } };
	uint64_t ticks;

	if (sim->core->retired < sim->sample_at)
		return;
	ticks = QEMU_ALIGN_DOWN(sim->core->retired - sim->sample_at, SAMPLE_TICKS) + SAMPLE_TICKS;
	sim->sample_at += ticks;
	sim_plan_look(sim);
	/* The register may be from after the block's return, whose address is just below. */
	timing_find_callers(&sim_machine->shared.stacks,
			    env->regs[R_ESP] + sim->core->offset - sizeof(uint64_t),
			    stack.blocks + 1, ARRAY_SIZE(stack.blocks) - 1);
	sim_tally_add_stack(sim_regions_tally(), &stack, ticks);
	sim_tally_add_stack(sim_timeline_tally(), &stack, ticks);
}

/* Documentation/perf_counter/model.rst has the format. */
int sim_write_totals(const char *path, int64_t elapsed_ns)
{
	FILE *file = fopen(path, "we");
	bool failed;

	if (!file)
		return -errno;
	sim_collect();
	fprintf(file, "%" PRId64 " %" PRIu64 " %d\n", elapsed_ns,
		sim_machine->spaces.peak_pages * PAGE_BYTES, CYCLES_PER_NS);
	sim_regions_write(file);
	sim_timeline_write(file);
	failed = ferror(file);
	return fclose(file) || failed ? -errno : 0;
}
