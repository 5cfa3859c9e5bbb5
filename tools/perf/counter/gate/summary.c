// SPDX-License-Identifier: GPL-2.0
#include <stdlib.h>
#include <string.h>
#include <sys/param.h>

#include "count/compare.h"
#include "gate/file.h"
#include "gate/summary.h"
#include "gate/words.h"
#include "util/quote.h"
#include "util/util.h"

/* People are shown so many functions, down to this share of the first. JSON has them all. */
#define MAX_FUNCTIONS	20
#define LEAST_SHARE	200

#define ESTIMATES	"Times, misses and mispredictions are a model's estimates."
#define OUTDATED	"the baseline is of another timing model, so only instructions were " \
			"compared; save it again"

static double percent_of(uint64_t limit)
{
	return (double)limit / PERCENT;
}

static const char *scope(const struct verdict *verdict)
{
	return verdict->checks->region ? " (in the whole command)" : "";
}

static size_t nr_shown(const struct verdict *verdict)
{
	size_t nr = 0;

	while (nr < MIN(verdict->nr_changes, MAX_FUNCTIONS) &&
	       verdict->changes[nr].size >= verdict->changes[0].size / LEAST_SHARE)
		nr++;
	return nr;
}

/* The cost that heads the list of functions */
static enum cost leading_cost(const struct verdict *verdict)
{
	return verdict->is_outdated ? COST_INSTRUCTIONS : COST_CPU_TIME;
}

static struct words rise_of(const struct verdict *verdict, const struct change *change)
{
	return words_of_rise(leading_cost(verdict), change->rise.of[leading_cost(verdict)]);
}

static void put_reasons(const struct change *change, FILE *out)
{
	for (size_t i = 0; i < change->nr_reasons; i++)
		fprintf(out, "%s%s", i ? ", " : "", words_of_reason(&change->reasons[i]).text);
}

static const char *outcome(const struct check *check)
{
	if (!check->passed)
		return "FAILED";
	return check->limit == NO_LIMIT ? "not checked" : "ok";
}

static void put_limit(const struct check *check, FILE *out)
{
	fprintf(out, "+%g%%", percent_of(check->limit));
	if (check->slack * 100.0 > percent_of(check->limit) * check->before)
		fprintf(out, " or %s", words_of_rise(check->cost, check->slack).text);
	if (check->excused)
		fprintf(out, ", after %s of CPU time",
			words_of_rise(check->cost, check->excused).text);
}

static void put_check(const struct check *check, FILE *out)
{
	int64_t rise = check->now - check->before;

	fprintf(out, "perf-counter: %s: %s", outcome(check), cost_kinds[check->cost].words);
	if (check->region) {
		fputs(" in ", out);
		put_text(out, check->region);
	}
	if (!rise) {
		fprintf(out, " unchanged, at %s\n", words_of_amount(check->cost, check->now).text);
		return;
	}
	fputs(rise > 0 ? " rose" : " fell", out);
	if (check->before)
		fprintf(out, " by %.2f%%,", 100.0 * llabs(rise) / check->before);
	fprintf(out, " from %s to %s", words_of_amount(check->cost, check->before).text,
		words_of_amount(check->cost, check->now).text);
	if (check->limit != NO_LIMIT) {
		fputs(" (limit: ", out);
		put_limit(check, out);
		fputc(')', out);
	}
	fputc('\n', out);
}

/* Lost parallelism belongs to no function. */
static void put_parallelism(const struct verdict *verdict, FILE *out)
{
	if (verdict->lost_parallelism)
		fprintf(out, "\nLess runs in parallel: %.2f CPUs were busy, and now %.2f.\n",
			verdict->busy_before, verdict->busy_now);
}

void summary_put_text(const struct verdict *verdict, FILE *out)
{
	size_t shown = nr_shown(verdict);

	for (size_t i = 0; i < verdict->nr_checks; i++)
		put_check(&verdict->checks[i], out);
	if (verdict->is_outdated)
		fputs("perf-counter: " OUTDATED "\n", out);
	if (verdict->passed)
		return;
	put_parallelism(verdict, out);
	if (shown)
		fprintf(out, "\n%14s  function%s: why\n", cost_kinds[leading_cost(verdict)].words,
			scope(verdict));
	for (size_t i = 0; i < shown; i++) {
		const struct change *change = &verdict->changes[i];

		fprintf(out, "%14s  ", rise_of(verdict, change).text);
		put_text(out, change->function);
		fputs(" in ", out);
		put_text(out, change->file);
		fputs(": ", out);
		put_reasons(change, out);
		fputc('\n', out);
	}
	if (verdict->nr_changes > shown)
		fprintf(out, "%14s  and %zu more, which --json lists\n", "",
			verdict->nr_changes - shown);
	fputs("\n" ESTIMATES "\n", out);
}

static json_t *check_to_json(const struct check *check)
{
	json_t *limit = check->limit == NO_LIMIT ? json_null() :
						   json_real(percent_of(check->limit));

	return json_pack("{ss? ss sI sI so sb}", "region", check->region,
			 "count", cost_kinds[check->cost].key, "before", (json_int_t)check->before,
			 "now", (json_int_t)check->now, "max_increase", limit,
			 "passed", check->passed);
}

