// SPDX-License-Identifier: GPL-2.0
/*
 * Each RAM block, as its runs of pages that are not zero. An empty run ends a block.
 * QEMU's migration would go through every page of the guest's to load it.
 */
#include "qemu/osdep.h"
#include "cpu.h"
#include "migration/qemu-file.h"
#include "snapshot.h"

static bool is_zero(const uint8_t *page)
{
	static const uint8_t zeros[TARGET_PAGE_SIZE];

	return !memcmp(page, zeros, sizeof(zeros));
}

static int save_block(RAMBlock *block, void *file)
{
	const uint8_t *memory = qemu_ram_get_host_addr(block);
	uint64_t size = qemu_ram_get_used_length(block), start, end = 0;

	do {
		start = end;
		while (start < size && is_zero(memory + start))
			start += TARGET_PAGE_SIZE;
		end = start;
		while (end < size && !is_zero(memory + end))
			end += TARGET_PAGE_SIZE;
		qemu_put_be64(file, start);
		qemu_put_be64(file, end - start);
		qemu_put_buffer(file, memory + start, end - start);
	} while (end > start);
	return 0;
}

static int load_block(RAMBlock *block, void *file)
{
	uint8_t *memory = qemu_ram_get_host_addr(block);
	uint64_t start;

	do
		start = qemu_get_be64(file);
	while (qemu_get_buffer(file, memory + start, qemu_get_be64(file)));
	return 0;
}

void snapshot_save_memory(QEMUFile *file)
{
	qemu_ram_foreach_block(save_block, file);
}

void snapshot_load_memory(QEMUFile *file)
{
	qemu_ram_foreach_block(load_block, file);
}
