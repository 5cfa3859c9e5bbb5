// SPDX-License-Identifier: GPL-2.0
/*
 * The section .gopclntab has other names or none in position-independent programs,
 * and its header does not always say where the code starts. So we look for the
 * runtime's own description of it, struct moduledata, among the program's variables.
 */
#include <gelf.h>
#include <stdlib.h>
#include <string.h>

#include "symbols/go_module.h"
#include "symbols/sections.h"
#include "util/util.h"

#define MAGIC_1_18	0xfffffff0
#define MAGIC_1_20	0xfffffff1

/* The tables start with these eight bytes and eight words, and the names follow. */
#define HEADER_START_SIZE	8
#define MAX_HEADER_SIZE		128

/* Words of struct moduledata. A slice is an address, a length and a capacity. */
enum {
	MODULE_HEADER		= 0,
	MODULE_PARTS		= 1,
	MODULE_INDEX_LENGTH	= 17,
	MODULE_TEXT		= 22,
	MODULE_DATA_CHOICES	= 38,
	NR_MODULE_WORDS		= MODULE_DATA_CHOICES + NR_GO_DATA_CHOICES,
};

/* A writable segment, as it is once the program has been loaded at its own addresses. */
struct variables {
	uint8_t *data;
	uint64_t address, size;
	size_t word_size;
};

bool is_go_program(Elf *elf)
{
	return section_size(elf, ".go.buildinfo") || section_size(elf, ".note.go.buildid") ||
	       section_size(elf, ".gopclntab");
}

static struct bytes read_bytes(Elf *elf, uint64_t offset, uint64_t size)
{
	Elf_Data *data = elf_getdata_rawchunk(elf, offset, size, ELF_T_BYTE);

	return data && size ? (struct bytes){ data->d_buf, size } : (struct bytes){};
}

static bool find_segment(Elf *elf, uint64_t address, GElf_Phdr *segment)
{
	for (int i = 0; gelf_getphdr(elf, i, segment); i++) {
		if (segment->p_type == PT_LOAD && address - segment->p_vaddr < segment->p_filesz)
			return true;
	}
	return false;
}

static struct bytes read_at_address(Elf *elf, uint64_t address, uint64_t size)
{
	GElf_Phdr segment;

	if (!find_segment(elf, address, &segment))
		return (struct bytes){};
	return read_bytes(elf, address - segment.p_vaddr + segment.p_offset, size);
}

struct bytes go_module_rest(Elf *elf, uint64_t address)
{
	GElf_Phdr segment;

	if (!find_segment(elf, address, &segment))
		return (struct bytes){};
	return read_at_address(elf, address, segment.p_vaddr + segment.p_filesz - address);
}

/* Some linkers leave an address only in its relocation, and not in its place. */
static void relocate(struct variables *variables, Elf *elf)
{
	Elf_Scn *section = NULL;
	GElf_Shdr header;
	GElf_Rela entry;

	while ((section = elf_nextscn(elf, section))) {
		Elf_Data *data;

		if (!gelf_getshdr(section, &header) || header.sh_type != SHT_RELA)
			continue;
		data = elf_getdata(section, NULL);
		for (int i = 0; gelf_getrela(data, i, &entry); i++) {
			uint64_t at = entry.r_offset - variables->address;

			if (GELF_R_TYPE(entry.r_info) == R_X86_64_RELATIVE &&
			    at <= variables->size - variables->word_size)
				memcpy(variables->data + at, &entry.r_addend, variables->word_size);
		}
	}
}

static uint64_t word_at(const struct variables *variables, size_t index)
{
	const uint8_t *at = variables->data + index * variables->word_size;

	return variables->word_size == 4 ? *(const uint32_t *)at : *(const uint64_t *)at;
}

static bool take_module(struct go_module *module, Elf *elf, const struct variables *variables,
			size_t first)
{
	uint64_t address = word_at(variables, first + MODULE_HEADER);
	uint64_t header_size = word_at(variables, first + MODULE_PARTS) - address;
	struct bytes header;
	uint32_t magic;

	if (header_size < HEADER_START_SIZE + 8 * variables->word_size ||
	    header_size > MAX_HEADER_SIZE ||
	    word_at(variables, first + MODULE_PARTS + 1) !=
	    word_at(variables, first + MODULE_PARTS + 2))
		return false;
	header = read_at_address(elf, address, sizeof(magic));
	if (!header.size)
		return false;
	memcpy(&magic, header.data, sizeof(magic));
	if (magic != MAGIC_1_18 && magic != MAGIC_1_20)
		return false;

	module->is_before_1_20 = magic == MAGIC_1_18;
	module->text = word_at(variables, first + MODULE_TEXT);
	/* The index has one more entry, for the end of the last function. */
	module->nr_functions = word_at(variables, first + MODULE_INDEX_LENGTH) - 1;
	for (size_t part = 0; part < NR_GO_PARTS; part++) {
		size_t slice = first + MODULE_PARTS + 3 * part;
		uint64_t size = word_at(variables, slice + 1) * (part == GO_UNITS ? 4 : 1);

		module->parts[part] = read_at_address(elf, word_at(variables, slice), size);
	}
	for (size_t i = 0; i < NR_GO_DATA_CHOICES; i++)
		module->data_choices[i] = word_at(variables, first + MODULE_DATA_CHOICES + i);
	return true;
}

static bool search_segment(struct go_module *module, Elf *elf, const GElf_Phdr *segment)
{
	size_t word_size = gelf_fsize(elf, ELF_T_ADDR, 1, EV_CURRENT);
	uint64_t skipped = -segment->p_vaddr % word_size;
	struct bytes bytes = read_bytes(elf, segment->p_offset + skipped,
					segment->p_filesz - skipped);
	struct variables variables = { NULL, segment->p_vaddr + skipped, bytes.size, word_size };
	bool found = false;

	if (bytes.size < NR_MODULE_WORDS * word_size)
		return false;
	variables.data = memcpy(xreallocarray(NULL, 1, bytes.size), bytes.data, bytes.size);
	relocate(&variables, elf);
	for (size_t i = 0; !found && i + NR_MODULE_WORDS <= bytes.size / word_size; i++)
		found = take_module(module, elf, &variables, i);
	free(variables.data);
	return found;
}

bool go_module_find(struct go_module *module, Elf *elf)
{
	GElf_Phdr segment;
	size_t nr = 0;

	/* From the last, since the large one before that has only constants. */
	elf_getphdrnum(elf, &nr);
	while (nr-- && gelf_getphdr(elf, nr, &segment)) {
		if (segment.p_type == PT_LOAD && segment.p_flags & PF_W &&
		    search_segment(module, elf, &segment))
			return true;
	}
	return false;
}
