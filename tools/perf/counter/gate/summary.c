// SPDX-License-Identifier: GPL-2.0
/* What people are told of the verdicts, and in which order. */
#include <math.h>
#include <stdlib.h>
#include <string.h>
#include <sys/param.h>

#include "gate/summary.h"
#include "util/util.h"

/* Up to so many rows show all of their checks. Beyond that, only changes are shown. */
#define FEW_ROWS	12

/* People are shown so many functions, down to this share of the first. JSON has them all. */
#define MAX_FUNCTIONS	20
#define BRIEF_FUNCTIONS	3
#define LEAST_SHARE	200

/* A failure says most, then a change, and then a measure that has a limit. */
static int rank_of(const struct check *check)
{
	return 4 * !check->passed + 2 * check->has_changed + (check->limit != NO_LIMIT);
}

static const struct check *find_headline(const struct comparison *comparison)
{
	const struct check *best = NULL;

	for (size_t i = 0; comparison && i < comparison->nr_checks; i++)
		if (!best || rank_of(&comparison->checks[i]) > rank_of(best))
			best = &comparison->checks[i];
	return best;
}

static void add_row(struct summary *summary, const struct verdict *verdict,
		    const struct comparison *comparison)
{
	summary->rows = grow_array(summary->rows, summary->nr_rows, sizeof(*summary->rows));
	summary->rows[summary->nr_rows++] = (struct summary_row){
		verdict, comparison, comparison ? comparison->standing : verdict->standing,
		find_headline(comparison),
	};
}

static double size_of(const struct summary_row *row)
{
	return row->headline && row->standing != STANDING_UNCHANGED ?
	       fabs(check_percent(row->headline)) : 0;
}

static int compare_rows(const void *first, const void *second)
{
	const struct summary_row *a = first, *b = second;

	return compare_u64(a->standing, b->standing) ?:
	       (size_of(a) < size_of(b)) - (size_of(a) > size_of(b)) ?:
	       compare_u64((uintptr_t)a->verdict, (uintptr_t)b->verdict) ?:
	       compare_u64((uintptr_t)a->comparison, (uintptr_t)b->comparison);
}

static void add_remark(struct summary *summary, enum remark_kind kind,
		       const struct summary_row *row, const char *library)
{
	struct remark remark = { kind, row, library };

	summary->remarks = grow_array(summary->remarks, summary->nr_remarks, sizeof(remark));
	summary->remarks[summary->nr_remarks++] = remark;
}

static bool deserves(const struct summary_row *row, enum remark_kind kind)
{
	const struct comparison *comparison = row->comparison;

	switch (kind) {
	case REMARK_UNJUDGED:
		return row->standing == STANDING_UNJUDGED;
	case REMARK_OUTDATED:
		return row->verdict->is_outdated && comparison == row->verdict->comparisons;
	case REMARK_PARALLELISM:
		return comparison && !comparison->region && row->verdict->lost_parallelism &&
		       row->verdict->standing == STANDING_SLOWER;
	case REMARK_CALLS:
		return comparison && comparison->sides.scale != 1 && !row->verdict->has_harness;
	case REMARK_NEW:
		return row->standing == STANDING_NEW;
	case REMARK_REMOVED:
		return row->standing == STANDING_REMOVED;
	default:
		return false;
	}
}

/* Each is named once, however many benchmarks use it. */
static void add_libraries(struct summary *summary)
{
	struct strings names = {};
	struct hash told = {};

	for (size_t i = 0; i < summary->nr_verdicts; i++) {
		const struct buffer *libraries = &summary->verdicts[i].libraries;

		for (size_t j = 0; j < buffer_count(libraries, char *); j++) {
			char *name = ((char **)libraries->data)[j];
			uintptr_t key = (uintptr_t)strings_intern(&names, name);

			if (hash_find(&told, key, 0))
				continue;
			hash_insert(&told, key, 0, name);
			add_remark(summary, REMARK_LIBRARY, NULL, name);
		}
	}
	hash_free(&told, NULL);
	strings_free(&names);
}

void summary_arrange(struct summary *summary)
{
	for (size_t i = 0; i < summary->nr_verdicts; i++) {
		const struct verdict *verdict = &summary->verdicts[i];

		if (verdict->why || !verdict->nr_comparisons)
			add_row(summary, verdict, NULL);
		for (size_t j = 0; j < verdict->nr_comparisons; j++)
			add_row(summary, verdict, &verdict->comparisons[j]);
	}
	if (summary->nr_rows)
		qsort(summary->rows, summary->nr_rows, sizeof(*summary->rows), compare_rows);

	for (enum remark_kind kind = 0; kind < NR_REMARK_KINDS; kind++) {
		if (kind == REMARK_LIBRARY)
			add_libraries(summary);
		for (size_t i = 0; i < summary->nr_rows; i++)
			if (deserves(&summary->rows[i], kind))
				add_remark(summary, kind, &summary->rows[i], NULL);
	}
}

enum standing summary_standing(const struct summary *summary)
{
	for (size_t i = 0; i < summary->nr_rows; i++)
		if (summary->rows[i].headline)
			return summary->rows->standing;
	return STANDING_UNJUDGED;
}

bool summary_shows(const struct summary *summary, const struct summary_row *row,
		   const struct check *check)
{
	if (summary->nr_rows <= FEW_ROWS)
		return summary->nr_rows == 1 || row->standing != STANDING_UNCHANGED ||
		       check == row->headline;
	return check == row->headline && (check->has_changed || !check->passed);
}

size_t summary_nr_functions(const struct summary *summary, const struct summary_row *row)
{
	const struct function_changes *changes = &row->comparison->changes;
	size_t most = summary->nr_rows <= FEW_ROWS || row == summary->rows ? MAX_FUNCTIONS :
									     BRIEF_FUNCTIONS;
	size_t nr = 0;

	while (nr < MIN(changes->nr, most) &&
	       changes->at[nr].size >= changes->at[0].size / LEAST_SHARE)
		nr++;
	return nr;
}

enum cost summary_leading_cost(const struct summary_row *row)
{
	return row->verdict->is_outdated ? COST_INSTRUCTIONS : COST_CPU_TIME;
}
