// SPDX-License-Identifier: GPL-2.0
/*
 * For libFuzzer: damages the Go program that $FUZZ_ELF names, and reads its tables. An
 * input is a list of changes, each in one of the two parts of $FUZZ_PARTS: "OFFSET SIZE ...".
 */
#include <fcntl.h>
#include <stdlib.h>
#include <sys/mman.h>
#include <sys/sendfile.h>
#include <unistd.h>

#include "symbols/go_table.h"
#include "unwind/go_rule.h"
#include "util/util.h"

#define CODE_SIZE	(1 << 20)
#define CODE_STRIDE	499

struct change {
	uint8_t part, byte;
	uint32_t offset;
} __attribute__((__packed__));

static int damaged_copy(const struct change *changes, size_t nr)
{
	int original = open(getenv("FUZZ_ELF") ?: "", O_RDONLY), copy = memfd_create("go", 0);
	long parts[2][2];

	if (sendfile(copy, original, NULL, INT32_MAX) <= 0 ||
	    sscanf(getenv("FUZZ_PARTS") ?: "", "%li %li %li %li", &parts[0][0], &parts[0][1],
		   &parts[1][0], &parts[1][1]) != 4)
		die("set FUZZ_ELF and FUZZ_PARTS");
	for (size_t i = 0; i < nr; i++) {
		const long *part = parts[changes[i].part >= 250];

		if (pwrite(copy, &changes[i].byte, 1, part[0] + changes[i].offset % part[1]) < 0)
			abort();
	}
	close(original);
	return copy;
}

static void read_address(struct go_table *table, uint64_t address)
{
	struct go_function function;
	struct buffer scopes = {};
	struct rule rule = {};

	if (go_rule_read(table, address, false, &rule) && rule.cfa_offset <= 0)
		abort();
	if (!go_table_find(table, address, &function))
		return;
	buffer_add(&scopes, &(struct scope){ .function.name = function.name },
		   sizeof(struct scope));
	go_describe(table, &function, address, &scopes);
	for (size_t i = 0; i < buffer_count(&scopes, struct scope); i++) {
		const struct scope *scope = (struct scope *)scopes.data + i;

		free(xasprintf("%s %s", scope->function.name, scope->file ?: ""));
	}
	buffer_free(&scopes);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
	int fd = damaged_copy((const void *)data, size / sizeof(struct change));
	struct go_table table;
	Elf *elf;

	elf_version(EV_CURRENT);
	elf = elf_begin(fd, ELF_C_READ, NULL);
	go_table_init(&table, elf);
	for (uint64_t at = size % CODE_STRIDE; at < CODE_SIZE; at += CODE_STRIDE)
		read_address(&table, table.module.text + at);
	elf_end(elf);
	close(fd);
	return 0;
}
