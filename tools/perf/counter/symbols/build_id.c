// SPDX-License-Identifier: GPL-2.0
#include <elfutils/libdwelf.h>
#include <stdio.h>
#include <sys/param.h>

#include "symbols/build_id.h"
#include "util/util.h"

/* perf.data has room only for the start of a long one. */
static void set_build_id(struct build_id *id, const void *bytes, ssize_t size)
{
	if (size <= 0)
		return;
	*id = (struct build_id){ .size = MIN(size, BUILD_ID_MAX) };
	memcpy(id->bytes, bytes, id->size);
}

void build_id_of_file(int fd, struct build_id *id)
{
	const void *bytes = NULL;
	ssize_t size;
	Elf *elf;

	elf_version(EV_CURRENT);
	elf = elf_begin(fd, ELF_C_READ, NULL);
	size = dwelf_elf_gnu_build_id(elf, &bytes);
	set_build_id(id, bytes, size);
	elf_end(elf);
}

/* The running kernel and its modules show their notes with no ELF file around them. */
void build_id_of_notes(const char *path, struct build_id *id)
{
	FILE *file = fopen(path, "re");
	char body[256];
	Elf64_Nhdr note;

	if (!file)
		return;
	while (fread(&note, sizeof(note), 1, file)) {
		uint64_t size = roundup((uint64_t)note.n_namesz, 4) +
				roundup((uint64_t)note.n_descsz, 4);

		if (size > sizeof(body) || !fread(body, size, 1, file))
			break;
		if (note.n_type == NT_GNU_BUILD_ID && note.n_namesz == sizeof(ELF_NOTE_GNU) &&
		    !memcmp(body, ELF_NOTE_GNU, note.n_namesz))
			set_build_id(id, body + note.n_namesz, note.n_descsz);
	}
	fclose(file);
}

char *build_id_path(const void *bytes, size_t size)
{
	char *path = xcalloc(1, 2 * size + sizeof("/")), *end = path;

	for (size_t i = 0; i < size; i++)
		end += sprintf(end, i ? "%02x" : "%02x/", ((const uint8_t *)bytes)[i]);
	return path;
}
