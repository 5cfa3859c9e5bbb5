// SPDX-License-Identifier: GPL-2.0
/* The outlines of all blocks, with their totals, and whose code is left out. */
#include "qemu/osdep.h"
#include "qemu/lockable.h"
#include "sim.h"

#define KEY_OFFSET	offsetof(struct sim_outline, page_crc)

/* From an outline's key, as GBytes, to the outline. They outlive their blocks. */
static GHashTable *outlines;
static QemuMutex outlines_lock;

/* Like the totals, these are used only where one thread runs all CPUs. */
static uint64_t ignored[SIM_MAX_IGNORED];
static int ignored_count;

static void __attribute__((__constructor__)) make_outlines(void)
{
	outlines = g_hash_table_new(g_bytes_hash, g_bytes_equal);
	qemu_mutex_init(&outlines_lock);
}

/* Keep @outline, or free it and return its twin. */
struct sim_outline *sim_share_outline(struct sim_outline *outline)
{
	char *start = (char *)outline + KEY_OFFSET;
	char *end = (char *)&sim_operands(outline)[outline->steps[outline->insns].accesses];
	GBytes *key = g_bytes_new_static(start, end - start);
	struct sim_outline *twin;

	QEMU_LOCK_GUARD(&outlines_lock);
	twin = g_hash_table_lookup(outlines, key);
	if (!twin) {
		g_hash_table_insert(outlines, key, outline);
		return outline;
	}
	g_bytes_unref(key);
	g_free(outline);
	return twin;
}

bool sim_ignores(uint64_t space)
{
	for (int i = 0; i < ignored_count; i++)
		if (ignored[i] == space)
			return true;
	return false;
}

int sim_ignore(uint64_t space)
{
	if (sim_ignores(space))
		return 0;
	if (ignored_count == SIM_MAX_IGNORED)
		return -ENOSPC;
	ignored[ignored_count++] = space;
	return 0;
}

static void clear_row(void *key, void *value, void *unused)
{
	struct sim_totals *totals = &((struct sim_outline *)value)->totals;

	*totals = (struct sim_totals){ .address = totals->address };
}

void sim_clear_totals(void)
{
	g_hash_table_foreach(outlines, clear_row, NULL);
}

static void write_row(void *key, void *value, void *file)
{
	const struct sim_outline *outline = value;
	const struct sim_totals *totals = &outline->totals;

	if (!totals->instructions && !totals->rep_bytes)
		return;
	fprintf(file, "%" PRIx64 " %08x %" PRIu64 " %" PRIu64 " %" PRIu64 " %" PRIu64
		" %" PRIu64 "\n", totals->address, outline->page_crc, totals->instructions,
		totals->l1_misses, totals->ll_misses, totals->mispredictions, totals->rep_bytes);
}

int sim_write_totals(const char *path)
{
	FILE *file = fopen(path, "we");
	bool failed;

	if (!file)
		return -errno;
	g_hash_table_foreach(outlines, write_row, file);
	failed = ferror(file);
	return fclose(file) || failed ? -errno : 0;
}
