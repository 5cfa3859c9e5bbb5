// SPDX-License-Identifier: GPL-2.0
/*
 * Rust's criterion:
 *
 *	Benchmarking sum: Warming up for 3.0000 s
 *	Benchmarking sum: Collecting 100 samples in estimated 5.0 s (4.0M iterations)
 *	Benchmarking sum: Analyzing
 *	sum                     time:   [1.2449 us 1.2450 us 1.2451 us]
 */
#include <stdlib.h>
#include <string.h>

#include "gate/guest.h"
#include "gate/harness.h"
#include "util/util.h"

#define PROGRESS	"Benchmarking "

static bool is_cargo_bench(char **command)
{
	return is_program(command[0], "cargo") && has_option(command, "bench");
}

/* Without --bench, cargo also runs targets of Rust's own harness, which refuses our options. */
static bool runs_benchmarks(char **command)
{
	if (!has_option(command, "--bench") || has_option(command, "--profile-time") ||
	    has_option(command, "--quick"))
		return false;
	if (is_cargo_bench(command))
		return file_holds("Cargo.toml", "criterion");
	return file_holds(command[0], "\177ELF") && file_holds(command[0], "CRITERION_HOME");
}

static void prepare(char **command, struct buffer *words, struct buffer *arguments)
{
	/* Before 0.5 its options take only whole seconds, and the source can overrule them. */
	guest_add_option(arguments, "--hurry", PROGRESS "*: Warming up for *");
	if (is_cargo_bench(command)) {
		pass_home(arguments, "CARGO_HOME", ".cargo");
		pass_home(arguments, "RUSTUP_HOME", ".rustup");
		if (!has_option(command, "--"))
			guest_add_word(words, "--");
	}
	/* Estimates must not replace the real times that criterion keeps in target/. */
	if (is_cargo_bench(command) || runs_benchmarks(command))
		guest_add_option(arguments, "--env", "CRITERION_HOME=/dev/home/criterion");
}

/* @word is such as "(5050" or "(4.0M". */
static int64_t parse_iterations(const char *word)
{
	char *suffix;
	double number = strtod(word + 1, &suffix);

	return number * (*suffix == 'k' ? 1e3 : *suffix == 'M' ? 1e6 : *suffix == 'B' ? 1e9 : 1);
}

static void read_progress(struct reading *reading, const struct line *line)
{
	const char *last = line->words[line->nr_words - 1];
	struct timed *next = &reading->next;

	if (!strcmp(last, "iterations)")) {
		next->iterations = parse_iterations(line->words[line->nr_words - 2]);
	} else if (!strcmp(last, "Analyzing") && line->nr_words > 2) {
		const char *name = text_before(reading, line, line->nr_words - 1);

		name += strlen(PROGRESS);
		next->name = strings_take(reading->strings,
					  xasprintf("%.*s", (int)strlen(name) - 1, name));
		next->iterations = next->iterations ?: 1;
		next->end_ns = line->time_ns;
	}
}

static void take_line(struct reading *reading, const struct line *line)
{
	char **end = line->words + line->nr_words;

	if (!strncmp(line->text, PROGRESS, strlen(PROGRESS)))
		read_progress(reading, line);
	else if (line->nr_words >= 7 && !strcmp(end[-7], "time:") &&
		 parse_time(end[-4], unit_in_ns(end[-3]), &reading->next))
		add_result(reading);
}

const struct harness criterion = {
	.name = "criterion",
	.is_run_by = runs_benchmarks,
	.options = { "--sample-size=10", "--nresamples=1001", "--noplot" },
	.prepare = prepare,
	.read = take_line,
};
