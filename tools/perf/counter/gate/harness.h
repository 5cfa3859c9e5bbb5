/* SPDX-License-Identifier: GPL-2.0 */
/*
 * Benchmark harnesses. The guest's clock follows estimated time, so the figures that a
 * harness prints repeat. Each has a file that knows its command and reads those figures.
 */
#ifndef GATE_HARNESS_H
#define GATE_HARNESS_H

#include <stdbool.h>

#include "util/containers.h"

/* One benchmark's figures */
struct timed {
	const char *name;
	int64_t iterations;
	double ns;		/* of one iteration */
	double rounding_ns;	/* by which that may be off */
	int64_t end_ns;		/* a time soon after its last iteration, or 0 */
	bool is_repetition;	/* if the process has had this name before; or else a namesake */
};

/* A line that a process has printed, without colours */
struct line {
	const char *text;
	char **words;		/* a copy, which ends with NULL */
	size_t nr_words;
	int64_t time_ns;
};

/* What one harness has seen in one process. All but @strings and @results is its own. */
struct reading {
	struct strings *strings;
	struct buffer results;	/* of struct timed */
	struct timed next;
	bool has_begun;
	double unit_ns;
	struct buffer columns;
	struct hash ends;
};

struct harness {
	const char *name;

	/* Whether @command is certain to take @options. It may be NULL, and so may @prepare. */
	bool (*is_run_by)(char **command);

	/*
	 * A harness repeats its work to average out noise, of which the guest has none, and
	 * emulating that takes minutes. So these are added, unless the command has them.
	 * Each is "NAME=VALUE" or a flag.
	 */
	const char *options[3];
	const char *launcher_flag;	/* goes with them, unless it is NULL */

	/* Add what else it needs to the command's @words and the launcher's @arguments. */
	void (*prepare)(char **command, struct buffer *words, struct buffer *arguments);

	void (*read)(struct reading *reading, const struct line *line);
};

extern const struct harness criterion, go_test, google_benchmark, pytest_benchmark;

#define NR_HARNESSES	4
extern const struct harness *const harnesses[NR_HARNESSES];

/* Return the command to run, for the caller to free, and add options for the launcher. */
char **harness_prepare(char **command, struct buffer *arguments);

/* The rest is for the harnesses' own files. */

/* Whether @command has this word, perhaps with "=VALUE" after it */
bool has_option(char **command, const char *option);
bool is_program(const char *word, const char *name);
bool file_holds(const char *path, const char *text);

/* Pass on @variable, which by default names @directory in the caller's home. */
void pass_home(struct buffer *arguments, const char *variable, const char *directory);

/* Return how many nanoseconds a @unit such as "us" has, or 0. */
double unit_in_ns(const char *unit);

/* These two return whether all of @word is a number. It may have commas. */
bool parse_count(const char *word, int64_t *count);
bool parse_time(const char *word, double unit_ns, struct timed *timed);

/* The text of @line before this word, without spaces at its ends */
const char *text_before(struct reading *reading, const struct line *line, size_t word);

/* Move @next to the results. */
void add_result(struct reading *reading);

#endif /* GATE_HARNESS_H */
