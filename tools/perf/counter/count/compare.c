// SPDX-License-Identifier: GPL-2.0
#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "count/compare.h"
#include "gate/verdict.h"
#include "util/quote.h"
#include "util/util.h"

static char *describe(const char *region, const char *cgroup, const char *event)
{
	if (cgroup)
		return xasprintf("%s in cgroup '%s'", event, cgroup);
	return region ? xasprintf("%s in region '%s'", event, region) : xstrdup(event);
}

/* The same however its slashes were written. Names that are no UTF-8 stay apart. */
static char *key_of(const struct cgroup *cgroup)
{
	char *key, *path = xstrdup(cgroup->name), *rest = path, *name;
	size_t size;
	FILE *stream = allocated(open_memstream(&key, &size));

	while ((name = strsep(&rest, "/"))) {
		if (*name || (!rest && !ftell(stream)))
			fputc('/', stream);
		put_text(stream, name);
	}
	xfclose(stream, "a name");
	free(path);
	return key;
}

static void add_sum(struct event_counts *counts, const struct results *results,
		    const struct sheet *sheets, size_t nr_sheets, size_t index)
{
	const struct perf_counter_event *event = &results->events->at[index];
	const struct cgroup *cgroup = results->events->cgroups[index];
	char *what = describe(sheets->region, cgroup ? cgroup->name : NULL, event->name);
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
	if (!event_counts_find(counts, event->name))
		event_counts_add(counts, event->name, sum, event->flags & PERF_COUNTER_MODELLED);
	free(what);
}

static void add_region(struct items *regions, const struct results *results,
		       const struct sheet *sheet)
{
	struct item *region;

	items_add(regions, "", sheet->region);
	region = &regions->at[regions->nr - 1];
	region->calls = llroundl(sheet->calls.mean);
	for (size_t i = 0; i < results->events->nr; i++)
		add_sum(&region->events, results, sheet, 1, i);
}

/* Where an event of @cgroup goes. @places maps each key to 1 more than its item's index. */
static struct event_counts *counts_of_cgroup(struct items *cgroups, json_t *places,
					     const struct cgroup *cgroup)
{
	char *key = key_of(cgroup);
	size_t place = json_integer_value(json_object_get(places, key));

	if (!place) {
		items_add(cgroups, "", key);
		place = cgroups->nr;
		json_object_set_new(places, key, json_integer(place));
	}
	free(key);
	return &cgroups->at[place - 1].events;
}

void baseline_of_results(struct benchmark *baseline, const struct results *results)
{
	const struct event_list *events = results->events;
	json_t *places = allocated(json_object());

	*baseline = (struct benchmark){};
	for (size_t i = 0; i < events->nr; i++) {
		struct event_counts *counts = &baseline->events;

		if (events->cgroups[i])
			counts = counts_of_cgroup(&baseline->cgroups, places, events->cgroups[i]);
		add_sum(counts, results, results->sheets, results->nr_sheets, i);
		if (events->at[i].flags & PERF_COUNTER_MODELLED && i < events_block_size(events))
			note("%s is %s; instructions:u is exact", events->at[i].name,
			     events->at[i].flags & PERF_COUNTER_SIMULATED ?
			     "simulated" : "a stand-in");
	}
	for (size_t i = 0; i < results->nr_regions; i++)
		add_region(&baseline->regions, results, &results->regions[i]);
	items_sort(&baseline->regions);
	items_sort(&baseline->cgroups);
	json_decref(places);
}

static const struct event_counts *require_cgroup(const struct benchmark *baseline,
						 const struct cgroup *cgroup)
{
	struct item wanted = { .file = "", .name = key_of(cgroup) };
	const struct item *found = items_lookup(&baseline->cgroups, &wanted);

	if (!found)
		die("the baseline has no cgroup '%s'; leave that out, or save it again",
		    wanted.name);
	free(wanted.name);
	return &found->events;
}

