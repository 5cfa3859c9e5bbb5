// SPDX-License-Identifier: GPL-2.0
/*
 * Go's "go test -bench", and the programs that "go test -c" makes:
 *
 *	BenchmarkSum-4        48210         1245 ns/op
 */
#include <stdlib.h>
#include <string.h>

#include "gate/guest.h"
#include "gate/harness.h"
#include "util/util.h"

#define PREFIX	"-test."

static bool is_go_test(char **command)
{
	return is_program(command[0], "go") && command[1] && !strcmp(command[1], "test");
}

/* "go test" also takes an option without its PREFIX. */
static bool has_go_option(char **command, const char *option)
{
	char *plain = xasprintf("--%s", option + strlen(PREFIX));
	bool found = has_option(command, option) || has_option(command, plain) ||
		     has_option(command, plain + 1);

	free(plain);
	return found;
}

/*
 * The time is enough for several rounds of the garbage collector. On several CPUs, chance
 * decides how much of its work is in parallel, and that moves a figure by over 2%.
 */
static void prepare(char **command, struct buffer *words, struct buffer *arguments)
{
	static const char *const options[] = { PREFIX "benchtime=50ms", PREFIX "cpu=1" };

	if (is_go_test(command))
		pass_home(arguments, "GOPATH", "go");
	if (!(is_go_test(command) ? has_go_option : has_option)(command, PREFIX "bench"))
		return;
	for (size_t i = 0; i < ARRAY_SIZE(options); i++)
		if (!has_go_option(command, options[i]))
			guest_add_word(words, options[i]);
}

/* What a benchmark prints comes between its name and its figures. */
static void take_line(struct reading *reading, const struct line *line)
{
	struct timed *next = &reading->next;
	char **words = line->words;

	if (!strncmp(words[0], "Benchmark", strlen("Benchmark")))
		next->name = text_before(reading, line, 1);
	for (size_t i = 2; i < line->nr_words; i++) {
		if (strcmp(words[i], "ns/op") || !parse_count(words[i - 2], &next->iterations) ||
		    !parse_time(words[i - 1], 1, next))
			continue;
		next->end_ns = line->time_ns;
		next->is_repetition = true;
		add_result(reading);
	}
}

const struct harness go_test = {
	.name = "go test",
	.prepare = prepare,
	.read = take_line,
};
