// SPDX-License-Identifier: GPL-2.0
#include <inttypes.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "count/compare.h"
#include "util/util.h"

uint64_t parse_percent(const char *option, const char *text)
{
	size_t length = strspn(text, "0123456789.");
	char *end;
	double value = strtod(text, &end);

	if (!length || end != text + length || (*end && strcmp(end, "%")) || value > 1e9)
		die("%s: '%s' is not a percentage; write one such as 0.1", option, text);
	return llround(value * PERCENT);
}

void baseline_of_results(struct baseline *baseline, const struct counters *counters)
{
	*baseline = (struct baseline){};
	for (size_t event = 0; event < counters->nr_events; event++) {
		long double sum = 0;
		const char *name = counters->events[event].name;
		bool estimate = false;

		for (size_t column = 0; column < counters->nr_columns; column++) {
			const struct result *result = result_of(counters, event, column);

			if (result->outcome != COUNTED)
				die("%s was not counted, so it cannot be saved or compared", name);
			estimate |= result->running < result->enabled;
			sum += result->count.mean;
		}
		if (estimate)
			note("%s took turns, so it is an estimate; count fewer events", name);
		if (!baseline_find(baseline, name))
			baseline_add(baseline, name, llroundl(sum));
	}
}

void require_in_baseline(const struct baseline *baseline, const struct counters *counters)
{
	for (size_t i = 0; i < counters->nr_events; i++) {
		const struct perf_counter_event *event = &counters->events[i];

		if (baseline_find(baseline, event->name))
			continue;
		if (event->flags & PERF_COUNTER_NARROWED)
			die("the baseline has no count of %s; run as root, or save it with :u",
			    event->name);
		die("the baseline has no count of %s; leave out -e, or save it again",
		    event->name);
	}
}

static bool compare_count(const char *event, uint64_t before, uint64_t now, uint64_t limit)
{
	long double rise = (long double)now - before;
	bool within = rise * 100 * PERCENT <= (long double)limit * before;

	if (!rise)
		note("ok: %s is unchanged, at %" PRIu64, event, now);
	else if (!before)
		note("FAILED: %s rose from 0 to %" PRIu64, event, now);
	else
		note("%s: %s %s by %.4Lf%%, from %" PRIu64 " to %" PRIu64 " (limit: +%g%%)",
		     within ? "ok" : "FAILED", event, rise > 0 ? "rose" : "fell",
		     100 * fabsl(rise) / before, before, now, (double)limit / PERCENT);
	return within;
}

bool compare_counts(const struct baseline *old, const struct baseline *new, uint64_t limit)
{
	bool passed = true;

	for (const struct baseline_entry *now = new->entries; now < new->entries + new->nr; now++)
		passed &= compare_count(now->event, baseline_find(old, now->event)->count,
					now->count, limit);
	return passed;
}
