// SPDX-License-Identifier: GPL-2.0
#include <gelf.h>
#include <stdlib.h>
#include <sys/mman.h>
#include <unistd.h>

#include "perf_data/format.h"
#include "symbols/backup.h"
#include "util/util.h"

/* The copy is made while the program runs. A file up to this size is not worth taking apart. */
#define MAX_WHOLE_FILE	(256 << 10)
/* Of code or data, which serve only for steps that no table describes. */
#define MAX_SECTION	(4 << 20)
/* All copies together take no more of the machine's memory. */
#define MEMORY_SHARE	8

static size_t total_size;

static bool is_needed(const char *name, const GElf_Shdr *section, bool with_code)
{
	if (strstr(name, "_frame") || strstr(name, ".gopclntab"))
		return true;
	if (section->sh_type == SHT_SYMTAB || section->sh_type == SHT_DYNSYM ||
	    section->sh_type == SHT_STRTAB)
		return true;
	if (!with_code && !strcmp(name, ".text"))
		return false;
	return !strstr(name, "debug_") && section->sh_size <= MAX_SECTION;
}

static void add_part(struct backup *backup, uint64_t offset, uint64_t size, const struct stat *st)
{
	struct file_section part = { offset, size };

	if (part.offset > (uint64_t)st->st_size || part.size > st->st_size - part.offset)
		return;
	buffer_add(&backup->parts, &part, sizeof(part));
	backup->size += part.size;
}

/*
 * The table of sections comes first. Return: its size. @left_out gets where in it the types
 * lie of the sections that are not copied.
 */
static size_t list_parts(struct backup *backup, int fd, const struct stat *st, bool with_code,
			 struct buffer *left_out)
{
	Elf *elf = elf_begin(fd, ELF_C_READ, NULL);
	size_t table_size = 0, names;
	GElf_Shdr section;
	GElf_Ehdr file;

	if (gelf_getehdr(elf, &file) && !elf_getshdrstrndx(elf, &names)) {
		add_part(backup, file.e_shoff, (size_t)file.e_shnum * file.e_shentsize, st);
		table_size = backup->size;
		add_part(backup, 0, file.e_phoff + (size_t)file.e_phnum * file.e_phentsize, st);
	}
	for (size_t i = 1; table_size && gelf_getshdr(elf_getscn(elf, i), &section); i++) {
		size_t type = i * file.e_shentsize + offsetof(GElf_Shdr, sh_type);

		if (!is_needed(elf_strptr(elf, names, section.sh_name) ?: "", &section, with_code))
			buffer_add(left_out, &type, sizeof(type));
		else if (section.sh_type != SHT_NOBITS)
			add_part(backup, section.sh_offset, section.sh_size, st);
	}
	elf_end(elf);
	return table_size;
}

static bool read_parts(struct backup *backup, int fd)
{
	const struct file_section *part = (void *)backup->parts.data;
	size_t room = (size_t)sysconf(_SC_PHYS_PAGES) / MEMORY_SHARE * getpagesize();
	char *to = total_size + backup->size <= room ? malloc(backup->size) : NULL;

	if (!to)
		return false;
	backup->bytes = to;
	total_size += backup->size;
	for (size_t left = buffer_count(&backup->parts, *part); left--; to += part++->size) {
		if (pread(fd, to, part->size, part->offset) != (ssize_t)part->size)
			return false;
	}
	return true;
}

void backup_make(struct backup *backup, int fd, const struct stat *st, bool with_code)
{
	const Elf32_Word no_bits = SHT_NOBITS;
	struct buffer left_out = {};
	size_t table_size = 0;

	elf_version(EV_CURRENT);
	if (st->st_size > MAX_WHOLE_FILE)
		table_size = list_parts(backup, fd, st, with_code, &left_out);
	if (!backup->size && st->st_size <= MAX_SECTION)
		add_part(backup, 0, st->st_size, st);
	if (!backup->size || !read_parts(backup, fd))
		backup_free(backup);

	for (size_t i = 0; backup->bytes && i < buffer_count(&left_out, size_t); i++) {
		size_t type = ((size_t *)left_out.data)[i];

		if (type + sizeof(no_bits) <= table_size)
			memcpy(backup->bytes + type, &no_bits, sizeof(no_bits));
	}
	buffer_free(&left_out);
}

int backup_open(const struct backup *backup, off_t size)
{
	const struct file_section *part = (void *)backup->parts.data;
	int fd = backup->bytes ? memfd_create("backup", MFD_CLOEXEC) : -1;
	bool ok = fd >= 0 && !ftruncate(fd, size);
	const char *from = backup->bytes;

	for (size_t left = buffer_count(&backup->parts, *part); ok && left--; from += part++->size)
		ok = pwrite(fd, from, part->size, part->offset) == (ssize_t)part->size;
	if (!ok && fd >= 0)
		close(fd);
	return ok ? fd : -1;
}

void backup_free(struct backup *backup)
{
	if (backup->bytes)
		total_size -= backup->size;
	free(backup->bytes);
	buffer_free(&backup->parts);
	*backup = (struct backup){};
}