void require_in_baseline(const struct benchmark *baseline, const struct event_list *events)
{
	for (size_t i = 0; i < events->nr; i++) {
		const struct perf_counter_event *event = &events->at[i];
		const struct cgroup *cgroup = events->cgroups[i];
		const struct event_counts *saved = cgroup ? require_cgroup(baseline, cgroup) :
							    &baseline->events;
		const struct event_count *entry = event_counts_find(saved, event->name);

		if (!entry && event->flags & PERF_COUNTER_NARROWED)
			die("the baseline has no count of %s; run as root, or save it with :u",
			    event->name);
		if (!entry)
			die("the baseline has no count of %s; leave out -e, or save it again",
			    event->name);
		if (entry->modelled && !(event->flags & PERF_COUNTER_MODELLED))
			die("the baseline's %s is emulated, and this one is not; save it again",
			    event->name);
	}
}

static void tell_check(const char *region, const char *cgroup, const struct check *check)
{
	long double before = check->before, now = check->now;
	char *what = describe(region, cgroup, check->words);

	if (now == before)
		note("ok: %s is unchanged, at %.0Lf", what, now);
	else if (now > before && now - before <= check->slack)
		note("ok: %s is within the rounding of the emulator, from %.0Lf to %.0Lf", what,
		     before, now);
	else if (!before)
		note("FAILED: %s rose from 0 to %.0Lf", what, now);
	else
		note("%s: %s %s by %.4f%%, from %.0Lf to %.0Lf (limit: +%g%%)",
		     check->passed ? "ok" : "FAILED", what, now > before ? "rose" : "fell",
		     fabs(check_percent(check)), before, now, (double)check->limit / PERCENT);
	free(what);
}

static void tell_comparison(const struct comparison *comparison, const char *cgroup)
{
	const struct sides *sides = &comparison->sides;

	if (sides->scale != 1)
		note("the region '%s' had %lld calls, and now %lld; the baseline is scaled",
		     comparison->region, (long long)sides->old.calls, (long long)sides->new.calls);
	for (size_t i = 0; i < comparison->nr_checks; i++)
		tell_check(comparison->region, cgroup, &comparison->checks[i]);
	for (size_t i = 0; i < sides->new.events.nr; i++)
		if (!event_counts_find(&sides->old.events, sides->new.events.at[i].name))
			note("new: the baseline has no %s in region '%s'",
			     sides->new.events.at[i].name, comparison->region);
}

/* If no region has risen, a rise of the whole command lies outside them or in their calls. */
static void tell_rest(const struct comparison *whole, uint64_t limit)
{
	for (const struct check *check = whole->checks; check < whole->checks + whole->nr_checks;
	     check++)
		if (check->has_changed && !check_is_within(check, limit))
			note("not checked: %s in the whole command rose from %.0Lf to %.0Lf",
			     check->words, check->before, check->now);
}

static bool compare_in(const char *cgroup, const struct benchmark *old, const struct benchmark *new,
		       uint64_t limit)
{
	struct limit common = { .measure = NR_MEASURES, .percent = limit };
	struct verdict verdict = { .limits = &common };

	verdict_reach(&verdict, old, new);
	/* A benchmark that no longer runs must not pass. */
	for (size_t i = 0; i < verdict.nr_comparisons; i++)
		if (verdict.comparisons[i].standing == STANDING_REMOVED)
			die("the command did not mark the region '%s'; if it is gone, save again",
			    verdict.comparisons[i].region);

	for (size_t i = 0; i < verdict.nr_comparisons; i++) {
		const struct comparison *comparison = &verdict.comparisons[i];

		if (verdict.by_region == !!comparison->region)
			tell_comparison(comparison, cgroup);
		else if (verdict.by_region && verdict.standing != STANDING_SLOWER)
			tell_rest(comparison, limit);
	}
	return verdict.standing != STANDING_SLOWER;
}

bool compare_counts(const struct benchmark *old, const struct benchmark *new, uint64_t limit)
{
	bool passed = !new->events.nr || compare_in(NULL, old, new, limit);

	for (size_t i = 0; i < old->cgroups.nr; i++) {
		const struct item *was = &old->cgroups.at[i];
		const struct item *now = items_lookup(&new->cgroups, was);
		const struct benchmark before = { .events = was->events };

		if (now)
			passed &= compare_in(was->name, &before,
					     &(struct benchmark){ .events = now->events }, limit);
		else
			note("not checked: the baseline's cgroup '%s' was not counted", was->name);
	}
	return passed;
}
