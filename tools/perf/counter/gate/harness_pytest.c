// SPDX-License-Identifier: GPL-2.0
/*
 * pytest-benchmark. Its table comes at the end, so only the lines of --verbose tell when
 * each benchmark ran:
 *
 *	test_sums.py::test_sum PASSED
 *	Name (time in us)       Min           Mean        OPS (Kops/s)  Rounds  Iterations
 *	test_sum            12.4490 (1.0)  12.4500 (1.0)  80.3213 (1.0)    803           1
 */
#include <stdlib.h>
#include <string.h>

#include "gate/child.h"
#include "gate/guest.h"
#include "gate/harness.h"
#include "util/util.h"

/* Return how many words of @command name pytest, or 0. */
static size_t words_of_pytest(char **command)
{
	if (is_program(command[0], "pytest") || is_program(command[0], "pytest-3") ||
	    is_program(command[0], "py.test"))
		return 1;
	if (!command[1] || strcmp(command[1], "-m") || !command[2] || strcmp(command[2], "pytest"))
		return 0;
	return 3;
}

/* Ask pytest, on the host, for its plug-ins. That runs none of the project's tests. */
static bool has_plugin(char **command, size_t nr)
{
	/* Like the guest's, it must leave the checkout as it is. Some answer on standard error. */
	const char *words[8] = {
		"sh", "-c", "PYTHONDONTWRITEBYTECODE=1 \"$@\" -VV --noconftest 2>&1", "sh",
	};
	int output = child_file();
	struct buffer said;
	bool found;

	memcpy(words + 4, command, nr * sizeof(*words));
	child_run(".", words, output);
	said = child_file_take(output);
	found = strstr(said.data, "pytest_benchmark");
	buffer_free(&said);
	return found;
}

static bool runs_benchmarks(char **command)
{
	size_t nr = words_of_pytest(command);

	return nr && !has_option(command, "--") && has_plugin(command, nr);
}

static void read_progress(struct reading *reading, const struct line *line, size_t passed)
{
	const char *name = text_before(reading, line, passed), *colons;

	while ((colons = strstr(name, "::")) && colons < strchrnul(name, '['))
		name = colons + 2;
	name = strings_intern(reading->strings, name);
	hash_remove(&reading->ends, (uintptr_t)name, 0);
	hash_insert(&reading->ends, (uintptr_t)name, 0, (void *)(intptr_t)line->time_ns);
}

static void read_heading(struct reading *reading, const struct line *line)
{
	reading->unit_ns = unit_in_ns(strtok(line->words[3], ")") ?: "");
	reading->columns.size = 0;
	for (char **word = line->words + 4; *word; word++)
		if (**word != '(')
			guest_add_word(&reading->columns, strings_intern(reading->strings, *word));
}

/* A name may have spaces, so this goes from the right. Ratios are in parentheses. */
static void read_row(struct reading *reading, const struct line *line)
{
	const char **columns = (void *)reading->columns.data;
	size_t column = buffer_count(&reading->columns, *columns), word = line->nr_words;
	int64_t rounds = 1, iterations = 1;
	struct timed *next = &reading->next;
	bool has_time = false;

	while (column && word > 1) {
		const char *text = line->words[--word], *title;

		if (*text == '(')
			continue;
		title = columns[--column];
		if (!strcmp(title, "Rounds"))
			parse_count(text, &rounds);
		else if (!strcmp(title, "Iterations"))
			parse_count(text, &iterations);
		else if (!strcmp(title, "Mean") ||
			 (!has_time && (!strcmp(title, "Median") || !strcmp(title, "Min"))))
			has_time = parse_time(text, reading->unit_ns, next);
	}
	if (column || !has_time)
		return;
	next->name = text_before(reading, line, word);
	next->iterations = rounds * iterations;
	next->end_ns = (intptr_t)hash_find(&reading->ends, (uintptr_t)next->name, 0);
	add_result(reading);
}

static void take_line(struct reading *reading, const struct line *line)
{
	if (!strncmp(line->text, "Name (time in ", strlen("Name (time in ")) && line->nr_words > 4)
		read_heading(reading, line);
	else if (!strcmp(line->words[0], "Legend:"))
		reading->columns.size = 0;
	else if (reading->columns.size)
		read_row(reading, line);
	for (size_t i = 1; i < line->nr_words && strstr(line->words[0], "::"); i++)
		if (!strcmp(line->words[i], "PASSED"))
			read_progress(reading, line, i);
}

const struct harness pytest_benchmark = {
	.name = "pytest-benchmark",
	.is_run_by = runs_benchmarks,
	/* In a round of 100 microseconds, reading the clock takes next to nothing. */
	.options = { "--benchmark-max-time=0.02", "--benchmark-min-time=0.0001", "--verbosity=1" },
	/* It would spend a whole second on finding its timer's precision. */
	.launcher_flag = "--skip-spin",
	.read = take_line,
};
