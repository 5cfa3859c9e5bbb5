// SPDX-License-Identifier: GPL-2.0
/* Tables that read well in a terminal, and that the manual can take as they are. */
#include <stdarg.h>
#include <string.h>
#include <sys/param.h>

#include "bench.h"

void table_cell(struct table *table, const char *fmt, ...)
{
	va_list args;

	va_start(args, fmt);
	must(vasprintf(&table->cells[table->nr_lines][table->next_column++], fmt, args));
	va_end(args);
}

void table_end_line(struct table *table, const char *last_cell)
{
	while (table->next_column < table->nr_columns - 1)
		table_cell(table, "%s", "");
	table_cell(table, "%s", last_cell);
	table->next_column = 0;
	table->nr_lines++;
}

void table_start(struct table *table, const char *const *titles, int nr_columns)
{
	*table = (struct table){ .nr_columns = nr_columns };
	for (int i = 0; i < nr_columns - 1; i++)
		table_cell(table, "%s", titles[i]);
	table_end_line(table, titles[nr_columns - 1]);
}

void table_verdict(struct table *table, struct verdicts *verdicts, bool met)
{
	verdicts->met += met;
	verdicts->missed += !met;
	table_end_line(table, met ? "met" : "MISSED");
}

void table_broken(struct table *table, struct verdicts *verdicts)
{
	verdicts->broken++;
	table_end_line(table, "BROKEN");
}

static void print_rule(const int *widths, int nr_columns)
{
	for (int i = 0; i < nr_columns; i++) {
		for (int n = 0; n < widths[i]; n++)
			putchar('=');
		fputs(i < nr_columns - 1 ? "  " : "\n", stdout);
	}
}

static void print_line(char *const *cells, const int *widths, const bool *numeric, int nr_columns)
{
	char line[1024], *end = line;

	for (int i = 0; i < nr_columns; i++)
		end += sprintf(end, "%*s  ", numeric[i] ? widths[i] : -widths[i], cells[i]);
	while (end > line && end[-1] == ' ')
		end--;
	printf("%.*s\n", (int)(end - line), line);
}

void table_print(const struct table *table)
{
	bool numeric[MAX_COLUMNS] = {};
	int widths[MAX_COLUMNS] = {};

	if (table->nr_lines < 2)
		return;
	for (int i = 0; i < table->nr_columns; i++) {
		numeric[i] = strspn(table->cells[1][i], "!-0123456789");
		for (int line = 0; line < table->nr_lines; line++)
			widths[i] = MAX(widths[i], MAX(1, (int)strlen(table->cells[line][i])));
	}

	for (int line = 0; line < table->nr_lines; line++) {
		if (line < 2)
			print_rule(widths, table->nr_columns);
		print_line(table->cells[line], widths, numeric, table->nr_columns);
	}
	print_rule(widths, table->nr_columns);
	putchar('\n');
}
