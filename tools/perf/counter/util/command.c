// SPDX-License-Identifier: GPL-2.0
/* Parsing a command's options. */
#include <ctype.h>
#include <errno.h>
#include <stdlib.h>
#include <string.h>

#include "util/command.h"
#include "util/util.h"

/* Whether @list, of words between spaces, has the first @length bytes of @word. */
static bool is_listed(const char *list, const char *word, size_t length)
{
	for (const char *at = list; *at; at += strspn(at, " ")) {
		size_t listed = strcspn(at, " ");

		if (listed == length && !strncmp(at, word, length))
			return true;
		at += listed;
	}
	return false;
}

static __noreturn void refuse(const char *command, const char *word, const char *lacking)
{
	int length = strcspn(word, "=");

	if (is_listed(lacking, word, length))
		die("%s lacks perf's %.*s; see 'perf-counter %s --help'", command, length, word,
		    command);
	die("'%s' is not an option of %s; see 'perf-counter %s --help'", word, command, command);
}

/* getopt_long() would take perf's --per-core for the start of our --per-core-type. */
static void require_whole_name(const char *command, const char *word, const struct option *options,
			       const char *lacking)
{
	const char *name = word + 2, *longer = NULL;
	size_t length = strcspn(name, "=");

	for (; options->name; options++) {
		if (strncmp(options->name, name, length))
			continue;
		if (!options->name[length])
			return;
		longer = longer ?: options->name;
	}
	if (longer && !is_listed(lacking, word, length + 2))
		die("'%s' is not an option of %s; write options in full, such as --%s", word,
		    command, longer);
	refuse(command, word, lacking);
}

static __noreturn void show_help(const char *help)
{
	fputs(help, stdout);
	exit(EXIT_SUCCESS);
}

int next_perf_option(int argc, char **argv, const struct option *options, const char *help,
		     const char *lacking)
{
	char letters[3 * LONG_ONLY] = "+:h", *end = strchr(letters, '\0');
	const char *word = argv[optind ?: 1] ?: "";
	bool is_long = !strncmp(word, "--", 2) && word[2];
	int option;

	if (!strcmp(word, "--help"))
		show_help(help);
	if (is_long)
		require_whole_name(argv[0], word, options, lacking);

	for (const struct option *known = options; known->name; known++) {
		if (known->val >= LONG_ONLY)
			continue;
		*end++ = known->val;
		end = mempcpy(end, "::", known->has_arg);
	}

	option = getopt_long(argc, argv, letters, options, NULL);
	if (option == 'h')
		show_help(help);
	if (option == ':')
		die("%s needs a value; see 'perf-counter %s --help'", word, argv[0]);
	if (option == '?' && is_long)
		die("%.*s takes no value; see 'perf-counter %s --help'", (int)strcspn(word, "="),
		    word, argv[0]);
	if (option == '?')
		refuse(argv[0], (char []){ '-', optopt, '\0' }, lacking);
	return option;
}

int next_option(int argc, char **argv, const struct option *options, const char *help)
{
	return next_perf_option(argc, argv, options, help, "");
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

static char *trim(char *text)
{
	char *end = strchr(text, '\0');

	while (end > text && isspace((unsigned char)end[-1]))
		*--end = '\0';
	return text + strspn(text, " \t\n");
}

int *parse_numbers(const char *option, const char *list, int min, int max, size_t *nr)
{
	char *copy = xstrdup(list), *rest = trim(copy);
	int *numbers = NULL;

	for (*nr = 0; rest;) {
		char *item = strsep(&rest, ",\n"), *dash = *item ? strchr(item + 1, '-') : NULL;
		long long first, last;

		if (dash)
			*dash = '\0';
		first = parse_number(option, trim(item), min, max);
		last = dash ? parse_number(option, trim(dash + 1), first, max) : first;
		while (first <= last) {
			numbers = grow_array(numbers, *nr, sizeof(*numbers));
			numbers[(*nr)++] = first++;
		}
	}
	free(copy);
	return numbers;
}
