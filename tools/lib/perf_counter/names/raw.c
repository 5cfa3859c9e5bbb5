// SPDX-License-Identifier: GPL-2.0
#include <stdio.h>
#include <stdlib.h>

#include "internal.h"
#include "names/generic.h"
#include "names/raw.h"

static const char *const prefixes[] = {
	[PERF_COUNTER_CORE_ANY]		= "cpu/",
	[PERF_COUNTER_CORE_PERFORMANCE]	= "cpu_core/",
	[PERF_COUNTER_CORE_EFFICIENCY]	= "cpu_atom/",
};

/* AMD's event numbers have 12 bits, of which the top four stand apart. */
#define HIGH_EVENT_SHIFT 32

static const struct field {
	const char	*name;
	unsigned int	shift;
	__u64		max;
} fields[] = {
	{ "event",	0,	0xfff },
	{ "umask",	8,	0xff },
	{ "edge",	18,	1 },
	{ "inv",	23,	1 },
	{ "cmask",	24,	0xff },
	{ "config",	0,	~PERF_COUNTER_RAW_FLAG },
};

/* A whole number in @base, or in hexadecimal after "0x"; all ones if too large. */
static bool parse_number(const char *text, int base, __u64 *value)
{
	if (starts_with(text, "0x")) {
		text += 2;
		base = 16;
	}
	if (!*text || text[strspn(text, base == 16 ? "0123456789abcdefABCDEF" : "0123456789")])
		return false;
	*value = strtoull(text, NULL, base);
	return true;
}

static int add_term(const char *key, const char *text, __u64 *code,
		    struct perf_counter_error *error)
{
	const struct field *field = fields;
	__u64 value = 1;

	while (!same_name(key, field->name))
		if (++field == fields + ARRAY_SIZE(fields))
			return libpc_fail(error, EINVAL,
					  "'%s' is not a term of cpu/.../; use event, umask, edge, inv, cmask, config or name",
					  key);

	if (text ? !parse_number(text, 10, &value) || value > field->max : field->max != 1)
		return libpc_fail(error, EINVAL, "'%s=%s' is out of range; give 0 to %#llx",
				  key, text ?: "", field->max);
	if (field == fields)
		value = (value & 0xff) | value >> 8 << HIGH_EVENT_SHIFT;
	*code |= value << field->shift;
	return 0;
}

/* Cut the next term off @rest, and drop its single quotes and unquoted spaces. */
static char *next_term(char **rest)
{
	char *term = *rest, *to = term, *from;
	bool quoted = false;

	for (from = term; *from && (quoted || *from != ','); from++) {
		if (*from == '\'')
			quoted = !quoted;
		else if (quoted || !strchr(SPACES, *from))
			*to++ = *from;
	}
	*rest = *from ? from + 1 : NULL;
	*to = '\0';
	return term;
}

/* "r01c4" */
static int find_code(const char *name, struct perf_counter_hw_event *hw,
		     struct perf_counter_error *error)
{
	__u64 code;

	if (fold(name[0]) != 'r' || !parse_number(name + 1, 16, &code))
		return -ENOENT;
	if (code & PERF_COUNTER_RAW_FLAG)
		return libpc_fail(error, EINVAL,
				  "the raw code '%s' is too long; keep it to 63 bits", name);
	hw->config = PERF_COUNTER_RAW(code);
	return 0;
}

/* The first term may be a whole event, as in "cpu_atom/instructions/". */
static int parse_terms(const char *name, struct perf_counter_hw_event *hw, char *label,
		       struct perf_counter_error *error)
{
	char terms[NAME_BYTES], *rest = terms;
	int length = snprintf(terms, sizeof(terms), "%s", strchr(name, '/') + 1);

	if (length < 2 || terms[length - 1] != '/')
		return libpc_fail(error, EINVAL,
				  "'%s' is not a list of terms; write it as cpu/event=0xc0,umask=0/",
				  name);
	terms[length - 1] = '\0';

	hw->config = PERF_COUNTER_RAW(0);
	while (rest) {
		char *value = next_term(&rest), *key = strsep(&value, "=");

		if (key == terms && !value &&
		    (!libpc_generic_find(key, hw) || !find_code(key, hw, NULL)))
			continue;
		if (same_name(key, "name"))
			strcpy(label, value ?: "");
		else if (!is_raw(hw->config))
			return libpc_fail(error, EINVAL,
					  "'%s' cannot follow a generic event; give its raw code",
					  key);
		else if (add_term(key, value, &hw->config, error))
			return -EINVAL;
	}
	return 0;
}

int libpc_raw_find(const char *name, struct perf_counter_hw_event *hw, char *label,
		   struct perf_counter_error *error)
{
	for (size_t core_type = 0; core_type < ARRAY_SIZE(prefixes); core_type++) {
		if (starts_with(name, prefixes[core_type])) {
			hw->core_type = core_type;
			return parse_terms(name, hw, label, error);
		}
	}
	return find_code(name, hw, error);
}
