/* SPDX-License-Identifier: GPL-2.0 */
/*
 * Finding code in files. The emulator knows no processes or mappings: it names
 * code by its address and by the checksum of the page that it is in.
 */
#ifndef GATE_PAGES_H
#define GATE_PAGES_H

#include "util/containers.h"

/* Zeroed, it is empty. */
struct pages {
	struct hash by_checksum;
	struct hash placed;	/* by file, and by its address less its offset */
	struct strings paths;
	struct hash files;
};

/* Learn the executable pages of @path, if it is an ELF file. */
void pages_add_file(struct pages *pages, const char *path);

/* Call this for all code before pages_find(), which then tells equal pages apart. */
void pages_place(struct pages *pages, uint64_t address, uint32_t checksum);

/* Return the path and set @offset, or return NULL for code that is in no file. */
const char *pages_find(const struct pages *pages, uint64_t address, uint32_t checksum,
		       uint64_t *offset);

void pages_free(struct pages *pages);

#endif /* GATE_PAGES_H */
