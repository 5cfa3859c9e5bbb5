/* SPDX-License-Identifier: GPL-2.0 */
/* Showing counts: as a table, or in perf's CSV or JSON. */
#ifndef STAT_OUTPUT_H
#define STAT_OUTPUT_H

#include <stdio.h>

#include "count/topdown.h"

struct output {
	const struct results	*results;
	const struct topdown	*topdown;

	FILE		*file;
	const char	*separator;	/* for CSV */
	bool		json;
	bool		repeated;
	bool		plain_numbers;	/* with no commas between the thousands */
	bool		hides_zeros;
	bool		marks_summary;	/* in CSV, the totals have "summary" for a time */
	char		*subject;	/* the command line, or what else was counted */
	bool		started;
};

/* Nanoseconds, over the runs. The last two are empty without a command. */
struct times {
	struct series	elapsed, user, system;
};

void output_totals(struct output *output, const struct times *times);

/* The results of an interval of @length_ns, which ended @end_ns after the start. */
void output_interval(struct output *output, uint64_t end_ns, uint64_t length_ns);

#endif /* STAT_OUTPUT_H */
