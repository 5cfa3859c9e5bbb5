// SPDX-License-Identifier: GPL-2.0
/*
 * The runs of pages that are not zero. QEMU's migration would go through all of the
 * guest's pages to load them, and copy many that a short command never touches.
 *
 * The file starts with the number of runs and their list. From the next page on come
 * their bytes.
 */
#include "qemu/osdep.h"
#include "qemu/rcu.h"
#include "qemu/units.h"
#include "cpu.h"
#include "exec/memory.h"
#include "snapshot.h"

/* A shorter run is copied, so that the host can keep a huge page around it. */
#define MAPPED_BYTES	(1 * MiB)

struct run {
	uint64_t address;	/* among all RAM blocks */
	uint64_t size;
};

static bool is_zero(const uint8_t *page)
{
	static const uint8_t zeros[TARGET_PAGE_SIZE];

	return !memcmp(page, zeros, sizeof(zeros));
}

static int find_runs(RAMBlock *block, void *runs)
{
	const uint8_t *memory = qemu_ram_get_host_addr(block);
	uint64_t size = qemu_ram_get_used_length(block);

	for (uint64_t at = 0; at < size; at += TARGET_PAGE_SIZE) {
		struct run run = { qemu_ram_get_offset(block) + at };

		for (; at < size && !is_zero(memory + at); at += TARGET_PAGE_SIZE)
			run.size += TARGET_PAGE_SIZE;
		if (run.size)
			g_array_append_val(runs, run);
	}
	return 0;
}

static bool put(int fd, const void *data, size_t size)
{
	return qemu_write_full(fd, data, size) == size;
}

static off_t next_page(int fd)
{
	return ROUND_UP(lseek(fd, 0, SEEK_CUR), TARGET_PAGE_SIZE);
}

bool snapshot_save_memory(int fd)
{
	GArray *list = g_array_new(false, false, sizeof(struct run));
	const struct run *runs;
	bool ok;

	RCU_READ_LOCK_GUARD();
	qemu_ram_foreach_block(find_runs, list);
	runs = (struct run *)list->data;
	ok = put(fd, &list->len, sizeof(list->len)) && put(fd, runs, list->len * sizeof(*runs));
	lseek(fd, next_page(fd), SEEK_SET);
	for (guint i = 0; ok && i < list->len; i++)
		ok = put(fd, qemu_map_ram_ptr(NULL, runs[i].address), runs[i].size);
	g_array_unref(list);
	return ok;
}

static bool load_run(int fd, off_t offset, const struct run *run)
{
	void *memory = qemu_map_ram_ptr(NULL, run->address);

	if (run->size >= MAPPED_BYTES && mmap(memory, run->size, PROT_READ | PROT_WRITE,
					      MAP_PRIVATE | MAP_FIXED, fd, offset) == memory)
		return true;
	return pread(fd, memory, run->size, offset) == run->size;
}

bool snapshot_load_memory(int fd)
{
	struct run *runs;
	off_t offset;
	guint count;
	bool ok;

	RCU_READ_LOCK_GUARD();
	if (read(fd, &count, sizeof(count)) != sizeof(count))
		return false;
	runs = g_new(struct run, count);
	ok = read(fd, runs, count * sizeof(*runs)) == count * sizeof(*runs);
	offset = next_page(fd);
	for (guint i = 0; ok && i < count; offset += runs[i++].size)
		ok = load_run(fd, offset, &runs[i]);
	lseek(fd, offset, SEEK_SET);
	g_free(runs);
	return ok;
}
