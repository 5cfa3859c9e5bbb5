// SPDX-License-Identifier: GPL-2.0
#include <ctype.h>
#include <stdlib.h>
#include <string.h>
#include <wordexp.h>

#include "gate/list.h"
#include "util/util.h"

#define MAX_BYTES	(16 << 20)

/* As in a shell, a comment starts with a word's unquoted '#'. */
static void cut_comment(char *line)
{
	char quote = '\0';

	for (char *at = line; *at; at++) {
		if (*at == '\\' && at[1] && quote != '\'') {
			at++;
		} else if (quote) {
			quote = *at == quote ? '\0' : quote;
		} else if (*at == '"' || *at == '\'') {
			quote = *at;
		} else if (*at == '#' && (at == line || isblank((unsigned char)at[-1]))) {
			*at = '\0';
			return;
		}
	}
}

static const char *explain(int error)
{
	switch (error) {
	case WRDE_BADCHAR:
	case WRDE_CMDSUB:
		return "no shell runs it; quote |&;<>(){} and `, or write sh -c '...'";
	case WRDE_BADVAL:
		return "it names a variable that is not set";
	default:
		return "a quote is not closed, or it ends in a backslash; keep to one line";
	}
}

/* Return false if it has no words. */
static bool split(struct list_line *line, char *text)
{
	wordexp_t words = { .we_offs = 1 };
	int error;

	cut_comment(text);
	error = wordexp(text, &words, WRDE_DOOFFS | WRDE_NOCMD | WRDE_UNDEF);
	if (error)
		die("%s: %s", line->place, explain(error));
	line->argc = words.we_wordc + 1;
	line->argv = words.we_wordv;
	line->argv[0] = "gate";
	return words.we_wordc;
}

static char *read_text(const char *path)
{
	char *text = xcalloc(MAX_BYTES + 2, 1);
	FILE *file = fopen(path, "re");
	size_t size = file ? fread(text, 1, MAX_BYTES + 1, file) : 0;

	if (!file || ferror(file))
		die("cannot read the list %s: %m", path);
	fclose(file);
	if (size > MAX_BYTES)
		die("%s is too large to be a list, at over %d MiB", path, MAX_BYTES >> 20);
	if (strlen(text) < size)
		die("%s has NUL bytes, as UTF-16 does; save it as UTF-8", path);
	return text;
}

struct list_line *list_read(const char *path, size_t *nr)
{
	char *text = read_text(path), *rest = text;
	struct list_line *lines = NULL;

	if (!strncmp(rest, UTF8_BOM, strlen(UTF8_BOM)))
		rest += strlen(UTF8_BOM);
	*nr = 0;
	for (size_t number = 1; *rest; number++) {
		struct list_line line = { .place = xasprintf("%s:%zu", path, number) };
		char *start = rest, *end = start + strcspn(start, "\r\n");

		rest = end + (strncmp(end, "\r\n", 2) ? !!*end : 2);
		*end = '\0';
		if (!split(&line, start))
			continue;
		lines = grow_array(lines, *nr, sizeof(line));
		lines[(*nr)++] = line;
	}
	free(text);
	return lines;
}
