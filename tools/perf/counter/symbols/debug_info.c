// SPDX-License-Identifier: GPL-2.0
/*
 * libdw's own searches will not do: dwarf_addrdie() needs .debug_aranges, which
 * clang leaves out, and dwarf_getscopes() walks a whole unit for each address.
 * So units are indexed at the start, and a unit's functions when it is first hit.
 */
#include <dwarf.h>
#include <stdlib.h>
#include <string.h>

#include "symbols/debug_info.h"
#include "util/util.h"

/* Bounds the recursion in a damaged file. */
#define MAX_NESTING	256

struct unit {
	Dwarf_Die die;
	Dwarf_Die skeleton;	/* @die, unless that is in a .dwo file */
	bool indexed;
	struct symtab ranges;	/* each leads to its place in @functions */
	struct buffer functions;
};

/* Return: whether @die has any code. Its ranges lead to @index. */
static bool add_ranges(struct debug_info *info, struct symtab *ranges, Dwarf_Die *die, size_t index)
{
	Dwarf_Addr base, start, end;
	ptrdiff_t next = 0;
	bool any = false;

	while ((next = dwarf_ranges(die, next, &base, &start, &end)) > 0) {
		/* Linkers put the code that they drop at 0 or 1. */
		if (start <= 1 || end <= start)
			continue;
		symtab_add_range(ranges, start, end - start, (void *)index);
		any = true;
	}
	info->damaged |= next < 0;
	return any;
}

void debug_info_init(struct debug_info *info, Dwarf *dwarf)
{
	struct unit unit = {};
	Dwarf_CU *cu = NULL;
	uint8_t type;
	int result;

	while (!(result = dwarf_get_units(dwarf, cu, &cu, NULL, &type, &unit.skeleton, NULL))) {
		unit.die = unit.skeleton;
		info->damaged |= !unit.die.addr;
		if (unit.die.addr && add_ranges(info, &info->ranges, &unit.die,
						buffer_count(&info->units, struct unit)))
			buffer_add(&info->units, &unit, sizeof(unit));
	}
	info->damaged |= result < 0;
	symtab_finish(&info->ranges);
}

/* Return: whether @die is now the first child of @parent or, without one, its next sibling. */
static bool step(struct debug_info *info, Dwarf_Die *parent, Dwarf_Die *die)
{
	int result = parent ? dwarf_child(parent, die) : dwarf_siblingof(die, die);

	info->damaged |= result < 0;
	return !result;
}

/* Functions lie in namespaces, in classes and in each other. */
static void index_functions(struct debug_info *info, struct unit *unit, Dwarf_Die *parent,
			    unsigned int depth)
{
	Dwarf_Die die;

	for (bool more = step(info, parent, &die); more; more = step(info, NULL, &die)) {
		int tag = dwarf_tag(&die);

		if (tag == DW_TAG_subprogram &&
		    add_ranges(info, &unit->ranges, &die,
			       buffer_count(&unit->functions, Dwarf_Die)))
			buffer_add(&unit->functions, &die, sizeof(die));
		if (tag != DW_TAG_inlined_subroutine && depth < MAX_NESTING)
			index_functions(info, unit, &die, depth + 1);
	}
}

static void index_unit(struct debug_info *info, struct unit *unit)
{
	Dwarf_Die split;
	uint8_t type;

	if (!dwarf_cu_info(unit->die.cu, NULL, &type, NULL, &split, NULL, NULL, NULL) &&
	    type == DW_UT_skeleton && split.addr)
		unit->die = split;
	index_functions(info, unit, &unit->die, 0);
	symtab_finish(&unit->ranges);
	unit->indexed = true;
}

static const char *string_of(Dwarf_Die *die, unsigned int name)
{
	Dwarf_Attribute attribute;

	return dwarf_formstring(dwarf_attr_integrate(die, name, &attribute));
}

static uint32_t number_of(Dwarf_Die *die, unsigned int name)
{
	Dwarf_Attribute attribute;
	Dwarf_Word value;

	return dwarf_formudata(dwarf_attr_integrate(die, name, &attribute), &value) ? 0 : value;
}

