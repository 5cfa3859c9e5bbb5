// SPDX-License-Identifier: GPL-2.0
#include <ctype.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "symbols/kallsyms.h"
#include "util/util.h"

/* kallsyms gives no sizes. No function is longer than this. */
#define MAX_KERNEL_SYMBOL	(128 << 10)

#define BLANKS			" \t\r\n"

/* A line is "ADDRESS TYPE NAME", with "[MODULE]" after it if there is one. */
static void add_line(struct symtab *symtab, char *line, const char *anchor_name, uint64_t *anchor)
{
	struct symbol symbol = { .size = MAX_KERNEL_SYMBOL, .open_ended = true };
	char *type, *name, *module;

	symbol.start = strtoull(line + strspn(line, UTF8_BOM), &line, 16);
	type = strtok_r(line, BLANKS, &line);
	name = strtok_r(NULL, BLANKS, &line);
	module = strtok_r(NULL, BLANKS, &line);
	if (!symbol.start || !name || !strchr("tTwW", *type))
		return;

	if (!strcmp(name, anchor_name))
		*anchor = symbol.start;
	if (module)
		symbol.module = symtab_add_string(symtab, module);
	symtab_add(symtab, &symbol, name, islower(*type));
}

/*
 * Sets *@anchor to the address of the symbol @anchor_name, or to 0.
 * Return: false if there are no symbols, as when the kernel hides their addresses.
 */
bool kallsyms_load(struct symtab *symtab, const char *path, const char *anchor_name,
		   uint64_t *anchor)
{
	FILE *file = fopen(path, "re");
	char *line = NULL;
	size_t room;

	*anchor = 0;
	if (!file)
		return false;
	symtab_add_string(symtab, KERNEL_NAME);		/* module 0 */
	while (getline(&line, &room, file) > 0)
		add_line(symtab, line, anchor_name, anchor);
	free(line);
	fclose(file);
	symtab_finish(symtab);
	return symtab->symbols.size;
}
