// SPDX-License-Identifier: GPL-2.0
/*
 * The kernel's code as one run translated it, for the next: translation is most of
 * what a short command costs. The start of QEMU's buffer is put back where it was,
 * and a block in it is taken in place of translating the same bytes at the same address.
 *
 * A block of the kernel points only into that buffer and into the emulator, which is
 * not position-independent. With a thread for each of several CPUs the buffer is in
 * pieces, and nothing is kept.
 */
#include "qemu/osdep.h"
#include "qemu/rcu.h"
#include "qemu/units.h"
#include "cpu.h"
#include "accel/tcg/tb-context.h"
#include "exec/memory.h"
#include "exec/tb-flush.h"
#include "exec/translation-block.h"
#include "host/cpuinfo.h"
#include "lines/lines.h"
#include "migration/qemu-file.h"
#include "tcg/tcg.h"
#include "tcg/tcg-internal.h"
#include "snapshot.h"

/* Enough to start and end a command. A long one's own code would only slow the loading. */
#define MAX_CODE_BYTES	(28 * MiB)

struct entry {
	TranslationBlock *block;
	uint8_t bytes[];	/* the guest's code */
};

struct collection {
	GByteArray *entries;
	const uint8_t *end;	/* of the code that they are in */
};

/* From a block that is not yet taken to the bytes of its entry */
static GHashTable *kept;
static unsigned int flushes_at_load;

static uint8_t *buffer(void)
{
	return tcg_ctxs[0]->code_gen_buffer;
}

static bool has_one_buffer(void)
{
	return tcg_cur_ctxs == 1;
}

/* The host's instructions that a block may have in it */
static uint64_t host_features(void)
{
	return (uint64_t)cpuinfo << 1 | !!__builtin_cpu_supports("fma");
}

static size_t entry_size(const TranslationBlock *block)
{
	return ROUND_UP(sizeof(struct entry) + block->size, sizeof(struct entry));
}

/* Forget the boot's blocks, most of which never run again. */
void snapshot_start_code(CPUState *cpu)
{
	if (has_one_buffer())
		tb_flush(cpu);
}

/* Blocks come in the order of the buffer. One that is valid still matches the memory. */
static gboolean collect(void *key, void *value, void *opaque)
{
	struct collection *all = opaque;
	TranslationBlock *block = value;
	size_t at = all->entries->len;
	struct entry *entry;

	if ((uint8_t *)block >= buffer() + MAX_CODE_BYTES) {
		all->end = (uint8_t *)block;
		return true;
	}
	if (block->flags & HF_CPL_MASK || block->cflags & CF_INVALID || lines_are_metered ||
	    block->page_addr[0] == -1 || block->page_addr[1] != -1)
		return false;
	g_byte_array_set_size(all->entries, at + entry_size(block));
	entry = (struct entry *)(all->entries->data + at);
	entry->block = block;
	memcpy(entry->bytes, qemu_map_ram_ptr(NULL, block->page_addr[0]), block->size);
	return false;
}

void snapshot_save_code(QEMUFile *file)
{
	struct collection all = { .end = tcg_ctxs[0]->code_gen_ptr };

	qemu_put_be64(file, has_one_buffer() ? (uintptr_t)buffer() : 0);
	qemu_put_be64(file, host_features());
	if (!has_one_buffer())
		return;
	all.entries = g_byte_array_new();
	rcu_read_lock();
	tcg_tb_foreach(collect, &all);
	rcu_read_unlock();
	qemu_put_be64(file, all.end - buffer());
	qemu_put_be64(file, all.entries->len);
	qemu_put_buffer(file, buffer(), all.end - buffer());
	qemu_put_buffer(file, all.entries->data, all.entries->len);
	g_byte_array_unref(all.entries);
}

static guint hash_block(const void *block)
{
	return ((const TranslationBlock *)block)->page_addr[0];
}

static gboolean is_same_block(const void *first, const void *second)
{
	const TranslationBlock *a = first, *b = second;

	return a->page_addr[0] == b->page_addr[0] && a->cs_base == b->cs_base &&
	       a->flags == b->flags && a->cflags == b->cflags;
}

/* Before any CPU has run */
void snapshot_load_code(QEMUFile *file)
{
	size_t code_size, entries_size;
	const struct entry *entry;
	uint8_t *entries;

	if (qemu_get_be64(file) != (uintptr_t)buffer() || qemu_get_be64(file) != host_features())
		return;
	code_size = qemu_get_be64(file);
	entries_size = qemu_get_be64(file);
	if (code_size > tcg_ctxs[0]->code_gen_buffer_size / 2)
		return;
	entries = g_malloc(entries_size);
	qemu_get_buffer(file, buffer(), code_size);
	qemu_get_buffer(file, entries, entries_size);
	tcg_ctxs[0]->code_gen_ptr = buffer() + code_size;

	flushes_at_load = tb_ctx.tb_flush_count;
	kept = g_hash_table_new(hash_block, is_same_block);
	for (size_t at = 0; at < entries_size; at += entry_size(entry->block)) {
		entry = (struct entry *)(entries + at);
		g_hash_table_insert(kept, entry->block, (void *)entry->bytes);
	}
}

/* Return the block that translating @bytes would make, or NULL. Its jumps are stale. */
TranslationBlock *snapshot_take_block(uint64_t address, const void *bytes, uint64_t cs_base,
				      uint32_t flags, uint32_t cflags)
{
	TranslationBlock wanted = {
		.page_addr = { address }, .cs_base = cs_base, .flags = flags, .cflags = cflags,
	};
	void *block, *old_bytes;

	/* A flush has given the buffer to other blocks. */
	if (!kept || tb_ctx.tb_flush_count != flushes_at_load ||
	    !g_hash_table_steal_extended(kept, &wanted, &block, &old_bytes))
		return NULL;
	return memcmp(bytes, old_bytes, ((TranslationBlock *)block)->size) ? NULL : block;
}
