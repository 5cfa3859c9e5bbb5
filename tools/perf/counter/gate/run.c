// SPDX-License-Identifier: GPL-2.0
#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

#include "count/regions.h"
#include "gate/functions.h"
#include "gate/run.h"
#include "util/util.h"

/* In the order of REGION_EVENTS */
static const enum cost region_costs[] = {
	COST_CYCLES, COST_INSTRUCTIONS, COST_L1_MISSES, COST_LL_MISSES, COST_MISPREDICTIONS,
};

static void add_region(struct items *items, const struct region *region)
{
	struct costs *costs = items_add(items, "", region->name);

	items->at[items->nr - 1].calls = region->calls;
	if (region->unbalanced)
		die("the region '%s' has a begin with no end, or an end with no begin",
		    region->name);
	for (size_t i = 0; i < ARRAY_SIZE(region_costs); i++) {
		const struct tally *tally = &region->tallies[i];

		if (tally->error_state || tally->running < tally->enabled)
			die("the region '%s' had to share the PMU, so its counts are not exact",
			    region->name);
		costs->of[region_costs[i]] = tally->count;
	}
}

static void add_regions(struct items *items, const struct buffer *table)
{
	struct regions regions;
	char *wrong = regions_parse(&regions, table->data, table->size, ARRAY_SIZE(region_costs));

	if (wrong)
		die("cannot count the named regions: %s", wrong);
	for (size_t i = 0; i < regions.nr; i++)
		add_region(items, &regions.list[i]);
	regions_free(&regions);
	items_sort(items);
}

static void find_cpu_time(struct costs *costs, int cycles_per_ns)
{
	costs->of[COST_CPU_TIME] = costs->of[COST_CYCLES] / cycles_per_ns;
}

static void read_report(struct benchmark *benchmark, const struct guest_report *report)
{
	struct items *functions = &benchmark->functions, *regions = &benchmark->regions;
	struct costs *totals = &benchmark->totals;
	char *rows = strchrnul(report->code.data, '\n');
	int cycles_per_ns;

	for (char *line = strtok(report->settings.data, "\n"); line; line = strtok(NULL, "\n"))
		benchmark_add_setting(benchmark, "", line, ' ');
	if (!*rows || sscanf(report->code.data, "%" SCNd64 " %" SCNd64 " %d",
			     &totals->of[COST_ELAPSED_TIME], &totals->of[COST_PEAK_MEMORY],
			     &cycles_per_ns) != 3)
		die("the emulator gave no totals");
	functions_total(functions, rows + 1, &report->files);
	add_regions(regions, &report->regions);
	buffer_add(&benchmark->opened, report->files.data, report->files.size);

	for (size_t i = 0; i < functions->nr; i++) {
		costs_add(totals, &functions->at[i].costs, 1);
		find_cpu_time(&functions->at[i].costs, cycles_per_ns);
	}
	for (size_t i = 0; i < regions->nr; i++)
		find_cpu_time(&regions->at[i].costs, cycles_per_ns);
	find_cpu_time(totals, cycles_per_ns);
	if (!totals->of[COST_INSTRUCTIONS])
		die("the emulator counted no instruction of the command");
}

int run_benchmark(struct benchmark *benchmark, const struct buffer *arguments, char **command,
		  bool is_baseline __attribute__((__unused__)))
{
	struct guest_report report;
	int status = guest_run(arguments, command, &report);

	if (!status)
		read_report(benchmark, &report);
	return status;
}
