/* SPDX-License-Identifier: GPL-2.0 */
/* Verdicts, for a terminal, a program, a pull request and a browser. */
#ifndef GATE_SUMMARY_H
#define GATE_SUMMARY_H

#include <stdio.h>

#include "gate/verdict.h"
#include "gate/words.h"

#define ESTIMATES	"Times, misses and mispredictions are a model's estimates."

/* A region, a whole command, or a benchmark that was not compared */
struct summary_row {
	const struct verdict *verdict;
	const struct comparison *comparison;	/* NULL for the last kind */
	enum standing standing;
	const struct check *headline;		/* the one that says most, or NULL */
};

/* Something to say that is no figure */
struct remark {
	enum remark_kind {
		REMARK_UNJUDGED, REMARK_LIBRARY, REMARK_OUTDATED, REMARK_PARALLELISM, REMARK_CALLS,
		REMARK_NEW, REMARK_REMOVED, NR_REMARK_KINDS
	} kind;
	const struct summary_row *row;
	const char *library;
};

/* Set the first three. */
struct summary {
	struct verdict *verdicts;
	size_t nr_verdicts;
	bool is_list;		/* so each is told by its name */

	struct summary_row *rows;	/* by standing, and then the greatest change first */
	size_t nr_rows;
	struct remark *remarks;		/* by kind */
	size_t nr_remarks;
};

void summary_arrange(struct summary *summary);

/* Return the worst of them all. It is unjudged, too, if there was nothing to compare. */
enum standing summary_standing(const struct summary *summary);

void summary_put_text(const struct summary *summary, FILE *out);
void summary_put_json(const struct summary *summary, FILE *out);
void summary_put_markdown(const struct summary *summary, FILE *out);
void summary_put_flame_graph(const struct summary *summary, FILE *out);

/* The rest is what text and Markdown share. @put writes a text of the user's. */
bool summary_shows(const struct summary *summary, const struct summary_row *row,
		   const struct check *check);
size_t summary_nr_functions(const struct summary *summary, const struct summary_row *row);
enum cost summary_leading_cost(const struct summary_row *row);
struct words summary_rise(const struct summary_row *row, const struct function_change *change);
const char *summary_outcome(const struct check *check);

void summary_put_counts(const struct summary *summary, FILE *out);
void summary_put_limit(const struct summary_row *row, const struct check *check, FILE *out);
void summary_put_reasons(const struct summary_row *row, const struct function_change *change,
			 FILE *out);

/* As " in REGION of BENCHMARK per call". The second also says if it is the whole command. */
void summary_put_place(const struct summary *summary, const struct summary_row *row,
		       void (*put)(FILE *out, const char *text), FILE *out);
void summary_put_scope(const struct summary *summary, const struct summary_row *row,
		       void (*put)(FILE *out, const char *text), FILE *out);
void summary_put_remark(const struct summary *summary, const struct remark *remark,
			void (*put)(FILE *out, const char *text), FILE *out);

#endif /* GATE_SUMMARY_H */
