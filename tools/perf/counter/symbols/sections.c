// SPDX-License-Identifier: GPL-2.0
#include <gelf.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/param.h>
#include <sys/sendfile.h>
#include <unistd.h>
#include <zstd.h>

#include "symbols/sections.h"
#include "util/util.h"

#define COMPRESSED_WITH_ZSTD	2
#define SECTION_ALIGNMENT	16

uint64_t section_size(Elf *elf, const char *name)
{
	Elf_Scn *section = NULL;
	GElf_Shdr header;
	size_t names;

	if (elf_getshdrstrndx(elf, &names))
		return 0;
	while ((section = elf_nextscn(elf, section))) {
		if (gelf_getshdr(section, &header) && header.sh_type != SHT_NOBITS &&
		    !strcmp(elf_strptr(elf, names, header.sh_name) ?: "", name))
			return header.sh_size;
	}
	return 0;
}

static int copy_of(int fd)
{
	int copy = memfd_create("unpacked", MFD_CLOEXEC);
	off_t offset = 0;

	while (sendfile(copy, fd, &offset, INT32_MAX) > 0)
		;
	return copy;
}

/* Writes what is in @in to @fd. Return: whether that is @size bytes. */
static bool decompress(int fd, ZSTD_inBuffer *in, uint64_t size)
{
	ZSTD_outBuffer out = { .size = ZSTD_DStreamOutSize() };
	ZSTD_DCtx *context = allocated(ZSTD_createDCtx());
	bool ok;

	out.dst = xcalloc(1, out.size);
	do {
		out.pos = 0;
		ok = !ZSTD_isError(ZSTD_decompressStream(context, &out, in)) && out.pos <= size &&
		     write(fd, out.dst, out.pos) == (ssize_t)out.pos;
		size -= out.pos;
	} while (ok && (in->pos < in->size || out.pos == out.size));
	free(out.dst);
	ZSTD_freeDCtx(context);
	return ok && !size;
}

static bool write_header(int fd, Elf *elf, Elf_Scn *section, GElf_Shdr *header)
{
	size_t size = gelf_fsize(elf, ELF_T_SHDR, 1, EV_CURRENT);
	GElf_Ehdr file;

	return gelf_getehdr(elf, &file) && gelf_update_shdr(section, header) &&
	       pwrite(fd, (void *)elf64_getshdr(section) ?: (void *)elf32_getshdr(section), size,
		      file.e_shoff + elf_ndxscn(section) * size) > 0;
}

/* Adds the contents of @section at the end of @copy, and has its header point there. */
static bool unpack_section(int copy, Elf *elf, Elf_Scn *section, const GElf_Chdr *packing)
{
	size_t skipped = gelf_fsize(elf, ELF_T_CHDR, 1, EV_CURRENT);
	Elf_Data *data = elf_rawdata(section, NULL);
	GElf_Shdr header;

	if (!data || data->d_size < skipped || !gelf_getshdr(section, &header))
		return false;
	header.sh_flags &= ~SHF_COMPRESSED;
	header.sh_offset = roundup(lseek(copy, 0, SEEK_END), SECTION_ALIGNMENT);
	header.sh_size = packing->ch_size;
	header.sh_addralign = packing->ch_addralign;
	lseek(copy, header.sh_offset, SEEK_SET);
	return decompress(copy, &(ZSTD_inBuffer){ data->d_buf, data->d_size, skipped },
			  header.sh_size) && write_header(copy, elf, section, &header);
}

/* gelf_getchdr() would copy all of the section to tell. */
static bool has_zstd(int fd, Elf_Scn *section)
{
	GElf_Shdr header;
	uint32_t type;

	return gelf_getshdr(section, &header) && header.sh_flags & SHF_COMPRESSED &&
	       pread(fd, &type, sizeof(type), header.sh_offset) == sizeof(type) &&
	       type == COMPRESSED_WITH_ZSTD;
}

int unpack_zstd_sections(int fd)
{
	Elf_Scn *section = NULL;
	bool any = false;
	int copy = -1;
	Elf *elf;

	elf_version(EV_CURRENT);
	elf = elf_begin(fd, ELF_C_READ, NULL);
	while ((section = elf_nextscn(elf, section))) {
		GElf_Chdr packing;

		if (!has_zstd(fd, section) || !gelf_getchdr(section, &packing))
			continue;
		if (copy < 0)
			copy = copy_of(fd);
		any |= unpack_section(copy, elf, section, &packing);
	}
	elf_end(elf);
	if (copy >= 0)
		close(any ? fd : copy);
	return any ? copy : fd;
}
