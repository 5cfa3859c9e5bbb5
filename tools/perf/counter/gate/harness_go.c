// SPDX-License-Identifier: GPL-2.0
/*
 * Go's "go test -bench", and the programs that "go test -c" makes:
 *
 *	BenchmarkSum-4        48210         1245 ns/op
 */
#include <string.h>

#include "gate/guest.h"
#include "gate/harness.h"

static bool is_go_test(char **command)
{
	return is_program(command[0], "go") && command[1] && !strcmp(command[1], "test");
}

static bool runs_benchmarks(char **command)
{
	if (has_option(command, "-benchtime") || has_option(command, "--benchtime"))
		return false;
	return has_option(command, "-test.bench") ||
	       (is_go_test(command) && has_option(command, "-bench"));
}

static void pass_modules(char **command, struct buffer *words __attribute__((__unused__)),
			 struct buffer *arguments)
{
	if (is_go_test(command))
		pass_home(arguments, "GOPATH", "go");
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
	.is_run_by = runs_benchmarks,
	/* This is long enough for several rounds of the garbage collector. */
	.options = { "-test.benchtime=50ms" },
	.prepare = pass_modules,
	.read = take_line,
};
