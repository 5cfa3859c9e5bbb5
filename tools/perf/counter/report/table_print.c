// SPDX-License-Identifier: GPL-2.0
/* A table as text for people, and as JSON and CSV for programs. */
#include <inttypes.h>
#include <stdlib.h>
#include <string.h>
#include <sys/param.h>

#include "report/show.h"
#include "report/table.h"
#include "util/quote.h"

static double share(const struct table *table, uint64_t weight)
{
	return percent_of(weight, whole_of(table->event));
}

/* @frame is the function that the symbol's cell names, if it is no heading. */
static void print_cells(FILE *out, const struct view *view, const char *const *cells,
			const struct frame *frame, const int *widths)
{
	size_t nr = view->nr_columns;
	int padding = 0;

	/* A row that has no call is not to end in spaces. */
	if (view->columns[nr - 1] == COLUMN_CALL && !*cells[nr - 1])
		nr--;
	for (size_t i = 0; i < nr; i++) {
		fprintf(out, "  %*s", MAX(padding, 0), "");
		if (frame && view->columns[i] == COLUMN_SYMBOL)
			padding = widths[i] - show_function(out, cells[i], frame->function.inlined,
							    view->full_names);
		else if (view->columns[i] == COLUMN_CALL)
			padding = widths[i] - show_function(out, cells[i], false, view->full_names);
		else
			padding = widths[i] - put_text(out, cells[i]);
	}
	fputc('\n', out);
}

/* A caller that accounts for all of its callee goes straight below it, with no figure. */
static void print_callers(FILE *out, const struct table *table, const struct node *callee,
			  int indent)
{
	for (const struct node *node = callee->child; node; node = node->sibling) {
		bool branches = !callee->parent || node->total != callee->total;
		const struct frame *frame = node->key;
		int inner = branches ? indent + 2 : indent;

		if (branches)
			fprintf(out, "%*s%6.2f%% <- ", inner, "", share(table, node->total));
		else
			fprintf(out, "%*s        <- ", inner, "");
		show_function(out, frame->label, frame->function.inlined, table->view->full_names);
		fputc('\n', out);
		print_callers(out, table, node, inner);
	}
}

static size_t width_of(const struct table *table, const struct row *row, size_t column)
{
	bool is_marked = table->view->columns[column] == COLUMN_SYMBOL &&
			 row->frame->function.inlined;

	return strlen(row->cells[column]) + (is_marked ? strlen(INLINED_MARK) : 0);
}

void table_print_text(FILE *out, const struct table *table)
{
	static const char *const titles[NR_COLUMNS] = {
		"Command", "Thread", "Object", "Symbol", "Line", "Cgroup", "State", "Waker", "Call",
	};
	const struct view *view = table->view;
	bool is_wall = is_wall_profile(table->event);
	const char *heads[NR_COLUMNS];
	int widths[NR_COLUMNS];

	for (size_t i = 0; i < view->nr_columns; i++) {
		size_t width = strlen(titles[view->columns[i]]);

		for (size_t j = 0; j < table->nr_rows; j++)
			width = MAX(width, width_of(table, table->rows[j], i));
		heads[i] = titles[view->columns[i]];
		widths[i] = MIN(width, MAX_COLUMN_WIDTH);
	}
	show_event(out, "", table->event);
	fputs(view->children ? "# Children     Self" : "# Overhead", out);
	fputs(is_wall ? "        Time" : "   Samples", out);
	print_cells(out, view, heads, NULL, widths);

	for (size_t i = 0; i < table->nr_rows; i++) {
		const struct row *row = table->rows[i];
		struct tree callers = {};

		fprintf(out, "%9.2f%%", share(table, row->total));
		if (view->children)
			fprintf(out, "%8.2f%%", share(table, row->weight));
		if (is_wall)
			fprintf(out, " %11s", amount_of(table->event, row->total).text);
		else
			fprintf(out, "%10" PRIu64, row->samples);
		print_cells(out, view, row->cells, row->frame, widths);

		table_callers(table, row, &callers);
		print_callers(out, table, &callers.root, view->children ? 20 : 11);
		tree_free(&callers);
	}
}

/* Parents first, each with its depth: some readers of JSON limit nesting. */
static void add_json_callers(json_t *list, const struct table *table, const struct node *callee,
			     int depth)
{
	for (const struct node *node = callee->child; node; node = node->sibling) {
		const struct frame *frame = node->key;
		json_t *caller = json_pack("{s:i, s:o, s:o, s:o*}", "depth", depth,
					   "percent", json_percent(share(table, node->total)),
					   "symbol", json_text(frame->label),
					   "inlined", json_if(frame->function.inlined));

		json_array_append_new(list, caller);
		add_json_callers(list, table, node, depth + 1);
	}
}

static json_t *json_of_row(const struct table *table, const struct row *row)
{
	const struct view *view = table->view;
	json_t *json = json_pack("{s:o, s:o, s:o}",
				 "percent", json_percent(share(table, row->weight)),
				 "samples", json_count(row->samples),
				 "count", json_count(row->weight));

	if (view->children)
		json_object_set_new(json, "children", json_percent(share(table, row->total)));
	for (size_t i = 0; i < view->nr_columns; i++)
		json_object_set_new(json, column_names[view->columns[i]], json_text(row->cells[i]));
	if (row->frame && row->frame->function.inlined)
		json_object_set_new(json, "inlined", json_true());
	if (view->callers) {
		json_t *list = json_array();
		struct tree callers = {};

		table_callers(table, row, &callers);
		add_json_callers(list, table, &callers.root, 1);
		json_object_set_new(json, "callers", list);
		tree_free(&callers);
	}
	return json;
}

json_t *table_to_json(const struct table *table)
{
	json_t *json = json_of_event(table->event), *rows = json_array();

	for (size_t i = 0; i < table->nr_rows; i++)
		json_array_append_new(rows, json_of_row(table, table->rows[i]));
	json_object_set_new(json, "rows", rows);
	return json;
}

static void print_field(FILE *out, const char *text, const char *separator)
{
	fputs(separator, out);
	put_csv(out, text, separator);
}

void table_print_csv_header(FILE *out, const struct view *view, const char *separator)
{
	put_csv(out, "event", separator);
	if (view->children)
		print_field(out, "children", separator);
	print_field(out, "percent", separator);
	print_field(out, "samples", separator);
	if (view->with_time)
		print_field(out, "count", separator);
	for (size_t i = 0; i < view->nr_columns; i++)
		print_field(out, column_names[view->columns[i]], separator);
	fputc('\n', out);
}

void table_print_csv(FILE *out, const struct table *table, const char *separator)
{
	for (size_t i = 0; i < table->nr_rows; i++) {
		const struct row *row = table->rows[i];

		put_csv(out, table->event->name, separator);
		if (table->view->children)
			fprintf(out, "%s%.2f", separator, share(table, row->total));
		fprintf(out, "%s%.2f%s%" PRIu64, separator, share(table, row->weight), separator,
			row->samples);
		if (table->view->with_time)
			fprintf(out, "%s%" PRIu64, separator, row->weight);
		for (size_t j = 0; j < table->view->nr_columns; j++)
			print_field(out, row->cells[j], separator);
		fputc('\n', out);
	}
}
