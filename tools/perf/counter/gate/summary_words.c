// SPDX-License-Identifier: GPL-2.0
/* The phrases that the text and the Markdown have in common. */
#include "gate/summary.h"

struct words summary_rise(const struct summary_row *row, const struct function_change *change)
{
	enum cost cost = summary_leading_cost(row);

	return words_of_rise(cost_kinds[cost].unit,
			     (double)change->rise.of[cost] / row->comparison->calls);
}

const char *summary_outcome(const struct check *check)
{
	if (!check->passed)
		return "FAILED";
	return check->limit == NO_LIMIT ? "not checked" : "ok";
}

/* Beside its regions, the whole command counts only if it has changed. */
static bool is_counted(const struct summary_row *row)
{
	return row->standing != STANDING_UNCHANGED || !row->verdict->by_region ||
	       row->comparison->region;
}

void summary_put_counts(const struct summary *summary, FILE *out)
{
	static const char *const words[NR_STANDINGS] = {
		[STANDING_SLOWER] = "slower", [STANDING_UNJUDGED] = "not judged",
		[STANDING_CHANGED] = "changed and passed", [STANDING_NEW] = "new",
		[STANDING_REMOVED] = "removed", [STANDING_UNCHANGED] = "as before",
	};
	size_t counts[NR_STANDINGS] = {};
	const char *separator = "";

	for (size_t i = 0; i < summary->nr_rows; i++)
		counts[summary->rows[i].standing] += is_counted(&summary->rows[i]);
	for (int i = 0; i < NR_STANDINGS; i++) {
		if (!counts[i])
			continue;
		fprintf(out, "%s%s %s", separator, words_of_amount(UNIT_COUNT, counts[i]).text,
			words[i]);
		separator = ", ";
	}
}

void summary_put_limit(const struct summary_row *row, const struct check *check, FILE *out)
{
	double percent = (double)check->limit / PERCENT;

	fprintf(out, "+%g%%", percent);
	if (check->slack * 100 > percent * check->before)
		fprintf(out, " or %s",
			words_of_rise(check->unit, check->slack / row->comparison->calls).text);
	if (check->excused)
		fprintf(out, ", after %s of CPU time",
			words_of_rise(check->unit, check->excused).text);
}

void summary_put_reasons(const struct summary_row *row, const struct function_change *change,
			 FILE *out)
{
	for (size_t i = 0; i < change->nr_reasons; i++)
		fprintf(out, "%s%s", i ? ", " : "",
			words_of_reason(&change->reasons[i], row->comparison->calls).text);
}

static const char *region_of(const struct summary_row *row)
{
	return row->comparison ? row->comparison->region : NULL;
}

static void put_name(const struct summary *summary, const struct summary_row *row,
		     void (*put)(FILE *out, const char *text), FILE *out)
{
	put(out, region_of(row) ?: row->verdict->name);
	if (region_of(row) && summary->is_list) {
		fputs(" of ", out);
		put(out, row->verdict->name);
	}
}

void summary_put_place(const struct summary *summary, const struct summary_row *row,
		       void (*put)(FILE *out, const char *text), FILE *out)
{
	if (!region_of(row) && !summary->is_list)
		return;
	fputs(" in ", out);
	put_name(summary, row, put, out);
	if (row->comparison->calls > 1 || row->comparison->sides.scale != 1)
		fputs(row->verdict->has_harness ? " per iteration" : " per call", out);
}

void summary_put_scope(const struct summary *summary, const struct summary_row *row,
		       void (*put)(FILE *out, const char *text), FILE *out)
{
	summary_put_place(summary, row, put, out);
	if (!region_of(row) && row->verdict->by_region)
		fputs(" (in the whole command)", out);
}

static void put_news(const struct remark *remark, void (*put)(FILE *out, const char *text),
		     FILE *out)
{
	const struct verdict *verdict = remark->row->verdict;
	const struct comparison *comparison = remark->row->comparison;

	switch (remark->kind) {
	case REMARK_UNJUDGED:
		fputs(" cannot be judged", out);
		break;
	case REMARK_OUTDATED:
		fputs(" is of another timing model, so only instructions were compared;", out);
		fputs(" save it again", out);
		return;
	case REMARK_PARALLELISM:
		fprintf(out, ": less runs in parallel: %.2f CPUs were busy, and now %.2f",
			verdict->busy_before, verdict->busy_now);
		return;
	case REMARK_CALLS:
		fprintf(out, ": its calls went from %s to %s",
			words_of_amount(UNIT_COUNT, comparison->sides.old.calls).text,
			words_of_amount(UNIT_COUNT, comparison->sides.new.calls).text);
		return;
	case REMARK_NEW:
		fputs(" is new, and was not checked", out);
		break;
	default:
		fputs(" was removed: only the baseline has it", out);
	}
	if (!comparison && verdict->why) {
		fputs(": ", out);
		put(out, verdict->why);
	}
}

void summary_put_remark(const struct summary *summary, const struct remark *remark,
			void (*put)(FILE *out, const char *text), FILE *out)
{
	if (remark->kind == REMARK_LIBRARY) {
		put(out, remark->library);
		fputs(" differs from the baseline's, which may explain a change", out);
		return;
	}
	if (remark->kind == REMARK_OUTDATED) {
		fputs("the baseline of ", out);
		put(out, remark->row->verdict->name);
	} else {
		fputs(region_of(remark->row) ? "the region " : "the benchmark ", out);
		put_name(summary, remark->row, put, out);
	}
	put_news(remark, put, out);
}
