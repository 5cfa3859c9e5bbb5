// SPDX-License-Identifier: GPL-2.0
/*
 * Usage: objdump -dw -j .text FILE | compare_code FILE STRIDE
 *
 * Checks the size of each instruction against objdump's. At every STRIDEth, it also
 * follows the code, and checks the shape of the frame against the file's unwind table.
 * Prints how many sizes and then how many shapes were right and were wrong.
 */
#include <fcntl.h>
#include <gelf.h>
#include <inttypes.h>
#include <stdlib.h>
#include <string.h>
#include <sys/param.h>
#include <unistd.h>

#include "unwind/follow.h"
#include "unwind/instruction.h"
#include "util/util.h"

static int fd;
static unsigned long sizes[2], shapes[2];

/* The file's addresses are its offsets. */
static size_t read_code(__always_unused const void *arg, uint64_t address, void *code, size_t size)
{
	ssize_t done = pread(fd, code, size, address);

	return MAX(done, 0);
}

static void check_size(const struct code_reader *reader, uint64_t address, const char *bytes)
{
	uint8_t code[INSTRUCTION_ROOM] = {};
	struct instruction instruction;
	size_t size = 0;
	int len;

	for (; *bytes != ' ' && sscanf(bytes, "%2hhx%n", &code[size], &len) == 1 && len == 2;
	     bytes += len + (bytes[len] == ' '))
		size++;
	/* To objdump, "fwait" is a part of the next instruction. */
	if (*code == 0x9b || !instruction_decode(&instruction, code, reader->is_32bit))
		return;
	sizes[instruction.size != size]++;
	if (instruction.size != size)
		note("%" PRIx64 ": %u bytes, not %zu", address, instruction.size, size);
}

static void check_shape(const struct code_reader *reader, uint64_t address,
			const struct rule *wanted)
{
	struct rule found;

	if (wanted->kind != RULE_PLAIN || follow_code(reader, address, &found) != FOUND_RETURN ||
	    found.cfa_from_bp != wanted->cfa_from_bp)
		return;
	shapes[found.cfa_offset != wanted->cfa_offset]++;
	if (found.cfa_offset != wanted->cfa_offset)
		note("%" PRIx64 ": a frame of %d bytes, not %d", address, found.cfa_offset,
		     wanted->cfa_offset);
}

int main(int argc, char **argv)
{
	unsigned long stride = argc == 3 ? atol(argv[2]) : 0, nr = 0;
	struct code_reader reader = { .read = read_code };
	struct unwind_table *table;
	char line[4096];

	if (!stride)
		die("usage: compare_code FILE STRIDE");
	fd = open(argv[1], O_RDONLY);
	table = unwind_table_open(fd, &(struct debug_search){ "/dev/null", "/dev/null/a", false });
	reader.is_32bit = gelf_getclass(elf_begin(fd, ELF_C_READ, NULL)) == ELFCLASS32;

	while (fgets(line, sizeof(line), stdin)) {
		char *rest;
		uint64_t address = strtoull(line, &rest, 16);

		if (strncmp(rest, ":\t", 2) || strstr(rest, "(bad)") || strstr(rest, ".byte"))
			continue;
		*strchrnul(rest + 2, '\t') = 0;
		check_size(&reader, address, rest + 2);
		rest += strlen(rest) + 1;
		/* Padding is never run, and no table need be right about it. */
		if (!(nr++ % stride) && !strstr(rest, "nop") && !strstr(rest, "%ax,%ax") &&
		    !strstr(rest, "%eiz") && !strstr(rest, "0x0(%esi),%esi"))
			check_shape(&reader, address, unwind_table_rule(table, address));
	}
	printf("%lu %lu %lu %lu\n", sizes[0], sizes[1], shapes[0], shapes[1]);
	return 0;
}
