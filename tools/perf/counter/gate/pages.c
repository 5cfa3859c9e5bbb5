// SPDX-License-Identifier: GPL-2.0
#include <fcntl.h>
#include <gelf.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>
#include <zlib.h>

#include "gate/pages.h"
#include "util/util.h"

#define PAGE_BYTES	4096

struct page {
	const char *path;
	uint64_t offset;
	struct page *twin;	/* the next with the same checksum */
};

static void add_page(struct pages *pages, const char *path, uint64_t offset, uint32_t checksum)
{
	struct page *first = hash_find(&pages->by_checksum, checksum, 0);
	struct page *page = xcalloc(1, sizeof(*page));

	*page = (struct page){ path, offset, first ? first->twin : NULL };
	if (first)
		first->twin = page;
	else
		hash_insert(&pages->by_checksum, checksum, 0, page);
}

static void add_segment(struct pages *pages, const char *path, int fd, const GElf_Phdr *segment)
{
	uint64_t offset = segment->p_offset - segment->p_offset % PAGE_BYTES;
	unsigned char bytes[PAGE_BYTES];

	for (; offset < segment->p_offset + segment->p_filesz; offset += PAGE_BYTES) {
		ssize_t size = pread(fd, bytes, PAGE_BYTES, offset);

		if (size <= 0)
			return;
		memset(bytes + size, 0, PAGE_BYTES - size);
		add_page(pages, path, offset, crc32(0, bytes, PAGE_BYTES));
	}
}

void pages_add_file(struct pages *pages, const char *path)
{
	char *real = realpath(path, NULL);
	GElf_Phdr segment;
	Elf *elf;
	int fd;

	path = real ? strings_take(&pages->paths, real) : NULL;
	if (!path || hash_find(&pages->files, (uintptr_t)path, 0))
		return;
	hash_insert(&pages->files, (uintptr_t)path, 0, (void *)path);

	fd = open(path, O_RDONLY | O_NONBLOCK | O_CLOEXEC);
	if (fd < 0)
		return;
	elf_version(EV_CURRENT);
	elf = elf_begin(fd, ELF_C_READ, NULL);
	for (int i = 0; gelf_getphdr(elf, i, &segment); i++)
		if (segment.p_type == PT_LOAD && segment.p_flags & PF_X)
			add_segment(pages, path, fd, &segment);
	elf_end(elf);
	close(fd);
}

static uint64_t shift_of(const struct page *page, uint64_t address)
{
	return address - address % PAGE_BYTES - page->offset;
}

static bool is_placed(const struct pages *pages, const struct page *page, uint64_t address)
{
	return hash_find(&pages->placed, (uintptr_t)page->path, shift_of(page, address));
}

/* A page that only one file has shows where that file was mapped. */
void pages_place(struct pages *pages, uint64_t address, uint32_t checksum)
{
	struct page *page = hash_find(&pages->by_checksum, checksum, 0);

	if (page && !page->twin && !is_placed(pages, page, address))
		hash_insert(&pages->placed, (uintptr_t)page->path, shift_of(page, address), page);
}

const char *pages_find(const struct pages *pages, uint64_t address, uint32_t checksum,
		       uint64_t *offset)
{
	const struct page *first = hash_find(&pages->by_checksum, checksum, 0), *page = first;

	if (!first)
		return NULL;
	while (page && !is_placed(pages, page, address))
		page = page->twin;
	/* If none was placed, they are copies of one file. */
	page = page ?: first;
	*offset = page->offset + address % PAGE_BYTES;
	return page->path;
}

static void free_twins(void *first)
{
	for (struct page *page = first, *next; page; page = next) {
		next = page->twin;
		free(page);
	}
}

void pages_free(struct pages *pages)
{
	hash_free(&pages->by_checksum, free_twins);
	hash_free(&pages->placed, NULL);
	hash_free(&pages->files, NULL);
	strings_free(&pages->paths);
}
