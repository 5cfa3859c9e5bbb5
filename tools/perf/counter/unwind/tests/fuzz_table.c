// SPDX-License-Identifier: GPL-2.0
/*
 * Damages the unwind tables of the ELF file that $FUZZ_ELF names, and walks by
 * them. An input is a stack, whose first words are also the changes to make.
 */
#include <fcntl.h>
#include <gelf.h>
#include <stdlib.h>
#include <sys/mman.h>
#include <sys/sendfile.h>
#include <unistd.h>

#include "unwind/memory.h"
#include "util/util.h"

#define NR_CHANGES	8
#define STACK_START	0x1000
#define CODE_STRIDE	13

struct change {
	uint16_t offset;
	uint8_t byte, unused;
};

static int original, copy;
static GElf_Shdr code, index_section, frames;

static void find_sections(void)
{
	Elf_Scn *section = NULL;
	size_t names;
	Elf *elf;

	elf_version(EV_CURRENT);
	original = open(getenv("FUZZ_ELF") ?: "", O_RDONLY);
	elf = elf_begin(original, ELF_C_READ, NULL);
	if (elf_getshdrstrndx(elf, &names))
		die("FUZZ_ELF must name an ELF file");
	while ((section = elf_nextscn(elf, section))) {
		GElf_Shdr header;
		const char *name = elf_strptr(elf, names, gelf_getshdr(section, &header)->sh_name);

		if (!strcmp(name, ".text"))
			code = header;
		else if (!strcmp(name, ".eh_frame_hdr"))
			index_section = header;
		else if (!strcmp(name, ".eh_frame"))
			frames = header;
	}
	elf_end(elf);
	copy = memfd_create("damaged", 0);
}

static void damage(const uint8_t *data)
{
	size_t size = frames.sh_offset + frames.sh_size - index_section.sh_offset;
	off_t start = 0;

	lseek(copy, 0, SEEK_SET);
	sendfile(copy, original, &start, INT32_MAX);
	for (int i = 0; i < NR_CHANGES; i++) {
		struct change change;

		memcpy(&change, data + i * sizeof(change), sizeof(change));
		start = index_section.sh_offset + change.offset % size;
		if (pwrite(copy, &change.byte, 1, start) < 0)
			abort();
	}
}

/* A step of each kind, and the plain one is then remembered and checked. */
static void walk(struct rule *rule, const struct user_state *state)
{
	struct cursor cursor = { .sp = STACK_START, .bp = STACK_START + 32, .known = ~0U };
	static const struct rule root = { .kind = RULE_ROOT };
	struct unwind_memory memory = { .changed_end = UINT64_MAX };
	struct visit visits[] = { { .sp = cursor.sp, .rule = rule }, { .rule = &root } };
	struct cursor other = cursor;

	step_in_full(&other, rule, state);
	if (rule->kind != RULE_PLAIN || !step_plain(&cursor, rule, state) ||
	    !stays_in_frame(rule, STACK_START, cursor.sp))
		return;
	visits[1].sp = cursor.sp;
	memory_extend(&memory, visits, ARRAY_SIZE(visits), 0);
	memory_check(&memory, 0, state);
	unwind_memory_free(&memory);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
	struct user_state state = { .stacks = { { STACK_START, size, (const char *)data } } };
	struct unwind_table *table;

	if (size <= NR_CHANGES * sizeof(struct change))
		return -1;
	if (!copy)
		find_sections();
	damage(data);
	state.is_32bit = data[size - 1] & 1;
	table = unwind_table_open(copy, &(struct debug_search){ "/dev/null", "/dev/null/a", 0 });
	for (size_t at = data[size - 1] % CODE_STRIDE; at < code.sh_size; at += CODE_STRIDE) {
		walk(unwind_table_rule(table, code.sh_offset + at), &state);
		unwind_table_ends_call(table, code.sh_offset + at);
	}
	unwind_table_free(table);
	return 0;
}
