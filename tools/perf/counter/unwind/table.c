// SPDX-License-Identifier: GPL-2.0
/*
 * libdw runs a function's part of the table from its start for each address that
 * it is asked about, which takes thousands of instructions. So each answer is
 * kept, for the rest of its row of the table too, and nearly all of them boil down
 * to two offsets.
 */
#include <dwarf.h>
#include <fcntl.h>
#include <gelf.h>
#include <stdlib.h>
#include <sys/param.h>
#include <unistd.h>

#include "symbols/sections.h"
#include "symbols/segments.h"
#include "unwind/go_rule.h"
#include "unwind/state.h"
#include "unwind/table.h"
#include "util/containers.h"
#include "util/util.h"

/* The code at an entry point that has no table, as the dynamic loader's, is no longer. */
#define ENTRY_CODE_SIZE	96

/* The rules for so many bytes of code are on one list. */
#define NEIGHBOURHOOD	512

/* An .eh_frame of fewer bytes has only what the linker and the start-up files bring. */
#define TOKEN_TABLE_SIZE	256

struct unwind_table {
	int fd;
	Elf *elf;
	struct buffer segments;
	uint64_t entry;
	struct architecture arch;
	Dwarf_CFI *eh_frame;
	struct go_table go;
	struct debug_search search;
	bool debug_frame_sought;
	Dwarf *dwarf;		/* for .debug_frame */
	int dwarf_fd;		/* if there is @dwarf */
	bool is_damaged;
	struct hash rules;	/* the first of each list */
	struct hash call_ends;	/* by offset: &yes or &no */
	struct rule outside;	/* of the segments */
};

struct unwind_table *unwind_table_open(int fd, const struct debug_search *search)
{
	struct unwind_table *table = xcalloc(1, sizeof(*table));
	GElf_Ehdr header;

	elf_version(EV_CURRENT);
	table->fd = fd;
	table->search = *search;
	table->outside = (struct rule){ .kind = RULE_MISSING, .table = table };
	/* Not mapped, since the file may be cut short under us. */
	table->elf = elf_begin(fd, ELF_C_READ, NULL);
	if (!gelf_getehdr(table->elf, &header))
		return table;
	segments_read(&table->segments, table->elf);
	table->entry = header.e_entry;
	table->arch = architecture(header.e_machine == EM_386);
	go_table_init(&table->go, table->elf);
	table->eh_frame = dwarf_getcfi_elf(table->elf);
	table->is_damaged = !table->eh_frame && section_size(table->elf, ".eh_frame");
	return table;
}

static void free_rules(void *first)
{
	for (struct rule *rule = first, *next; rule; rule = next) {
		next = rule->next;
		free(rule->full);
		free(rule);
	}
}

void unwind_table_free(void *arg)
{
	struct unwind_table *table = arg;

	hash_free(&table->rules, free_rules);
	hash_free(&table->call_ends, NULL);
	buffer_free(&table->segments);
	dwarf_cfi_end(table->eh_frame);
	if (table->dwarf)
		close(table->dwarf_fd);
	dwarf_end(table->dwarf);
	elf_end(table->elf);
	free(table);
}

bool unwind_table_is_damaged(const struct unwind_table *table)
{
	return table->is_damaged || table->go.is_damaged;
}

/* Return: libdw's error for a look-up of @address, or 0 if the table has it. */
static int error_at(Dwarf_CFI *cfi, uint64_t address)
{
	Dwarf_Frame *frame;

	if (dwarf_cfi_addrframe(cfi, address, &frame))
		return dwarf_errno();
	free(frame);
	return 0;
}

/*
 * libdw's header does not number its errors, so this asks for an address that has no code.
 * Linkers leave the entries of discarded functions at 0 in .debug_frame.
 */
static int error_for_no_entry(Dwarf_CFI *cfi)
{
	return error_at(cfi, 0) ?: error_at(cfi, UINT64_MAX);
}

