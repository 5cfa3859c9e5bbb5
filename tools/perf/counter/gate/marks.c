// SPDX-License-Identifier: GPL-2.0
#include <stdlib.h>
#include <string.h>
#include <sys/param.h>

#include "count/regions.h"
#include "gate/marks.h"
#include "util/util.h"

static bool is_empty_region(const struct marked_region *region)
{
	return !strcmp(region->name, MARK_EMPTY_REGION);
}

/* The instructions that a region's own two marks add to it */
static int64_t cost_of_marks(const struct totals *totals)
{
	const struct marked_region *regions = (void *)totals->regions.data;
	const struct share *share;
	struct costs costs = {};
	const size_t *number;
	int64_t calls = 1;

	totals_for_each(share, &totals->shares) {
		totals_for_each(number, &share->regions) {
			if (!is_empty_region(&regions[*number]))
				continue;
			calls = regions[*number].calls;
			costs_add_rows(&costs, share->rows);
		}
	}
	calls = costs.of[COST_INSTRUCTIONS] / calls;
	costs_free(&costs);
	return calls;
}

static void add_marked(struct items *regions, const struct marked_region *marked,
		       struct ledger *ledger, int64_t overhead, int cycles_per_ns)
{
	char *name = region_name_in_utf8(marked->name);
	struct item *region;
	int64_t *of;

	if (marked->is_unbalanced)
		die("the region '%s' has a begin with no end, or an end with no begin", name);
	items_add(regions, "", name);
	region = &regions->at[regions->nr - 1];
	region->calls = marked->calls;
	of = region->costs.of;
	ledger_finish(ledger, region, 1, cycles_per_ns);
	of[COST_INSTRUCTIONS] = MAX(of[COST_INSTRUCTIONS] - overhead * marked->calls, 0);
	of[COST_ELAPSED_TIME] = marked->elapsed_ns;
	free(name);
}

void marks_add_regions(struct benchmark *benchmark, const struct totals *totals,
		       struct names *names)
{
	size_t nr = buffer_count(&totals->regions, struct marked_region);
	const struct marked_region *marked = (void *)totals->regions.data;
	int64_t overhead = cost_of_marks(totals);
	struct costs *outside = &benchmark->outside;
	const struct share *share;
	struct ledger *ledgers;
	const size_t *number;

	if (!nr)
		return;
	ledgers = xcalloc(nr, sizeof(*ledgers));
	totals_for_each(share, &totals->shares) {
		if (!share->regions.size)
			costs_add_rows(outside, share->rows);
		totals_for_each(number, &share->regions)
			if (!is_empty_region(&marked[*number]))
				ledger_add(&ledgers[*number], names, share->rows);
	}
	outside->of[COST_CPU_TIME] = outside->of[COST_CYCLES] / totals->cycles_per_ns;
	for (size_t i = 0; i < nr; i++)
		if (!is_empty_region(&marked[i]))
			add_marked(&benchmark->regions, &marked[i], &ledgers[i], overhead,
				   totals->cycles_per_ns);
	free(ledgers);
}
