// SPDX-License-Identifier: GPL-2.0
#include <inttypes.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>
#include <sys/param.h>

#include "count/compare.h"
#include "util/util.h"

/* A stand-in is a fraction of another count, and each context switch may round it. */
#define ROUNDING_EVENTS	100
#define ROUNDING_SHARE	1000

uint64_t parse_percent(const char *option, const char *text)
{
	size_t length = strspn(text, "0123456789.");
	char *end;
	double value = strtod(text, &end);

	if (!length || end != text + length || (*end && strcmp(end, "%")) || value > 1e9)
		die("%s: '%s' is not a percentage; write one such as 0.1", option, text);
	return llround(value * PERCENT);
}

static char *describe(const char *region, const char *event)
{
	return region ? xasprintf("%s in region '%s'", event, region) : xstrdup(event);
}

static void add_sum(struct baseline *baseline, const struct results *results,
		    const struct sheet *sheets, size_t nr_sheets, size_t index)
{
	const struct perf_counter_event *event = &results->events->at[index];
	char *what = describe(sheets->region, event->name);
	struct baseline_entry *entry;
	bool estimate = false;
	uint64_t sum = 0;

	for (size_t i = 0; i < nr_sheets; i++) {
		const struct result *result = &sheets[i].results[index];

		if (result->outcome != COUNTED)
			die("%s was not counted, so it cannot be saved or compared", what);
		estimate |= result->running < result->enabled;
		sum += llroundl(result->count.mean);
	}
	if (estimate && !events_on_one_kind(results->events, index))
		note("%s took turns, so it is an estimate; count fewer events", what);
	entry = baseline_add(baseline, sheets->region, event->name, sum);
	if (entry)
		entry->modelled = event->flags & PERF_COUNTER_MODELLED;
	free(what);
}

void baseline_of_results(struct baseline *baseline, const struct results *results)
{
	const struct event_list *events = results->events;

	*baseline = (struct baseline){};
	for (size_t i = 0; i < events->nr; i++) {
		add_sum(baseline, results, results->sheets, results->nr_sheets, i);
		if (events->at[i].flags & PERF_COUNTER_MODELLED)
			note("%s is a stand-in of the emulator's; save instructions:u instead",
			     events->at[i].name);
	}
	for (size_t region = 0; region < results->nr_regions; region++)
		for (size_t i = 0; i < events->nr; i++)
			add_sum(baseline, results, &results->regions[region], 1, i);
}

void require_in_baseline(const struct baseline *baseline, const struct event_list *events)
{
	for (size_t i = 0; i < events->nr; i++) {
		const struct perf_counter_event *event = &events->at[i];
		const struct baseline_entry *entry = baseline_find(baseline, NULL, event->name);

		if (!entry && event->flags & PERF_COUNTER_NARROWED)
			die("the baseline has no count of %s; run as root, or save it with :u",
			    event->name);
		if (!entry)
			die("the baseline has no count of %s; leave out -e, or save it again",
			    event->name);
		if (entry->modelled && !(event->flags & PERF_COUNTER_MODELLED))
			die("the baseline's %s is a stand-in, and this one is not; save it again",
			    event->name);
	}
}

bool compare_count(const char *what, uint64_t before, uint64_t now, uint64_t limit)
{
	long double rise = (long double)now - before;
	bool within = rise * 100 * PERCENT <= (long double)limit * before;

	if (!rise)
		note("ok: %s is unchanged, at %" PRIu64, what, now);
	else if (!before)
		note("FAILED: %s rose from 0 to %" PRIu64, what, now);
	else
		note("%s: %s %s by %.4Lf%%, from %" PRIu64 " to %" PRIu64 " (limit: +%g%%)",
		     within ? "ok" : "FAILED", what, rise > 0 ? "rose" : "fell",
		     100 * fabsl(rise) / before, before, now, (double)limit / PERCENT);
	return within;
}

static bool compare_entry(const struct baseline_entry *before, const struct baseline_entry *now,
			  uint64_t limit)
{
	uint64_t rounding = MAX(ROUNDING_EVENTS, before->count / ROUNDING_SHARE);
	char *what = describe(now->region, now->event);
	bool within = true;

	if (now->modelled && now->count > before->count && now->count - before->count <= rounding)
		note("ok: %s is within the rounding of a stand-in, from %" PRIu64 " to %" PRIu64,
		     what, before->count, now->count);
	else
		within = compare_count(what, before->count, now->count, limit);
	free(what);
	return within;
}

bool compare_counts(const struct baseline *old, const struct baseline *new, uint64_t limit)
{
	bool by_region = false, passed = true;

	/* A benchmark that no longer runs must not pass. */
	for (const struct baseline_entry *was = old->entries; was < old->entries + old->nr; was++) {
		by_region |= !!was->region;
		if (was->region && !baseline_find(new, was->region, new->entries->event))
			die("the command did not mark the region '%s'; if it is gone, save again",
			    was->region);
	}

	for (const struct baseline_entry *now = new->entries; now < new->entries + new->nr; now++) {
		const struct baseline_entry *before = baseline_find(old, now->region, now->event);

		if (by_region != !!now->region)
			continue;
		if (before)
			passed &= compare_entry(before, now, limit);
		else
			note("new: the baseline has no %s in region '%s'", now->event, now->region);
	}
	return passed;
}
