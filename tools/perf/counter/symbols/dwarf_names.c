// SPDX-License-Identifier: GPL-2.0
#include <dwarf.h>
#include <string.h>

#include "symbols/demangle.h"
#include "symbols/dwarf_names.h"
#include "util/util.h"

/* From a call to the function, and on to its declaration; a damaged file may have a circle. */
#define MAX_REFERENCES	8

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

/* In C the linkage name is only an alias, such as __GI_memcpy. */
static const char *mangled_name(Dwarf_Die *die)
{
	const char *name = string_of(die, DW_AT_linkage_name) ?:
			   string_of(die, DW_AT_MIPS_linkage_name);

	return name && (!strncmp(name, "_Z", 2) || !strncmp(name, "_R", 2)) ? name : NULL;
}

static const char *qualified_name(const struct dwarf_names *names, Dwarf_Die *function)
{
	Dwarf_Die die = *function;

	for (int i = 0; i < MAX_REFERENCES; i++) {
		const char *name = hash_find(&names->qualified, (uintptr_t)die.addr, 0);
		Dwarf_Attribute next;

		if (name)
			return name;
		if ((!dwarf_attr(&die, DW_AT_abstract_origin, &next) &&
		     !dwarf_attr(&die, DW_AT_specification, &next)) ||
		    !dwarf_formref_die(&next, &die))
			break;
	}
	return string_of(function, DW_AT_name) ?: "[inlined]";
}

static const char *name_of_nest(struct dwarf_names *names, struct nest *nest);

/* Return: @name, after that of @outer if that is more than the unit. */
static char *name_within(struct dwarf_names *names, struct nest *outer, const char *name)
{
	return outer->outer ? xasprintf("%s::%s", name_of_nest(names, outer), name) : xstrdup(name);
}

static const char *name_of_nest(struct dwarf_names *names, struct nest *nest)
{
	char unnamed[32] = "(anonymous namespace)", *name;

	if (nest->name)
		return nest->name;
	if (nest->number)
		snprintf(unnamed, sizeof(unnamed), "{%s#%u}",
			 dwarf_tag(nest->outer->die) == DW_TAG_subprogram ? "lambda" :
									    "unnamed type",
			 nest->number);
	if (dwarf_tag(nest->die) == DW_TAG_subprogram)
		name = demangle(mangled_name(nest->die) ?: qualified_name(names, nest->die), false);
	else
		name = name_within(names, nest->outer, string_of(nest->die, DW_AT_name) ?: unnamed);
	nest->name = strings_take(&names->strings, name);
	return nest->name;
}

/* Call it for each nest, in the order of the unit. */
void dwarf_names_enter(struct dwarf_names *names, struct nest *nest)
{
	Dwarf_Die *die = nest->die;
	int tag = dwarf_tag(die);
	char *name;

	if (tag != DW_TAG_subprogram) {
		if (tag != DW_TAG_namespace && !dwarf_hasattr_integrate(die, DW_AT_name))
			nest->number = ++nest->outer->nr_unnamed;
		return;
	}
	/* In C, a function declares within itself the others that it calls. */
	if (!nest->outer->outer || dwarf_tag(nest->outer->die) == DW_TAG_subprogram ||
	    !dwarf_hasattr(die, DW_AT_name) ||
	    dwarf_hasattr(die, DW_AT_linkage_name))
		return;
	name = name_within(names, nest->outer, string_of(die, DW_AT_name) ?: "");
	hash_insert(&names->qualified, (uintptr_t)die->addr, 0,
		    (void *)strings_take(&names->strings, name));
}

/* Return: the function that is inlined at @call, but with the line of the call. */
struct scope dwarf_names_call(struct dwarf_names *names, Dwarf_Die *call)
{
	struct scope scope = {
		.function = { .name = mangled_name(call), .inlined = true },
		.file = file_of(call, DW_AT_call_file),
		.line = number_of(call, DW_AT_call_line),
	};

	if (scope.function.name)
		return scope;
	scope.function.name = qualified_name(names, call);
	if (!dwarf_hasattr_integrate(call, DW_AT_external)) {
		scope.function.file = file_of(call, DW_AT_decl_file);
		scope.function.line = number_of(call, DW_AT_decl_line);
	}
	return scope;
}

void dwarf_names_free(struct dwarf_names *names)
{
	hash_free(&names->qualified, NULL);
	strings_free(&names->strings);
}
