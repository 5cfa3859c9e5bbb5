// SPDX-License-Identifier: GPL-2.0
/*
 * libdw's own searches will not do: dwarf_addrdie() needs .debug_aranges, which
 * clang leaves out, and dwarf_getscopes() walks a whole unit for each address.
 * So units are indexed at the start, and a unit's functions when it is first hit.
 */
#include <dwarf.h>

#include "symbols/debug_info.h"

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

static bool is_nest(int tag)
{
	return tag == DW_TAG_subprogram || tag == DW_TAG_namespace || tag == DW_TAG_class_type ||
	       tag == DW_TAG_structure_type || tag == DW_TAG_union_type || tag == DW_TAG_module;
}

/* Functions lie in namespaces, in classes and in each other. */
static void index_functions(struct debug_info *info, struct unit *unit, Dwarf_Die *parent,
			    struct nest *outer, unsigned int depth)
{
	struct buffer *functions = &unit->functions;
	Dwarf_Die die;

	if (depth == MAX_NESTING)
		return;
	for (bool more = step(info, parent, &die); more; more = step(info, NULL, &die)) {
		struct nest nest = { .die = &die, .outer = outer };
		int tag = dwarf_tag(&die);

		if (tag == DW_TAG_lexical_block)
			index_functions(info, unit, &die, outer, depth + 1);
		if (!is_nest(tag))
			continue;
		if (tag == DW_TAG_subprogram && !dwarf_hasattr(&die, DW_AT_declaration) &&
		    add_ranges(info, &unit->ranges, &die, buffer_count(functions, Dwarf_Die)))
			buffer_add(functions, &die, sizeof(die));
		dwarf_names_enter(&info->names, &nest);
		index_functions(info, unit, &die, &nest, depth + 1);
	}
}

static void index_unit(struct debug_info *info, struct unit *unit)
{
	Dwarf_Die split;
	uint8_t type;

	if (!dwarf_cu_info(unit->die.cu, NULL, &type, NULL, &split, NULL, NULL, NULL) &&
	    type == DW_UT_skeleton && split.addr)
		unit->die = split;
	index_functions(info, unit, &unit->die, &(struct nest){ .die = &unit->die }, 0);
	symtab_finish(&unit->ranges);
	unit->indexed = true;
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
			struct scope call = dwarf_names_call(&info->names, &die);

			innermost(scopes)->file = call.file;
			innermost(scopes)->line = call.line;
			buffer_add(scopes, &(struct scope){ .function = call.function },
				   sizeof(call));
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
	dwarf_names_free(&info->names);
}
