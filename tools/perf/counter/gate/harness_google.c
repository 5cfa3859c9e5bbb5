// SPDX-License-Identifier: GPL-2.0
/*
 * Google Benchmark, in its console format and in JSON:
 *
 *	Benchmark           Time             CPU   Iterations
 *	BM_sum           1245 ns         1245 ns        11246
 */
#include <jansson.h>
#include <string.h>

#include "gate/harness.h"
#include "util/util.h"

static bool is_linked_in(char **command)
{
	return file_holds(command[0], "\177ELF") &&
	       file_holds(command[0], "_ZN9benchmark22RunSpecifiedBenchmarks");
}

static bool cut_suffix(char *name, const char *suffix)
{
	char *last = strrchr(name, '_');

	if (!last || strcmp(last, suffix))
		return false;
	*last = '\0';
	return true;
}

/* Of the statistics of repetitions, only the mean is taken, and only in their place. */
static void add_benchmark(struct reading *reading, const struct line *line)
{
	const struct timed *results = (void *)reading->results.data;
	size_t nr = buffer_count(&reading->results, *results);
	struct timed *next = &reading->next;
	char *text = xstrdup(next->name);
	bool is_mean = cut_suffix(text, "_mean");
	const char *name;

	cut_suffix(text, "_median");
	cut_suffix(text, "_stddev");
	cut_suffix(text, "_cv");
	name = strings_take(reading->strings, text);
	if (name != next->name && nr && results[nr - 1].name == name)
		next->name = NULL;
	else if (is_mean)
		next->name = name;
	next->end_ns = line->time_ns;
	next->is_repetition = true;
	add_result(reading);
}

static void read_console(struct reading *reading, const struct line *line)
{
	char **words = line->words;

	for (size_t i = 1; i + 4 < line->nr_words; i++) {
		if (parse_time(words[i], unit_in_ns(words[i + 1]), &reading->next) &&
		    unit_in_ns(words[i + 3]) &&
		    parse_count(words[i + 4], &reading->next.iterations)) {
			reading->next.name = text_before(reading, line, i);
			add_benchmark(reading, line);
			return;
		}
	}
}

/* Each member has a line, and the unit is the last that matters. */
static void read_member(struct reading *reading, const struct line *line)
{
	json_t *value = json_loads(strchr(line->text, ':') + 1,
				   JSON_DECODE_ANY | JSON_DISABLE_EOF_CHECK, NULL);
	const char *key = line->words[0], *text = json_string_value(value);
	struct timed *next = &reading->next;

	if (!strcmp(key, "\"name\":") && text) {
		*next = (struct timed){ .name = strings_intern(reading->strings, text) };
	} else if (!strcmp(key, "\"iterations\":")) {
		next->iterations = json_integer_value(value);
	} else if (!strcmp(key, "\"real_time\":")) {
		next->ns = json_number_value(value);
	} else if (!strcmp(key, "\"time_unit\":") && text && next->name) {
		next->ns *= unit_in_ns(text);
		add_benchmark(reading, line);
	}
	json_decref(value);
}

static void take_line(struct reading *reading, const struct line *line)
{
	char **words = line->words;

	if (!reading->has_begun)
		reading->has_begun = !strcmp(words[0], "\"library_build_type\":") ||
				     (line->nr_words >= 4 && !strcmp(words[0], "Benchmark") &&
				      !strcmp(words[2], "CPU") && !strcmp(words[3], "Iterations"));
	else if (*words[0] == '"' && strchr(words[0], ':'))
		read_member(reading, line);
	else
		read_console(reading, line);
}

const struct harness google_benchmark = {
	.name = "Google Benchmark",
	.is_run_by = is_linked_in,
	/* Versions before 1.8 refuse a unit, and later ones only ask for it. */
	.options = { "--benchmark_min_time=0.01" },
	.read = take_line,
};
