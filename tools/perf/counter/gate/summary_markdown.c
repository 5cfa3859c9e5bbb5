// SPDX-License-Identifier: GPL-2.0
#include <stdlib.h>
#include <string.h>
#include <sys/param.h>

#include "gate/summary.h"
#include "util/quote.h"
#include "util/util.h"

/*
 * GitHub takes a comment of 65,536 characters. Each part stops once the text has so many
 * bytes, which leaves room for a last row and for the lines that count the rest.
 */
#define CHECKS_END	32000
#define FUNCTIONS_END	46000
#define REMARKS_END	56000

/* In bytes, for the names that C++ templates have and for the reasons that quote commands */
#define LONGEST_NAME	300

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
	if (size > LONGEST_NAME) {
		size = LONGEST_NAME - strlen("...");
		while ((safe[size] & 0xc0) == 0x80)
			size--;
		size = stpcpy(safe + size, "...") - safe;
	}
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

static void put_heading(const struct summary *summary, FILE *out)
{
	enum standing standing = summary_standing(summary);

	fputs(summary->is_list ? "### Benchmarks" : "### Benchmark ", out);
	if (!summary->is_list)
		put_code(out, summary->verdicts->name);
	fprintf(out, " %s\n", standing == STANDING_SLOWER ? "FAILED" :
			      standing == STANDING_UNJUDGED ? "could not be judged" : "passed");
	if (summary->nr_rows > 1) {
		fputc('\n', out);
		summary_put_counts(summary, out);
		fputs(".\n", out);
	}
}

static void put_check(const struct summary *summary, const struct summary_row *row,
		      const struct check *check, FILE *out)
{
	int64_t calls = row->comparison->calls;

	fprintf(out, "| %s", check->words);
	summary_put_place(summary, row, put_code, out);
	fprintf(out, " | %s | %s | ", words_of_amount(check->unit, check->before / calls).text,
		words_of_amount(check->unit, check->now / calls).text);
	if (check->before)
		fprintf(out, "%+.2f%%", check_percent(check));
	fputs(" | ", out);
	if (check->limit != NO_LIMIT)
		summary_put_limit(row, check, out);
	fprintf(out, " | %s |\n", check->passed ? summary_outcome(check) : "**FAILED**");
}

static void put_checks(const struct summary *summary, FILE *out)
{
	const char *head = "\n| Measure | Baseline | Now | Change | Limit | |\n"
			   "|---|--:|--:|--:|---|---|\n";
	size_t left_out = 0;

	for (size_t i = 0; i < summary->nr_rows; i++) {
		const struct summary_row *row = &summary->rows[i];
		bool is_full = ftell(out) > CHECKS_END;

		for (size_t j = 0; row->comparison && j < row->comparison->nr_checks; j++) {
			if (!summary_shows(summary, row, &row->comparison->checks[j]))
				continue;
			left_out += is_full;
			if (is_full)
				continue;
			fputs(head, out);
			head = "";
			put_check(summary, row, &row->comparison->checks[j], out);
		}
	}
	if (left_out)
		fprintf(out, "\n%zu more changes are in the log and the JSON.\n", left_out);
}

static void put_function(const struct summary_row *row, const struct function_change *change,
			 FILE *out)
{
	fputs("| ", out);
	put_code(out, change->function);
	if (change->caller) {
		fputs(", called from ", out);
		put_code(out, change->caller->name);
	}
	fputs(" | ", out);
	put_code(out, change->file);
	fprintf(out, " | %s | ", summary_rise(row, change).text);
	summary_put_reasons(row, change, out);
	fputs(" |\n", out);
}

static void put_functions(const struct summary *summary, const struct summary_row *row, FILE *out)
{
	const struct function_changes *changes = &row->comparison->changes;
	size_t nr = summary_nr_functions(summary, row), shown = 0;

	if (!nr || ftell(out) > FUNCTIONS_END)
		return;
	fputs("\n| Function", out);
	summary_put_scope(summary, row, put_code, out);
	fprintf(out, " | File | Change in %s | Why |\n|---|---|--:|---|\n",
		cost_kinds[summary_leading_cost(row)].words);
	do
		put_function(row, &changes->at[shown++], out);
	while (shown < nr && ftell(out) <= FUNCTIONS_END);
	if (changes->nr > shown)
		fprintf(out, "\n%zu more functions changed.\n", changes->nr - shown);
}

static void put_remarks(const struct summary *summary, FILE *out)
{
	size_t told = 0;

	for (; told < summary->nr_remarks && ftell(out) <= REMARKS_END; told++) {
		fputs(told ? "- " : "\n- ", out);
		summary_put_remark(summary, &summary->remarks[told], put_code, out);
		fputc('\n', out);
	}
	if (told < summary->nr_remarks)
		fprintf(out, "- and %zu more, which are in the log and the JSON\n",
			summary->nr_remarks - told);
}

void summary_put_markdown(const struct summary *summary, FILE *to)
{
	char *text;
	size_t size;
	FILE *out = allocated(open_memstream(&text, &size));

	put_heading(summary, out);
	put_checks(summary, out);
	for (size_t i = 0; i < summary->nr_rows; i++)
		if (summary->rows[i].comparison && summary->rows[i].standing <= STANDING_CHANGED)
			put_functions(summary, &summary->rows[i], out);
	put_remarks(summary, out);
	fputs("\n" ESTIMATES "\n\n", out);
	xfclose(out, "the Markdown");
	fputs(text, to);
	free(text);
}
