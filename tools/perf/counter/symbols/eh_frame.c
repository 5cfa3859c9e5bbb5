// SPDX-License-Identifier: GPL-2.0
/* libdw splits the table into entries, but has no call that gives an entry's range. */
#include <dwarf.h>
#include <elfutils/libdw.h>
#include <string.h>

#include "symbols/eh_frame.h"

#define FORM_MASK	0x0f
#define BASE_MASK	0x70

struct eh_frame {
	const unsigned char *ident;
	Elf_Data *data;
	uint64_t address;
	Dwarf_Off cie;		/* that the last entry referred to */
	uint8_t encoding;	/* of that */
};

/* Return: 0 for a form that no compiler uses here. */
static size_t size_of(const struct eh_frame *table, uint8_t encoding)
{
	switch (encoding & FORM_MASK) {
	case DW_EH_PE_absptr:
		return table->ident[EI_CLASS] == ELFCLASS32 ? 4 : 8;
	case DW_EH_PE_udata4:
	case DW_EH_PE_sdata4:
		return 4;
	case DW_EH_PE_udata8:
	case DW_EH_PE_sdata8:
		return 8;
	default:
		return 0;
	}
}

static uint64_t value_at(const uint8_t *at, size_t size, uint8_t encoding)
{
	uint64_t value = 0;

	memcpy(&value, at, size);
	return (encoding & FORM_MASK) == DW_EH_PE_sdata4 ? (uint64_t)(int32_t)value : value;
}

/* Return: how the entries that refer to the CIE at @offset write addresses. */
static uint8_t encoding_of(const struct eh_frame *table, Dwarf_Off offset)
{
	Dwarf_CFI_Entry entry;
	size_t at = 0;

	if (dwarf_next_cfi(table->ident, table->data, true, offset, &offset, &entry) ||
	    !dwarf_cfi_cie_p(&entry))
		return DW_EH_PE_omit;

	/* Each letter says what comes next in the data. */
	for (const char *letter = entry.cie.augmentation; *letter; letter++) {
		if (!strchr("RLP", *letter))
			continue;
		if (at >= entry.cie.augmentation_data_size)
			return DW_EH_PE_omit;
		if (*letter == 'R')
			return entry.cie.augmentation_data[at];
		at += 1 + (*letter == 'P' ? size_of(table, entry.cie.augmentation_data[at]) : 0);
	}
	return DW_EH_PE_absptr;
}

static bool add_function(struct symtab *ranges, struct eh_frame *table, const Dwarf_FDE *fde)
{
	uint8_t encoding = fde->CIE_pointer == table->cie ? table->encoding :
			   encoding_of(table, fde->CIE_pointer);
	size_t size = size_of(table, encoding);
	uint64_t start;

	table->cie = fde->CIE_pointer;
	table->encoding = encoding;
	if (!size || fde->end - fde->start < 2 * (ptrdiff_t)size)
		return false;
	start = value_at(fde->start, size, encoding);
	if ((encoding & BASE_MASK) == DW_EH_PE_pcrel)
		start += table->address + (fde->start - (const uint8_t *)table->data->d_buf);
	else if (encoding & BASE_MASK)
		return false;
	symtab_add_range(ranges, start, value_at(fde->start + size, size, encoding), NULL);
	return true;
}

/* Fills the empty @ranges. Return: false if a part of the table could not be read. */
bool eh_frame_find_functions(struct symtab *ranges, Elf *elf, Elf_Scn *section)
{
	struct eh_frame table = {
		.ident = (void *)elf_getident(elf, NULL), .data = elf_getdata(section, NULL),
		.cie = (Dwarf_Off)-1, .encoding = DW_EH_PE_omit,
	};
	Dwarf_CFI_Entry entry;
	Dwarf_Off offset = 0;
	GElf_Shdr header;
	bool whole = true;
	int result;

	if (!table.ident || !table.data || !table.data->d_buf || !gelf_getshdr(section, &header))
		return false;
	table.address = header.sh_addr;
	while (!(result = dwarf_next_cfi(table.ident, table.data, true, offset, &offset, &entry))) {
		if (!dwarf_cfi_cie_p(&entry))
			whole &= add_function(ranges, &table, &entry.fde);
	}
	symtab_finish(ranges);
	return whole && result > 0;
}
