// SPDX-License-Identifier: GPL-2.0
/*
 * A benchmark's time is the harness's own figure, since only the harness knows what it has
 * left out. Its other costs and its functions are those of the slices in which it ran,
 * scaled to that time.
 */
#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "gate/printout.h"
#include "gate/suite.h"
#include "util/util.h"

/* Slices are taken until they hold this share of the time, and are of no use past that. */
#define LEAST_SHARE	0.9
#define MOST_SHARE	4

/* A slice is the very interval that a harness has timed if they differ by less. */
#define SAME_SHARE	0.001

/* One benchmark, with all its repetitions */
struct entry {
	const char *name;
	uint32_t process;
	struct entry *namesake;

	int64_t iterations, sliced_ns;
	double ns;
	struct ledger ledger;
};

struct suite {
	const struct totals *totals;
	struct names *names;
	struct strings strings;
	struct hash entries;	/* by name */
	struct hash seen;	/* processes, by name and figure */
	struct buffer order;	/* of pointers to the entries */
};

/* Return how many slices had ended by this time. */
static size_t slices_until(const struct totals *totals, int64_t time_ns)
{
	const struct slice *slices = (void *)totals->slices.data;
	size_t low = 0, high = buffer_count(&totals->slices, *slices);

	while (low < high) {
		size_t middle = (low + high) / 2;

		if (slices[middle].end_ns <= time_ns)
			low = middle + 1;
		else
			high = middle;
	}
	return low;
}

static void add_timed(struct suite *suite, struct entry *entry, const struct timed *timed)
{
	const struct slice *slices = (void *)suite->totals->slices.data;
	size_t end = slices_until(suite->totals, timed->end_ns), first = end;
	double ns = timed->ns * timed->iterations, error = timed->rounding_ns * timed->iterations;
	int64_t sliced_ns = 0;

	while (first && (first == end || sliced_ns < (ns - error) * LEAST_SHARE))
		sliced_ns = slices[end - 1].end_ns - slices[--first].start_ns;
	/* This gives back the digits that the harness has not printed. */
	if (end - first == 1 && error > ns * SAME_SHARE &&
	    fabs(sliced_ns - ns) <= error + ns * SAME_SHARE)
		ns = sliced_ns;
	entry->iterations += timed->iterations;
	entry->ns += ns;
	if (sliced_ns > ns * MOST_SHARE)
		return;
	entry->sliced_ns += sliced_ns;
	while (first < end)
		ledger_add(&entry->ledger, suite->names, slices[first++].rows);
}

/* Another package, file or program may use the same name. That becomes "NAME #2". */
static struct entry *find_entry(struct suite *suite, const struct finding *finding)
{
	const char *name = finding->timed.name;
	struct entry *entry = hash_find(&suite->entries, (uintptr_t)name, 0), *last = NULL;
	int number = 1;

	for (; entry; last = entry, entry = entry->namesake, number++)
		if (finding->timed.is_repetition && entry->process == finding->process)
			return entry;
	entry = xcalloc(1, sizeof(*entry));
	entry->process = finding->process;
	if (last) {
		entry->name = strings_take(&suite->strings, xasprintf("%s #%d", name, number));
		last->namesake = entry;
	} else {
		entry->name = name;
		hash_insert(&suite->entries, (uintptr_t)name, 0, entry);
	}
	buffer_add(&suite->order, &entry, sizeof(entry));
	return entry;
}

/* "go test" and tee print again what another process has printed. */
static bool is_echo(struct suite *suite, const struct finding *finding)
{
	const struct timed *timed = &finding->timed;
	uint64_t figure = hash_mix(timed->iterations, timed->ns * 1000);
	const struct finding *first = hash_find(&suite->seen, (uintptr_t)timed->name, figure);

	if (!first)
		hash_insert(&suite->seen, (uintptr_t)timed->name, figure, (void *)finding);
	return first && first->process != finding->process;
}

static void add_region(struct items *regions, struct entry *entry, int cycles_per_ns)
{
	struct item *region;

	items_add(regions, "", entry->name);
	region = &regions->at[regions->nr - 1];
	region->calls = entry->iterations;
	ledger_finish(&entry->ledger, region, entry->ns / (entry->sliced_ns ?: 1), cycles_per_ns);
	region->costs.of[COST_ELAPSED_TIME] = llround(entry->ns);
	if (!entry->sliced_ns)
		region->costs.of[COST_CPU_TIME] = llround(entry->ns);
}

const char *suite_add_regions(struct items *regions, const struct totals *totals,
			      struct names *names)
{
	struct suite suite = { .totals = totals, .names = names };
	struct buffer findings = printout_read(totals, &suite.strings);
	const struct finding *finding;
	const char *harness = NULL;
	struct entry **entry;

	totals_for_each(finding, &findings) {
		harness = finding->harness->name;
		if (!is_echo(&suite, finding))
			add_timed(&suite, find_entry(&suite, finding), &finding->timed);
	}
	if (harness && totals->lacks_output)
		die("the command printed over 64 MiB, so results of %s may be lost; print less",
		    harness);
	totals_for_each(entry, &suite.order) {
		add_region(regions, *entry, totals->cycles_per_ns);
		free(*entry);
	}
	hash_free(&suite.entries, NULL);
	hash_free(&suite.seen, NULL);
	buffer_free(&suite.order);
	buffer_free(&findings);
	strings_free(&suite.strings);
	return harness;
}
