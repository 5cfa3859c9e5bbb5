// SPDX-License-Identifier: GPL-2.0
#include <math.h>

#include "gate/summary.h"
#include "util/quote.h"

#define PREFIX	"perf-counter: "

static void put_plain(FILE *out, const char *text)
{
	put_text(out, text);
}

static void put_check(const struct summary *summary, const struct summary_row *row,
		      const struct check *check, FILE *out)
{
	struct words before = words_of_amount(check->unit, check->before / row->comparison->calls);
	struct words now = words_of_amount(check->unit, check->now / row->comparison->calls);

	fprintf(out, PREFIX "%s: %s", summary_outcome(check), check->words);
	summary_put_place(summary, row, put_plain, out);
	if (check->now == check->before) {
		fprintf(out, " unchanged, at %s\n", now.text);
		return;
	}
	fputs(check->now > check->before ? " rose" : " fell", out);
	if (check->before)
		fprintf(out, " by %.2f%%,", fabs(check_percent(check)));
	fprintf(out, " from %s to %s", before.text, now.text);
	if (check->limit != NO_LIMIT) {
		fputs(" (limit: ", out);
		summary_put_limit(row, check, out);
		fputc(')', out);
	}
	fputc('\n', out);
}

static void put_function(const struct summary_row *row, const struct function_change *change,
			 FILE *out)
{
	fprintf(out, "%14s  ", summary_rise(row, change).text);
	put_text(out, change->function);
	fputs(" in ", out);
	put_text(out, change->file);
	if (change->caller) {
		fputs(", called from ", out);
		put_text(out, change->caller->name);
	}
	fputs(": ", out);
	summary_put_reasons(row, change, out);
	fputc('\n', out);
}

static void put_functions(const struct summary *summary, const struct summary_row *row, FILE *out)
{
	const struct function_changes *changes = &row->comparison->changes;
	size_t shown = summary_nr_functions(summary, row);

	if (!shown)
		return;
	fprintf(out, "\n%14s  function", cost_kinds[summary_leading_cost(row)].words);
	summary_put_scope(summary, row, put_plain, out);
	fputs(": why\n", out);
	for (size_t i = 0; i < shown; i++)
		put_function(row, &changes->at[i], out);
	if (changes->nr > shown)
		fprintf(out, "%14s  and %zu more, which --json lists\n", "", changes->nr - shown);
}

void summary_put_text(const struct summary *summary, FILE *out)
{
	const struct summary_row *row, *end = summary->rows + summary->nr_rows;

	for (row = summary->rows; row < end; row++)
		for (size_t i = 0; row->comparison && i < row->comparison->nr_checks; i++)
			if (summary_shows(summary, row, &row->comparison->checks[i]))
				put_check(summary, row, &row->comparison->checks[i], out);
	for (size_t i = 0; i < summary->nr_remarks; i++) {
		fputs(PREFIX, out);
		summary_put_remark(summary, &summary->remarks[i], put_plain, out);
		fputc('\n', out);
	}
	if (summary->nr_rows > 1) {
		fputs(PREFIX, out);
		summary_put_counts(summary, out);
		fputc('\n', out);
	}

	for (row = summary->rows; row < end && row->standing <= STANDING_CHANGED; row++)
		if (row->comparison)
			put_functions(summary, row, out);
	if (row > summary->rows && summary_standing(summary) != STANDING_UNJUDGED)
		fputs("\n" ESTIMATES "\n", out);
}
