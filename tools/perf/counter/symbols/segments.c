// SPDX-License-Identifier: GPL-2.0
#include <gelf.h>

#include "symbols/segments.h"

void segments_read(struct buffer *segments, Elf *elf)
{
	GElf_Phdr segment;

	for (int i = 0; gelf_getphdr(elf, i, &segment); i++) {
		if (segment.p_type == PT_LOAD && segment.p_flags & PF_X)
			buffer_add(segments, &segment, sizeof(segment));
	}
}

bool segments_address(const struct buffer *segments, uint64_t offset, uint64_t *address)
{
	const GElf_Phdr *list = (void *)segments->data;

	for (size_t i = 0; i < buffer_count(segments, GElf_Phdr); i++) {
		if (offset - list[i].p_offset < list[i].p_filesz) {
			*address = offset - list[i].p_offset + list[i].p_vaddr;
			return true;
		}
	}
	return false;
}
