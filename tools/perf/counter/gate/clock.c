// SPDX-License-Identifier: GPL-2.0
/*
 * Many programs read the clock and do the same work whatever it says. So one that could
 * depend on it is run again with a clock that goes at half the speed. If it fills a fixed
 * time, it then does more. Doing less proves nothing: the first run may have used up its
 * input, or left it results.
 */
#include <string.h>

#include "gate/clock.h"
#include "gate/functions.h"
#include "util/util.h"

#define MOST_RISE	1.1

/* A program's start reads the clock too, and its own stopwatch twice. */
#define USUAL_SLICES	3
#define USUAL_VDSO_INSTRUCTIONS	2000

static bool has_called(const struct costs *costs, const char *words)
{
	for (size_t i = 0; i < costs->nr_calls; i++) {
		const char *name = costs->calls[i].name, *found = strstr(words, name);

		if (found && found[-1] == ' ' && found[strlen(name)] == ' ')
			return true;
	}
	return false;
}

static bool may_watch_clock(const struct benchmark *benchmark, const struct totals *totals)
{
	const struct costs *costs = &benchmark->totals;

	/* The vDSO answers time() and the coarse clocks in a way that the emulator does not see. */
	for (size_t i = 0; i < benchmark->functions.nr; i++) {
		const struct item *function = &benchmark->functions.at[i];

		if (!strcmp(function->file, NO_FILE) &&
		    function->costs.of[COST_INSTRUCTIONS] > USUAL_VDSO_INSTRUCTIONS)
			return true;
	}
	return totals->most_slices > USUAL_SLICES ||
	       has_called(costs, " alarm setitimer timer_settime timerfd_settime ") ||
	       (has_called(costs, " clone clone3 fork vfork ") &&
		has_called(costs, " clock_nanosleep nanosleep pselect6 select futex "));
}

bool work_depends_on_clock(const struct benchmark *benchmark, const struct totals *totals,
			   const struct buffer *arguments, char **command)
{
	struct guest_report report;
	const struct share *share;
	struct costs costs = {};
	struct totals slow;
	bool depends;

	if (!may_watch_clock(benchmark, totals) ||
	    !guest_try_slow_clock(arguments, command, &report))
		return false;
	totals_parse(&slow, &report.code);
	totals_for_each(share, &slow.shares)
		costs_add_rows(&costs, share->rows);
	depends = costs.of[COST_INSTRUCTIONS] > benchmark->totals.of[COST_INSTRUCTIONS] * MOST_RISE;
	costs_free(&costs);
	totals_free(&slow);
	guest_report_free(&report);
	return depends;
}
