/* SPDX-License-Identifier: GPL-2.0 */
/* Where an ELF file's code lies. Symbols and tables go by the addresses that the linker chose. */
#ifndef SYMBOLS_SEGMENTS_H
#define SYMBOLS_SEGMENTS_H

#include <libelf.h>
#include <stdbool.h>

#include "util/containers.h"

void segments_read(struct buffer *segments, struct Elf *elf);

/* Return: false if no code is at @offset in the file. */
bool segments_address(const struct buffer *segments, uint64_t offset, uint64_t *address);

#endif /* SYMBOLS_SEGMENTS_H */
