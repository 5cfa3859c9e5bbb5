// SPDX-License-Identifier: GPL-2.0
#include <ctype.h>
#include <stdlib.h>
#include <string.h>

#define HAVE_DECL_BASENAME 1	/* or libiberty declares its own */
#include <libiberty/demangle.h>
#undef ARRAY_SIZE

#include "symbols/demangle.h"
#include "symbols/plt.h"
#include "util/util.h"

/* A @symbol that is not mangled stays as it is. Rust's have no parameters. */
char *demangle(const char *symbol, bool with_parameters)
{
	const char *suffix = strstr(symbol, PLT_SUFFIX) ?: symbol + strlen(symbol);
	char *name = xasprintf("%.*s", (int)(suffix - symbol), symbol), *plain, *result;

	/* Rust first, since its older names also parse as C++. */
	plain = rust_demangle(name, 0) ?:
		cplus_demangle_v3(name, with_parameters ? DMGL_PARAMS | DMGL_RET_DROP : 0);
	result = xasprintf("%s%s", plain ?: name, suffix);
	free(plain);
	free(name);
	return result;
}

/* The function that @symbol is a part or a copy of. Those come and go with each build. */
char *demangle_source_function(const char *symbol)
{
	static const char *const suffixes[] = {
		".cold", ".constprop.", ".isra.", ".llvm.", ".localalias", ".lto_priv.", ".part.",
	};
	char *whole = xstrdup(symbol), *name;

	for (size_t i = 0; i < ARRAY_SIZE(suffixes); i++) {
		char *suffix = strstr(whole, suffixes[i]);

		/* Go has "main.coldStart", and Rust "mod..part..Type". */
		if (suffix && suffix > whole && suffix[-1] != '.' &&
		    !isalpha((unsigned char)suffix[strlen(suffixes[i])]))
			*suffix = 0;
	}
	name = demangle(whole, true);
	free(whole);
	return name;
}

/* Return: the length of the "operator<<" or the like at @at, whose brackets are none. */
static size_t operator_at(const char *at)
{
	static const char *const signs[] = { "<=>", "<<", ">>", "->", "<", ">" };
	static const char word[] = "operator";

	if (!strncmp(at, "->", 2))
		return 2;
	if (strncmp(at, word, strlen(word)))
		return 0;
	for (size_t i = 0; i < ARRAY_SIZE(signs); i++) {
		if (!strncmp(at + strlen(word), signs[i], strlen(signs[i])))
			return strlen(word) + strlen(signs[i]);
	}
	return 0;
}

/*
 * Writes "..." for what lies in more than @levels of angle brackets.
 * Return: how deep they go, or 0 if they are not in pairs.
 */
static unsigned int elide(char *to, const char *name, unsigned int levels)
{
	unsigned int depth = 0, deepest = 0;

	for (const char *at = name; *at;) {
		size_t len = operator_at(at) ?: 1;

		if (*at == '>' && !depth--)
			return 0;
		if (depth <= levels)
			to = mempcpy(to, at, len);
		if (*at == '<' && depth++ == levels)
			to = stpcpy(to, "...");
		if (depth > deepest)
			deepest = depth;
		at += len;
	}
	*to = 0;
	return depth ? 0 : deepest;
}

/* Leaves out the innermost template arguments until @name fits in @width, or none is left. */
char *shorten_templates(const char *name, size_t width)
{
	/* Rust's "<Type as Trait>::method" would lose all that it says. */
	unsigned int least = *name == '<' || strstr(name, "::<impl "), levels;
	char *result;

	if (strlen(name) <= width)
		return xstrdup(name);
	result = xcalloc(4, strlen(name) + 1);
	levels = elide(result, name, 0);
	if (levels <= least)
		return strcpy(result, name);
	/* No name that fits has more levels than this. */
	if (levels > width / 2 + 1)
		levels = width / 2 + 1;
	do
		elide(result, name, --levels);
	while (levels > least && strlen(result) > width);
	return result;
}
