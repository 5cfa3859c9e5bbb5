// SPDX-License-Identifier: GPL-2.0
/* Parsing a command's options. */
#include <ctype.h>
#include <errno.h>
#include <stdlib.h>
#include <string.h>

#include "util/command.h"
#include "util/util.h"

int next_option(int argc, char **argv, const struct option *options, const char *help)
{
	char letters[3 * LONG_ONLY] = "+:h", *end = strchr(letters, '\0');
	const char *word = argv[optind ?: 1];
	int option;

	for (const struct option *known = options; known->name; known++) {
		if (known->val >= LONG_ONLY)
			continue;
		*end++ = known->val;
		end = mempcpy(end, "::", known->has_arg);
	}

	option = getopt_long(argc, argv, letters, options, NULL);
	if (option == 'h' || (option == '?' && !strcmp(word, "--help"))) {
		fputs(help, stdout);
		exit(EXIT_SUCCESS);
	}
	if (option == ':')
		die("%s needs a value; see 'perf-counter %s --help'", word, argv[0]);
	if (option == '?')
		die("'%s' is not an option of %s; see 'perf-counter %s --help'", word, argv[0],
		    argv[0]);
	return option;
}

long long parse_number(const char *option, const char *text, long long min, long long max)
{
	long long value;
	char *end;

	errno = 0;
	value = strtoll(text, &end, 10);
	if (!isdigit((unsigned char)text[*text == '-']) || *end || errno || value < min ||
	    value > max)
		die("%s: '%s' is not a whole number from %lld to %lld", option, text, min, max);
	return value;
}
