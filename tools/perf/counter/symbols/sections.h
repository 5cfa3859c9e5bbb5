/* SPDX-License-Identifier: GPL-2.0 */
/* The sections of an ELF file. */
#ifndef SYMBOLS_SECTIONS_H
#define SYMBOLS_SECTIONS_H

#include <libelf.h>
#include <stdint.h>

/* Return: how many bytes the file has for it, which is 0 if there is no such section. */
uint64_t section_size(struct Elf *elf, const char *name);

/*
 * Takes over @fd. Return: that or, if sections are compressed with zstd, which libelf
 * reads only since 0.189, a copy in which they are not. A damaged one is left as it is.
 */
int unpack_zstd_sections(int fd);

#endif /* SYMBOLS_SECTIONS_H */
