/* SPDX-License-Identifier: (LGPL-2.1 OR BSD-2-Clause) */
/* The terms between the slashes of "pmu/event=0xc4,umask=1/". */
#ifndef LIBPC_NAMES_TERMS_H
#define LIBPC_NAMES_TERMS_H

#include <stdbool.h>
#include <perf_counter/event.h>

#define TERMS_BYTES	512

/* config, config1 and config2 */
#define NR_CONFIGS	3

struct term {
	char	*key;
	char	*value;		/* NULL if it has none */
};

/* Cut the next term off @rest, which becomes NULL after the last. Drops quotes and spaces. */
struct term libpc_next_term(char **rest);

/* A whole number in @base, or in hexadecimal after "0x". False if it is too large. */
bool libpc_parse_number(const char *text, int base, __u64 *value);

/*
 * Put a term's value in the bits of @config that @format names, as in "config:0-7,32-35". If
 * that is NULL, the format is @pmu's in sysfs. For a key that it lacks this gives -ENOENT,
 * and leaves @error alone.
 */
int libpc_set_term(const char *pmu, const char *format, struct term term, __u64 *config,
		   struct perf_counter_error *error);

#endif /* LIBPC_NAMES_TERMS_H */
