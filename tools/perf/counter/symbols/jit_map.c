// SPDX-License-Identifier: GPL-2.0
#include <ctype.h>
#include <stdlib.h>
#include <string.h>

#include "symbols/jit_map.h"
#include "util/util.h"

#define REUSED		" [reused address]"

static bool take_number(char **at, uint64_t *number)
{
	*at += strspn(*at, " \t");
	if (!isxdigit((unsigned char)**at))
		return false;
	*number = strtoull(*at, at, 16);
	return isblank((unsigned char)**at);
}

/* For a @function with no time. Where it overlaps another, a sample may be of either. */
void jit_map_add(struct space *code, struct strings *names, struct mapping function)
{
	const struct mapping *old = space_next(code, function.start);

	if (old && old->start < function.end && old->symbol != function.symbol)
		function.symbol = strings_take(names, xasprintf("%s" REUSED, function.symbol));
	space_add(code, &function);
}

/* A line is "START SIZE NAME", in hexadecimal. Return: false if it is not. */
static bool add_line(struct space *code, struct strings *names, char *line)
{
	struct mapping function = {};
	uint64_t size;

	if (!take_number(&line, &function.start) || !take_number(&line, &size) ||
	    __builtin_add_overflow(function.start, size, &function.end))
		return false;
	function.symbol = strings_intern(names, line + strspn(line, " \t"));
	jit_map_add(code, names, function);
	return true;
}

/* Adds a mapping with a symbol to @code for each function. Return: how many lines were bad. */
uint64_t jit_map_read(FILE *file, struct space *code, struct strings *names)
{
	char *line = NULL;
	uint64_t bad = 0;
	size_t room;
	ssize_t len;

	while ((len = getline(&line, &room, file)) > 0) {
		char *start = line + strspn(line, UTF8_BOM);

		while (len && isspace((unsigned char)line[len - 1]))
			line[--len] = 0;
		if (len && (strlen(line) < (size_t)len || !add_line(code, names, start)))
			bad++;
	}
	free(line);
	return bad;
}