static Dwarf_Frame *look_up(struct unwind_table *table, Dwarf_CFI *cfi, uint64_t address)
{
	Dwarf_Frame *frame;
	int error;

	if (!cfi)
		return NULL;
	if (!dwarf_cfi_addrframe(cfi, address, &frame))
		return frame;
	error = dwarf_errno();
	table->is_damaged |= error != error_for_no_entry(cfi);
	return NULL;
}

/* Takes over @fd. Only if the section is there, since libdw unpacks all debugging sections. */
static bool open_debug_frame(struct unwind_table *table, int fd)
{
	Elf *elf = elf_begin(fd, ELF_C_READ, NULL);
	bool is_there = section_size(elf, ".debug_frame") || section_size(elf, ".zdebug_frame");

	elf_end(elf);
	if (is_there) {
		fd = unpack_zstd_sections(fd);
		table->dwarf_fd = fd;
		table->dwarf = dwarf_begin(fd, DWARF_C_READ);
		table->is_damaged |= !dwarf_getcfi(table->dwarf);
	}
	if (!table->dwarf && fd >= 0)
		close(fd);
	return is_there;
}

static Dwarf_CFI *second_table(struct unwind_table *table)
{
	char *path = NULL;

	/* Go's has only what its own table has. */
	if (!table->debug_frame_sought && !table->go.module.nr_functions &&
	    !open_debug_frame(table, fcntl(table->fd, F_DUPFD_CLOEXEC, 0))) {
		/* A download holds up the recorder, so it must be worth that. */
		table->search.may_fetch = section_size(table->elf, ".eh_frame") < TOKEN_TABLE_SIZE;
		open_debug_frame(table, debug_file_open(&table->search, table->elf, &path));
		free(path);
	}
	table->debug_frame_sought = true;
	return dwarf_getcfi(table->dwarf);
}

static Dwarf_Frame *find_frame(struct unwind_table *table, uint64_t address)
{
	return look_up(table, table->eh_frame, address) ?:
	       look_up(table, second_table(table), address);
}

enum place {
	PLACE_UNDEFINED,
	PLACE_UNCHANGED,
	PLACE_IN_FRAME,		/* at an offset from the CFA */
	PLACE_IS_CFA,
	PLACE_OTHER,
};

static bool fits_offset(uint64_t number)
{
	return (int64_t)number == (int32_t)number;
}

/* Where the caller's value of a register is. Sets *@offset for PLACE_IN_FRAME. */
static enum place place_of(Dwarf_Frame *frame, int number, int32_t *offset)
{
	Dwarf_Op room[3], *ops;
	size_t nr;

	if (dwarf_frame_register(frame, number, room, &ops, &nr))
		return PLACE_OTHER;
	if (!nr)
		return ops ? PLACE_UNDEFINED : PLACE_UNCHANGED;
	if (nr != 2 || ops[0].atom != DW_OP_call_frame_cfa)
		return PLACE_OTHER;
	if (ops[1].atom == DW_OP_stack_value)
		return PLACE_IS_CFA;
	if (ops[1].atom != DW_OP_plus_uconst || !ops[1].number || !fits_offset(ops[1].number))
		return PLACE_OTHER;
	*offset = ops[1].number;
	return PLACE_IN_FRAME;
}

static enum rule_kind boil_down(struct rule *rule, Dwarf_Frame *frame, struct architecture arch)
{
	/* The start of the row is of no use: after DW_CFA_restore_state, libdw has it wrong. */
	int return_column = dwarf_frame_info(frame, NULL, &rule->end, &rule->is_signal);
	int32_t offset = 0;
	enum place place;
	Dwarf_Op *cfa;
	size_t nr;

	if (place_of(frame, return_column, &offset) == PLACE_UNDEFINED)
		return RULE_ROOT;
	if (offset != -(int32_t)arch.word_size || rule->is_signal)
		return RULE_COMPLEX;

