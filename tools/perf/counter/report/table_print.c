// SPDX-License-Identifier: GPL-2.0
/* A table as text for people, and as JSON and CSV for programs. */
#include <inttypes.h>
#include <string.h>
#include <sys/param.h>

#include "report/table.h"
#include "util/quote.h"

/* A longer cell pushes the rest of its own line aside, and no other. */
#define MAX_COLUMN_WIDTH	40

static double share(const struct table *table, uint64_t weight)
{
	return percent_of(weight, table->event->weight);
}

static void print_cells(FILE *out, const char *const *cells, const int *widths, size_t nr)
{
	int padding = 0;

	for (size_t i = 0; i < nr; i++) {
		fprintf(out, "  %*s", MAX(padding, 0), "");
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
		int inner = branches ? indent + 2 : indent;

		if (branches)
			fprintf(out, "%*s%6.2f%% <- ", inner, "", share(table, node->total));
		else
			fprintf(out, "%*s        <- ", inner, "");
		put_text(out, node->key);
		fputc('\n', out);
		print_callers(out, table, node, inner);
	}
}

static void print_heading(FILE *out, const struct event_profile *event)
{
	fprintf(out, "# %" PRIu64 " samples of ", event->samples);
	put_text(out, event->name);
	fprintf(out, ", standing for %" PRIu64 " events; %" PRIu64 " lost\n", event->weight,
		event->lost);
}

void table_print_text(FILE *out, const struct table *table)
{
	static const char *const titles[NR_COLUMNS] = { "Command", "Thread", "Object", "Symbol" };
	const struct view *view = table->view;
	const char *heads[NR_COLUMNS];
	int widths[NR_COLUMNS];

	for (size_t i = 0; i < view->nr_columns; i++) {
		size_t width = strlen(titles[view->columns[i]]);

		for (size_t j = 0; j < table->nr_rows; j++)
			width = MAX(width, strlen(table->rows[j]->cells[i]));
		heads[i] = titles[view->columns[i]];
		widths[i] = MIN(width, MAX_COLUMN_WIDTH);
	}
	print_heading(out, table->event);
	fputs(view->children ? "# Children     Self   Samples" : "# Overhead   Samples", out);
	print_cells(out, heads, widths, view->nr_columns);

	for (size_t i = 0; i < table->nr_rows; i++) {
		const struct row *row = table->rows[i];
		struct tree callers = {};

		fprintf(out, "%9.2f%%", share(table, row->total));
		if (view->children)
			fprintf(out, "%8.2f%%", share(table, row->weight));
		fprintf(out, "%10" PRIu64, row->samples);
		print_cells(out, row->cells, widths, view->nr_columns);

		table_callers(table, row, &callers);
		print_callers(out, table, &callers.root, view->children ? 20 : 11);
		tree_free(&callers);
	}
}

/* Parents first, each with its depth: some readers of JSON limit nesting. */
static void print_json_callers(FILE *out, const struct table *table, const struct tree *callers)
{
	const char *comma = "";

	fputs(", \"callers\": [", out);
	for (const struct node *node = callers->root.child; node; node = tree_next(node)) {
		unsigned int depth = 0;

		for (const struct node *up = node; up->parent; up = up->parent)
			depth++;
		fprintf(out, "%s\n      {\"depth\": %u, \"percent\": %.2f, \"symbol\": ", comma,
			depth, share(table, node->total));
		put_json(out, node->key);
		fputc('}', out);
		comma = ",";
	}
	fputc(']', out);
}

static void print_json_row(FILE *out, const struct table *table, const struct row *row)
{
	const struct view *view = table->view;
	struct tree callers = {};

	fprintf(out, "{\"percent\": %.2f, \"samples\": %" PRIu64 ", \"count\": %" PRIu64,
		share(table, row->weight), row->samples, row->weight);
	if (view->children)
		fprintf(out, ", \"children\": %.2f", share(table, row->total));
	for (size_t i = 0; i < view->nr_columns; i++) {
		fprintf(out, ", \"%s\": ", column_names[view->columns[i]]);
		put_json(out, row->cells[i]);
	}
	if (view->callers) {
		table_callers(table, row, &callers);
		print_json_callers(out, table, &callers);
		tree_free(&callers);
	}
	fputc('}', out);
}

/* One object, with no newline after it. */
void table_print_json(FILE *out, const struct table *table)
{
	const struct event_profile *event = table->event;

	fputs("{\"event\": ", out);
	put_json(out, event->name);
	fprintf(out, ", \"samples\": %" PRIu64 ", \"count\": %" PRIu64 ", \"lost\": %" PRIu64,
		event->samples, event->weight, event->lost);
	fputs(", \"rows\": [", out);
	for (size_t i = 0; i < table->nr_rows; i++) {
		fputs(i ? ",\n    " : "\n    ", out);
		print_json_row(out, table, table->rows[i]);
	}
	fputs("]}", out);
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
		for (size_t j = 0; j < table->view->nr_columns; j++)
			print_field(out, row->cells[j], separator);
		fputc('\n', out);
	}
}
