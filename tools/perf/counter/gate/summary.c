// SPDX-License-Identifier: GPL-2.0
#include <stdlib.h>
#include <string.h>
#include <sys/param.h>

#include "count/compare.h"
#include "gate/file.h"
#include "gate/summary.h"
#include "util/quote.h"
#include "util/util.h"

/* For people. JSON has them all. */
#define MAX_FUNCTIONS	20

struct digits {
	char text[32];
};

/* As "+200,000" in any locale, where @plus is what a positive number starts with. */
static struct digits grouped(int64_t number, const char *plus)
{
	struct digits grouped;
	char plain[24], *to = stpcpy(grouped.text, number < 0 ? "-" : number ? plus : "");
	int left = sprintf(plain, "%lld", llabs(number));

	for (const char *from = plain; *from; from++) {
		*to++ = *from;
		if (--left && left % 3 == 0)
			*to++ = ',';
	}
	*to = '\0';
	return grouped;
}

static void put_causes(const struct change *change, FILE *out)
{
	for (const enum cost *cause = change->causes; *cause != NR_COSTS; cause++)
		fprintf(out, "%s%s %s", cause == change->causes ? "" : ", ",
			grouped(change->rise.of[*cause], "+").text, cost_names[*cause].words);
}

static double limit_of(const struct verdict *verdict)
{
	return (double)verdict->limit / PERCENT;
}

static const char *scope(const struct verdict *verdict)
{
	return verdict->checks->region ? " (in the whole command)" : "";
}

void summary_put_text(const struct verdict *verdict, FILE *out)
{
	if (!verdict->nr_changes)
		return;
	fprintf(out, "\n%16s  function%s: why\n", "cycles", scope(verdict));
	for (size_t i = 0; i < MIN(verdict->nr_changes, MAX_FUNCTIONS); i++) {
		const struct change *change = &verdict->changes[i];

		fprintf(out, "%16s  ", grouped(change->rise.of[COST_CYCLES], "+").text);
		put_text(out, change->function);
		fputs(" in ", out);
		put_text(out, change->file);
		fputs(": ", out);
		put_causes(change, out);
		fputc('\n', out);
	}
	if (verdict->nr_changes > MAX_FUNCTIONS)
		fprintf(out, "%16s  and %zu more, which --json lists\n", "",
			verdict->nr_changes - MAX_FUNCTIONS);
	fputs("\nCycles, misses and mispredictions are simulated.\n", out);
}

static json_t *check_to_json(const struct check *check)
{
	return json_pack("{ss? ss sI sI sb}", "region", check->region,
			 "count", cost_names[check->cost].key, "before", (json_int_t)check->before,
			 "now", (json_int_t)check->now, "passed", check->passed);
}

static json_t *change_to_json(const struct change *change)
{
	json_t *why = json_array(), *rise = json_object();

	for (const enum cost *cause = change->causes; *cause != NR_COSTS; cause++)
		json_array_append_new(why, json_string(cost_names[*cause].key));
	for (int i = 0; i < NR_COSTS; i++)
		json_object_set_new(rise, cost_names[i].key, json_integer(change->rise.of[i]));
	return json_pack("{ss ss so so}", "function", change->function, "file", change->file,
			 "why", why, "change", rise);
}

void summary_put_json(const struct verdict *verdict, FILE *out)
{
	json_t *checks = json_array(), *functions = json_array(), *json;

	for (size_t i = 0; i < verdict->nr_checks; i++)
		json_array_append_new(checks, check_to_json(&verdict->checks[i]));
	for (size_t i = 0; i < verdict->nr_changes; i++)
		json_array_append_new(functions, change_to_json(&verdict->changes[i]));
	json = json_pack("{si ss sb sf sb so so}", "gate", GATE_FORMAT, "benchmark", verdict->name,
			 "passed", verdict->passed, "max_increase", limit_of(verdict),
			 "simulated", true, "checks", checks, "functions", functions);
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
	fprintf(out, "| %s", cost_names[check->cost].words);
	if (check->region) {
		fputs(" in ", out);
		put_code(out, check->region);
	}
	fprintf(out, " | %s | %s | ", grouped(check->before, "").text,
		grouped(check->now, "").text);
	if (check->before)
		fprintf(out, "%+.4f%%", 100.0 * (check->now - check->before) / check->before);
	fprintf(out, " | %s |\n", check->passed ? "ok" : "**FAILED**");
}

static void put_change_row(const struct change *change, FILE *out)
{
	fputs("| ", out);
	put_code(out, change->function);
	fputs(" | ", out);
	put_code(out, change->file);
	fprintf(out, " | %s | ", grouped(change->rise.of[COST_CYCLES], "+").text);
	put_causes(change, out);
	fputs(" |\n", out);
}

void summary_put_markdown(const struct verdict *verdict, FILE *out)
{
	fputs("### Benchmark ", out);
	put_code(out, verdict->name);
	fprintf(out, " %s\n\n| Count | Baseline | Now | Change | Limit: +%g%% |\n",
		verdict->passed ? "passed" : "FAILED", limit_of(verdict));
	fputs("|---|--:|--:|--:|---|\n", out);
	for (size_t i = 0; i < verdict->nr_checks; i++)
		put_check_row(&verdict->checks[i], out);

	if (verdict->nr_changes)
		fprintf(out, "\n| Function%s | File | Cycles | Why |\n|---|---|--:|---|\n",
			scope(verdict));
	for (size_t i = 0; i < MIN(verdict->nr_changes, MAX_FUNCTIONS); i++)
		put_change_row(&verdict->changes[i], out);
	if (verdict->nr_changes > MAX_FUNCTIONS)
		fprintf(out, "\n%zu more functions changed.\n",
			verdict->nr_changes - MAX_FUNCTIONS);
	fputs("\nCycles, misses and mispredictions are simulated.\n\n", out);
}