/* The attribute @name is an index into the files of the unit that it stands in. */
static const char *file_of(Dwarf_Die *die, unsigned int name)
{
	Dwarf_Attribute attribute;
	Dwarf_Files *files;
	Dwarf_Word index;
	Dwarf_Die unit;

	if (dwarf_formudata(dwarf_attr_integrate(die, name, &attribute), &index) ||
	    !dwarf_cu_die(attribute.cu, &unit, NULL, NULL, NULL, NULL, NULL, NULL) ||
	    dwarf_getsrcfiles(&unit, &files, NULL))
		return NULL;
	return dwarf_filesrc(files, index, NULL, NULL);
}

static struct function inlined_function(Dwarf_Die *die)
{
	struct function function = { .inlined = true };

	function.name = string_of(die, DW_AT_linkage_name) ?:
			string_of(die, DW_AT_MIPS_linkage_name);
	/* In C this is only an alias for the linker, such as __GI_memcpy. */
	if (function.name && (!strncmp(function.name, "_Z", 2) || !strncmp(function.name, "_R", 2)))
		return function;

	function.name = string_of(die, DW_AT_name) ?: "[inlined]";
	if (!dwarf_hasattr_integrate(die, DW_AT_external)) {
		function.file = file_of(die, DW_AT_decl_file);
		function.line = number_of(die, DW_AT_decl_line);
	}
	return function;
}

static struct scope *innermost(struct buffer *scopes)
{
	return (struct scope *)(scopes->data + scopes->size) - 1;
}

/* Return: whether a scope below @parent holds @address. */
static bool add_inlined(struct debug_info *info, Dwarf_Die *parent, uint64_t address,
			struct buffer *scopes, unsigned int depth)
{
	Dwarf_Die die;

	if (depth == MAX_NESTING)
		return false;
	for (bool more = step(info, parent, &die); more; more = step(info, NULL, &die)) {
		int tag = dwarf_tag(&die);

		if (tag != DW_TAG_inlined_subroutine && tag != DW_TAG_lexical_block)
			continue;
		if (dwarf_haspc(&die, address) <= 0) {
			/* A block need not say where its code is. */
			if (tag == DW_TAG_lexical_block && !dwarf_hasattr(&die, DW_AT_low_pc) &&
			    !dwarf_hasattr(&die, DW_AT_ranges) &&
			    add_inlined(info, &die, address, scopes, depth + 1))
				return true;
			continue;
		}
		if (tag == DW_TAG_inlined_subroutine) {
			struct scope scope = { .function = inlined_function(&die) };

			innermost(scopes)->file = file_of(&die, DW_AT_call_file);
			innermost(scopes)->line = number_of(&die, DW_AT_call_line);
			buffer_add(scopes, &scope, sizeof(scope));
		}
		add_inlined(info, &die, address, scopes, depth + 1);
		return true;
	}
	return false;
}

static void add_line(struct debug_info *info, struct unit *unit, uint64_t address,
		     struct scope *scope)
{
	Dwarf_Lines *lines;
	Dwarf_Line *line;
	size_t nr;
	int number;

	if (dwarf_getsrclines(&unit->skeleton, &lines, &nr)) {
		info->damaged |= dwarf_hasattr(&unit->skeleton, DW_AT_stmt_list);
		return;
	}
	line = dwarf_getsrc_die(&unit->skeleton, address);
	if (!dwarf_lineno(line, &number)) {
		scope->file = dwarf_linesrc(line, NULL, NULL);
		scope->line = number;
	}
}

/*
 * @scopes holds the real function at @address. Adds those that are inlined into
 * it there, outermost first, and says at which line each is.
 */
void debug_info_describe(struct debug_info *info, uint64_t address, struct buffer *scopes)
{
	const struct symbol *range = symtab_find(&info->ranges, address);
	struct unit *unit;

	if (!range)
		return;
	unit = (struct unit *)info->units.data + (size_t)range->user;
	if (!unit->indexed)
		index_unit(info, unit);
	range = symtab_find(&unit->ranges, address);
	if (range)
		add_inlined(info, (Dwarf_Die *)unit->functions.data + (size_t)range->user, address,
			    scopes, 0);
	add_line(info, unit, address, innermost(scopes));
}

void debug_info_free(struct debug_info *info)
{
	struct unit *units = (void *)info->units.data;

	for (size_t i = 0; i < buffer_count(&info->units, struct unit); i++) {
		symtab_free(&units[i].ranges);
		buffer_free(&units[i].functions);
	}
	buffer_free(&info->units);
	symtab_free(&info->ranges);
}
