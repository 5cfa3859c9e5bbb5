// SPDX-License-Identifier: (LGPL-2.1 OR BSD-2-Clause)
#include <stdio.h>
#include <stdlib.h>

#include "internal.h"
#include "kernel/pmus.h"
#include "names/terms.h"

static const char *const config_names[NR_CONFIGS] = { "config", "config1", "config2" };

struct term libpc_next_term(char **rest)
{
	char *text = *rest, *to = text, *from, *key;
	bool quoted = false;

	for (from = text; *from && (quoted || *from != ','); from++) {
		if (*from == '\'')
			quoted = !quoted;
		else if (quoted || !strchr(SPACES, *from))
			*to++ = *from;
	}
	*rest = *from ? from + 1 : NULL;
	*to = '\0';
	key = strsep(&text, "=");
	return (struct term){ key, text };
}

bool libpc_parse_number(const char *text, int base, __u64 *value)
{
	if (starts_with(text, "0x")) {
		text += 2;
		base = 16;
	}
	if (!*text || text[strspn(text, base == 16 ? "0123456789abcdefABCDEF" : "0123456789")])
		return false;
	errno = 0;
	*value = strtoull(text, NULL, base);
	return !errno;
}

/* NR_CONFIGS if @name is none of them. */
static size_t find_config(const char *name)
{
	size_t word = 0;

	while (word < NR_CONFIGS && !same_name(name, config_names[word]))
		word++;
	return word;
}

/* The bits of a list such as "0-7,32-35". */
static __u64 parse_bits(char *list)
{
	__u64 mask = 0;

	while (list) {
		unsigned int first, last;
		int nr = sscanf(strsep(&list, ","), "%u-%u", &first, &last);

		for (unsigned int bit = nr > 0 ? first : 64;
		     bit < 64 && bit <= (nr > 1 ? last : first); bit++)
			mask |= 1ULL << bit;
	}
	return mask;
}

/* The low bits of @value, spread over those of @mask. */
static __u64 deposit(__u64 value, __u64 mask)
{
	__u64 bits = 0;

	for (; mask; mask &= mask - 1, value >>= 1)
		if (value & 1)
			bits |= mask & -mask;
	return bits;
}

int libpc_set_term(const char *pmu, const char *format, struct term term, __u64 *config,
		   struct perf_counter_error *error)
{
	size_t word = find_config(term.key);
	__u64 mask = ~0ULL, value = 1, max;
	char text[128], *bits = text;

	if (word == NR_CONFIGS) {
		if (format)
			snprintf(text, sizeof(text), "%s", format);
		else if (!libpc_pmu_read(pmu, "format", term.key, text, sizeof(text)))
			return -ENOENT;
		word = find_config(strsep(&bits, ":"));
		mask = parse_bits(bits);
		if (word == NR_CONFIGS || !mask)
			return -ENOENT;
		config[word] &= ~mask;
	}

	max = ~0ULL >> (64 - __builtin_popcountll(mask));
	if (term.value ? !libpc_parse_number(term.value, 10, &value) || value > max : max != 1)
		return libpc_fail(error, EINVAL, "'%s=%s' is out of range; give 0 to %#llx",
				  term.key, term.value ?: "", max);
	config[word] |= deposit(value, mask);
	return 0;
}
