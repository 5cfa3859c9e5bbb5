/* SPDX-License-Identifier: GPL-2.0 */
/* A profile summed by command, thread, function, state and the like, hottest first. */
#ifndef PROFILE_TABLE_H
#define PROFILE_TABLE_H

#include <stdio.h>

#include "report/profile.h"

/* Callers with a smaller share of the event, in percent, are left out. */
#define MIN_CALLER_SHARE	0.5

enum column {
	COLUMN_COMMAND,
	COLUMN_THREAD,
	COLUMN_OBJECT,
	COLUMN_SYMBOL,
	COLUMN_SRCLINE,
	COLUMN_CGROUP,
	/* These need a wall clock. */
	COLUMN_STATE,
	COLUMN_WAKER,
	COLUMN_CALL,
	NR_COLUMNS,
};

struct view {
	enum column columns[NR_COLUMNS];
	size_t nr_columns;
	bool callers;
	bool children;		/* also sum what a row's functions call, and sort by that */
	bool full_names;	/* no template arguments or directories are left out */
	bool with_time;		/* some event is a wall clock */
	double min_share;	/* in percent */
	size_t max_rows;	/* 0 for all */
};

struct row {
	const char *cells[NR_COLUMNS];	/* in the order of the view; NULL after the last */
	const struct frame *frame;	/* if it is of one function */
	uint64_t samples;
	uint64_t weight;
	uint64_t total;			/* with view->children, else @weight */
	unsigned int on_stack;		/* while summing: how often above the current node */
	struct buffer stacks;		/* with view->callers: the nodes that were sampled */
};

struct table {
	const struct view *view;
	const struct event_profile *event;
	struct row **rows;
	size_t nr_rows;
	struct hash by_key;
	struct buffer all_rows;
};

extern const char *const column_names[NR_COLUMNS];

void view_set_columns(struct view *view, const char *list);
bool view_has(const struct view *view, enum column column);
void view_prepare(struct view *view, struct profile *profile, const char *first);

void table_build(struct table *table, const struct event_profile *event, const struct view *view);
void table_callers(const struct table *table, const struct row *row, struct tree *callers);
void table_free(struct table *table);

void table_print_text(FILE *out, const struct table *table);
struct json_t *table_to_json(const struct table *table);
void table_print_csv_header(FILE *out, const struct view *view, const char *separator);
void table_print_csv(FILE *out, const struct table *table, const char *separator);

#endif /* PROFILE_TABLE_H */
