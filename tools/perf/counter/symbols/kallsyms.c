// SPDX-License-Identifier: GPL-2.0
#include <ctype.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "symbols/kallsyms.h"
#include "util/util.h"

/* kallsyms gives no sizes. No function is longer than this. */
#define MAX_KERNEL_SYMBOL	(128 << 10)

/* There are some 100,000 lines, and strtoull() and strtok() would take five times as long. */
static uint64_t take_address(char **text)
{
	/* One more than their values. */
	static const uint8_t digits[UINT8_MAX + 1] = {
		['0'] = 1, 2, 3, 4, 5, 6, 7, 8, 9, 10,
		['A'] = 11, 12, 13, 14, 15, 16,
		['a'] = 11, 12, 13, 14, 15, 16,
	};
	const uint8_t *at = (uint8_t *)*text;
	uint64_t address = 0;

	for (uint64_t digit; (digit = digits[*at]); at++)
		address = 16 * address + digit - 1;
	*text = (char *)at;
	return address;
}

/* Return: the next word of *@text, which may be empty. */
static inline char *take_word(char **text)
{
	char *word = *text, *end;

	while (*word == ' ' || *word == '\t')
		word++;
	for (end = word; (unsigned char)*end > ' '; end++)
		;
	*text = end + !!*end;
	*end = '\0';
	return word;
}

/* A line is "ADDRESS TYPE NAME", with "[MODULE]" after it if there is one. */
static void add_line(struct symtab *symtab, char *line, const char *anchor_name, uint64_t *anchor)
{
	struct symbol symbol = { .size = MAX_KERNEL_SYMBOL, .open_ended = true };
	char *type, *name, *module;

	if (!isxdigit((unsigned char)*line))
		line += strspn(line, UTF8_BOM " \t");
	symbol.start = take_address(&line);
	type = take_word(&line);
	if (!symbol.start || (tolower(*type) != 't' && tolower(*type) != 'w'))
		return;
	name = take_word(&line);
	module = take_word(&line);
	if (!*name)
		return;

	if (*name == *anchor_name && !strcmp(name, anchor_name))
		*anchor = symbol.start;
	if (*module)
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