static json_t *change_to_json(const struct change *change)
{
	json_t *why = json_array(), *words = json_array(), *rise = costs_to_json(&change->rise);

	for (size_t i = 0; i < change->nr_reasons; i++) {
		const struct reason *reason = &change->reasons[i];

		json_array_append_new(why, json_string(reason->key));
		json_array_append_new(words, json_string(words_of_reason(reason).text));
	}
	for (int i = 0; i < NR_COSTS; i++)
		if (i != COST_ELAPSED_TIME && i != COST_PEAK_MEMORY)
			json_object_set_new(rise, cost_kinds[i].key,
					    json_integer(change->rise.of[i]));
	return json_pack("{s:s, s:s, s:o, s:o, s:o}", "function", change->function,
			 "file", change->file, "why", why, "reasons", words, "change", rise);
}

void summary_put_json(const struct verdict *verdict, FILE *out)
{
	json_t *checks = json_array(), *functions = json_array(), *json;

	for (size_t i = 0; i < verdict->nr_checks; i++)
		json_array_append_new(checks, check_to_json(&verdict->checks[i]));
	for (size_t i = 0; i < verdict->nr_changes; i++)
		json_array_append_new(functions, change_to_json(&verdict->changes[i]));
	json = json_pack("{s:i, s:s, s:b, s:f, s:b, s:b, s:o, s:o}", "gate", GATE_FORMAT,
			 "benchmark", verdict->name, "passed", verdict->passed,
			 "max_increase", percent_of(limits_common(&verdict->limits)),
			 "simulated", true, "outdated", verdict->is_outdated,
			 "checks", checks, "functions", functions);
	json_dumpf(json, out, JSON_INDENT(2) | JSON_REAL_PRECISION(15));
	fputc('\n', out);
	json_decref(json);
}

/*
 * In a code span nothing is markup, a link or a mention. Its fence must be longer
 * than any run of backquotes in it, and a table ends its cell at a bare '|'.
 */
static void put_code(FILE *out, const char *text)
{
	char *safe, *fence;
	size_t size, longest = 0;
	FILE *stream = allocated(open_memstream(&safe, &size));

	put_text(stream, text);
	fclose(stream);
	for (size_t at = 0, run = 0; at < size; at++) {
		run = safe[at] == '`' ? run + 1 : 0;
		longest = MAX(longest, run);
	}
	fence = memset(xcalloc(longest + 2, 1), '`', longest + 1);

	fprintf(out, "%s%s", fence, longest ? " " : "");
	for (const char *at = safe; *at; at++) {
		/* Some readers pair backslashes before they look for the cell's end. */
		if (*at == '\\' && at[1] == '|')
			fputs("\\x5c", out);
		else
			fprintf(out, "%s%c", *at == '|' ? "\\" : "", *at);
	}
	fprintf(out, "%s%s", longest || !size ? " " : "", fence);
	free(fence);
	free(safe);
}

static void put_check_row(const struct check *check, FILE *out)
{
	fprintf(out, "| %s", cost_kinds[check->cost].words);
	if (check->region) {
		fputs(" in ", out);
		put_code(out, check->region);
	}
	fprintf(out, " | %s | %s | ", words_of_amount(check->cost, check->before).text,
		words_of_amount(check->cost, check->now).text);
	if (check->before)
		fprintf(out, "%+.2f%%", 100.0 * (check->now - check->before) / check->before);
	fputs(" | ", out);
	if (check->limit != NO_LIMIT)
		put_limit(check, out);
	fprintf(out, " | %s |\n", check->passed ? outcome(check) : "**FAILED**");
}

static void put_change_row(const struct verdict *verdict, const struct change *change, FILE *out)
{
	fputs("| ", out);
	put_code(out, change->function);
	fputs(" | ", out);
	put_code(out, change->file);
	fprintf(out, " | %s | ", rise_of(verdict, change).text);
	put_reasons(change, out);
	fputs(" |\n", out);
}

void summary_put_markdown(const struct verdict *verdict, FILE *out)
{
	size_t shown = nr_shown(verdict);

	fputs("### Benchmark ", out);
	put_code(out, verdict->name);
	fprintf(out, " %s\n\n", verdict->passed ? "passed" : "FAILED");
	fputs("| Measure | Baseline | Now | Change | Limit | |\n|---|--:|--:|--:|---|---|\n", out);
	for (size_t i = 0; i < verdict->nr_checks; i++)
		put_check_row(&verdict->checks[i], out);
	if (verdict->is_outdated)
		fputs("\nNote: " OUTDATED ".\n", out);
	put_parallelism(verdict, out);

	if (shown)
		fprintf(out, "\n| Function%s | File | Change in %s | Why |\n|---|---|--:|---|\n",
			scope(verdict), cost_kinds[leading_cost(verdict)].words);
	for (size_t i = 0; i < shown; i++)
		put_change_row(verdict, &verdict->changes[i], out);
	if (verdict->nr_changes > shown)
		fprintf(out, "\n%zu more functions changed.\n", verdict->nr_changes - shown);
	fputs("\n" ESTIMATES "\n\n", out);
}
