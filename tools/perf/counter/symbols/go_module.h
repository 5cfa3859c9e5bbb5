/* SPDX-License-Identifier: GPL-2.0 */
/* Finds the tables that Go's runtime reads, which no way of stripping or linking removes. */
#ifndef SYMBOLS_GO_MODULE_H
#define SYMBOLS_GO_MODULE_H

#include <libelf.h>
#include <stdbool.h>
#include <stdint.h>

/* A part of the file. It lasts as long as its Elf. */
struct bytes {
	const uint8_t *data;
	uint64_t size;
};

/* In the order of the runtime's struct moduledata. */
enum go_part {
	GO_NAMES,
	GO_UNITS,	/* for each file of each compilation unit, its place in GO_FILES */
	GO_FILES,
	GO_VALUES,	/* that change with the address, such as the line */
	GO_FUNCTIONS,	/* an index by address, and then a record for each */
	NR_GO_PARTS,
};

#define NR_GO_DATA_CHOICES	9

struct go_module {
	bool is_before_1_20;
	uint64_t text;		/* the address that those of functions count from */
	uint64_t nr_functions;
	struct bytes parts[NR_GO_PARTS];

	/* One of these is where the functions' data starts. Which one changes between releases. */
	uint64_t data_choices[NR_GO_DATA_CHOICES];
};

bool is_go_program(struct Elf *elf);

/* Return: false unless it has tables in the layout of Go 1.18 and later. */
bool go_module_find(struct go_module *module, struct Elf *elf);

/* Return: all from @address to the end of its segment, or nothing. */
struct bytes go_module_rest(struct Elf *elf, uint64_t address);

#endif /* SYMBOLS_GO_MODULE_H */
