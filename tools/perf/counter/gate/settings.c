// SPDX-License-Identifier: GPL-2.0
#include <stdlib.h>
#include <string.h>
#include <zlib.h>

#include "gate/settings.h"
#include "util/util.h"

#define VARIABLE	"$"
#define PASSED_ON	"passed on, with the checksum "

/* Enough to notice another value, and too little to find out or to confirm a secret one */
#define CHECKSUM_MASK	0xfff

#define CARGO_HASH_DIGITS	16

static char *conceal(const char *value)
{
	return xasprintf(PASSED_ON "%03lx", crc32(0, (void *)value, strlen(value)) & CHECKSUM_MASK);
}

static bool is_concealed(const char *value)
{
	return value && !strncmp(value, PASSED_ON, strlen(PASSED_ON));
}

void settings_add_variable(struct benchmark *benchmark, const char *text)
{
	char *name, *value;

	if (strchr(text, '=')) {
		benchmark_add_setting(benchmark, VARIABLE, text, '=');
		return;
	}
	name = xasprintf(VARIABLE "%s", text);
	value = conceal(getenv(text) ?: "");
	benchmark_set(benchmark, name, value);
	free(value);
	free(name);
}

/* Cargo ends a program's name in a hash, which changes with the project's version. */
static const char *skip_hash(const char *text)
{
	bool is_hash = *text == '-' && strspn(text + 1, "0123456789abcdef") == CARGO_HASH_DIGITS &&
		       text[1 + CARGO_HASH_DIGITS] == '"';

	return is_hash ? text + 1 + CARGO_HASH_DIGITS : text;
}

char *settings_command_difference(const struct benchmark *old, const struct benchmark *new)
{
	const char *a = old->command, *b = new->command, *end_of_program = strchrnul(a, ',');

	for (; *a == *b && *a; a++, b++) {
		if (a < end_of_program && skip_hash(a) != a && skip_hash(b) != b) {
			a = skip_hash(a);
			b = skip_hash(b);
		}
	}
	if (*a == *b)
		return NULL;
	return xasprintf("command: the baseline has %s, and this run %s", old->command,
			 new->command);
}

/* JSON's quotes keep a value apart from our words. */
static char *describe(const char *value, bool is_secret)
{
	json_t *json;
	char *text;

	if (!value || is_concealed(value))
		return xstrdup(value ? "a value that was passed on" : "none");
	if (is_secret)
		return xstrdup("a value");
	json = json_string(value);
	text = json_dumps(json, JSON_ENCODE_ANY);
	json_decref(json);
	return text;
}

static bool are_same(const char *before, const char *now)
{
	char *concealed;
	bool same;

	if (!before || !now || is_concealed(before) == is_concealed(now))
		return before && now && !strcmp(before, now);
	concealed = conceal(is_concealed(before) ? now : before);
	same = !strcmp(concealed, is_concealed(before) ? before : now);
	free(concealed);
	return same;
}

static bool is_of_format_1(const struct benchmark *benchmark)
{
	return !strcmp(benchmark_setting(benchmark, "model") ?: "", "0");
}

/* Format 1 kept the values of all variables, so none of its values is shown. */
static bool may_be_secret(const struct benchmark *benchmark, const char *name)
{
	return *name == *VARIABLE && is_of_format_1(benchmark);
}

static void compare_setting(FILE *out, const struct benchmark *old, const struct benchmark *new,
			    const char *name)
{
	const char *before = benchmark_setting(old, name), *now = benchmark_setting(new, name);
	char *first, *second;

	if (!strcmp(name, "model") || are_same(before, now))
		return;
	first = describe(before, may_be_secret(old, name));
	second = describe(now, may_be_secret(new, name));
	fprintf(out, "%s%s: the baseline has %s, and this run %s", ftell(out) ? "; " : "", name,
		first, strcmp(first, second) ? second : "another");
	free(first);
	free(second);
}

char *settings_difference(const struct benchmark *old, const struct benchmark *new)
{
	char *text = settings_command_difference(old, new);
	size_t size;
	FILE *out;

	if (text)
		return text;
	out = allocated(open_memstream(&text, &size));
	for (size_t i = 0; i < old->nr_settings; i++)
		compare_setting(out, old, new, old->settings[i].name);
	for (size_t i = 0; i < new->nr_settings; i++)
		if (!benchmark_setting(old, new->settings[i].name))
			compare_setting(out, old, new, new->settings[i].name);
	xfclose(out, "a message");
	if (size)
		return text;
	free(text);
	return NULL;
}

bool settings_share_model(const struct benchmark *old, const struct benchmark *new)
{
	return !is_of_format_1(old) &&
	       !strcmp(benchmark_setting(old, "model") ?: "",
		       benchmark_setting(new, "model") ?: "");
}