	if (dwarf_frame_cfa(frame, &cfa, &nr) || nr != 1 || cfa->atom != DW_OP_bregx ||
	    (cfa->number != arch.sp && cfa->number != arch.bp) || !fits_offset(cfa->number2))
		return RULE_COMPLEX;
	rule->cfa_from_bp = cfa->number == arch.bp;
	rule->cfa_offset = cfa->number2;

	place = place_of(frame, arch.sp, &offset);
	if (place == PLACE_IN_FRAME || place == PLACE_OTHER)
		return RULE_COMPLEX;
	place = place_of(frame, arch.bp, &rule->bp_offset);
	if (place == PLACE_IN_FRAME)
		return rule->bp_offset <= -(int32_t)sizeof(uint64_t) ? RULE_PLAIN : RULE_COMPLEX;
	return place == PLACE_IS_CFA || place == PLACE_OTHER ? RULE_COMPLEX : RULE_PLAIN;
}

static bool is_bare_entry_code(struct unwind_table *table, uint64_t address)
{
	Dwarf_Frame *frame;

	if (address - table->entry >= ENTRY_CODE_SIZE)
		return false;
	frame = find_frame(table, table->entry);
	if (!frame)
		return true;
	free(frame);
	return false;
}

static struct rule *read_rule(struct unwind_table *table, uint64_t address)
{
	Dwarf_Frame *frame = find_frame(table, address);
	struct rule *rule = xcalloc(1, sizeof(*rule));

	if (frame)
		rule->kind = boil_down(rule, frame, table->arch);
	else if (!go_rule_read(&table->go, address, table->arch.word_size == 4, rule))
		rule->kind = is_bare_entry_code(table, address) ? RULE_NEAR_ENTRY : RULE_MISSING;
	free(frame);
	rule->table = table;
	rule->start = address;
	rule->end = MAX(rule->end, address + 1);
	return rule;
}

struct rule *unwind_table_rule(struct unwind_table *table, uint64_t offset)
{
	struct rule *first, *rule;
	uint64_t address;

	if (!segments_address(&table->segments, offset, &address))
		return &table->outside;
	first = hash_find(&table->rules, address / NEIGHBOURHOOD, 0);
	for (rule = first; rule; rule = rule->next) {
		if (address >= rule->start && address < rule->end)
			return rule;
	}

	rule = read_rule(table, address);
	if (first) {
		rule->next = first->next;
		first->next = rule;
	} else {
		hash_insert(&table->rules, address / NEIGHBOURHOOD, 0, rule);
	}
	return rule;
}

uint64_t unwind_table_address(const struct unwind_table *table, uint64_t offset)
{
	uint64_t address = 0;

	segments_address(&table->segments, offset, &address);
	return address;
}

Dwarf_Frame *rule_in_full(struct rule *rule)
{
	if (!rule->full && rule->table && rule->kind != RULE_MISSING)
		rule->full = find_frame(rule->table, rule->start);
	return rule->full;
}

/* A direct call is e8 and four bytes. An indirect one is ff /2 and up to five more. */
static bool is_after_call(const uint8_t *end)
{
	static const int lengths[] = { 2, 3, 4, 6, 7 };

	for (size_t i = 0; i < ARRAY_SIZE(lengths); i++) {
		if (end[-lengths[i]] == 0xff && (end[1 - lengths[i]] >> 3 & 7) == 2)
			return true;
	}
	return end[-5] == 0xe8;
}

bool unwind_table_ends_call(struct unwind_table *table, uint64_t offset)
{
	bool *answer = hash_find(&table->call_ends, offset, 0);
	static bool yes = true, no;
	uint8_t code[7];
	ssize_t size;

	if (!answer) {
		size = pread(table->fd, code, sizeof(code), offset + 1 - sizeof(code));
		answer = size == sizeof(code) && is_after_call(code + size) ? &yes : &no;
		hash_insert(&table->call_ends, offset, 0, answer);
	}
	return *answer;
}
