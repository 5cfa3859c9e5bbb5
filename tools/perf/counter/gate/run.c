// SPDX-License-Identifier: GPL-2.0
#include <stdlib.h>
#include <string.h>

#include "gate/clock.h"
#include "gate/harness.h"
#include "gate/jvm.h"
#include "gate/marks.h"
#include "gate/run.h"
#include "gate/suite.h"
#include "util/util.h"

static void add_totals(struct benchmark *benchmark, const struct totals *totals,
		       struct names *names)
{
	struct ledger ledger = {};
	const struct share *share;
	struct item whole = {};

	totals_for_each(share, &totals->shares)
		ledger_place(names, share->rows);
	totals_for_each(share, &totals->shares)
		ledger_add(&ledger, names, share->rows);
	ledger_finish(&ledger, &whole, 1, totals->cycles_per_ns);
	benchmark->functions = whole.functions;
	benchmark->totals = whole.costs;
	benchmark->totals.of[COST_ELAPSED_TIME] = totals->elapsed_ns;
	benchmark->totals.of[COST_PEAK_MEMORY] = totals->peak_bytes;
	if (!whole.costs.of[COST_INSTRUCTIONS])
		die("the emulator counted no instruction of the command");
}

static void read_report(struct benchmark *benchmark, const struct guest_report *report,
			const struct totals *totals)
{
	struct names *names = names_new(report);
	const char *harness;

	for (char *line = strtok(report->settings.data, "\n"); line; line = strtok(NULL, "\n"))
		benchmark_add_setting(benchmark, "", line, ' ');
	buffer_add(&benchmark->opened, report->files.data, report->files.size);
	add_totals(benchmark, totals, names);
	jvm_forget_exit_wait(benchmark, totals);
	marks_add_regions(benchmark, totals, names);
	harness = suite_add_regions(&benchmark->regions, totals, names);
	if (harness)
		benchmark->unjudged = xasprintf("%s repeats its work for a fixed time", harness);
	items_sort(&benchmark->regions);
	names_free(names);
}

int run_benchmark(struct benchmark *benchmark, const struct buffer *arguments, char **command,
		  bool is_baseline)
{
	struct guest_report report;
	struct buffer all = {};
	struct totals totals;
	int status;

	/* The caller's arguments come last, and so prevail. */
	command = harness_prepare(command, &all);
	buffer_add(&all, arguments->data, arguments->size);
	status = guest_run(&all, command, &report);
	if (!status) {
		totals_parse(&totals, &report.code);
		read_report(benchmark, &report, &totals);
		if (is_baseline && !benchmark->unjudged &&
		    work_depends_on_clock(benchmark, &totals, &all, command))
			benchmark->unjudged = xstrdup("its work depends on the clock");
		totals_free(&totals);
		guest_report_free(&report);
	}
	buffer_free(&all);
	free(command);
	return status;
}
