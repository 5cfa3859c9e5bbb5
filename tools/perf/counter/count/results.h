/* SPDX-License-Identifier: GPL-2.0 */
/* What was counted, over the runs so far. */
#ifndef STAT_RESULTS_H
#define STAT_RESULTS_H

#include "count/events.h"
#include "count/regions.h"
#include "count/split.h"

/* From better to worse: a sum is as bad as its worst part. */
enum outcome {
	COUNTED,
	PARTIAL,	/* a thread or a CPU was left out */
	UNBALANCED,	/* a region lacks a begin or an end */
	GONE,		/* as in struct tally */
	NEVER_ENABLED,
	NO_TURN,
	ERROR_STATE,
	NOT_SUPPORTED,
};

/* A long double holds every 64-bit count exactly. */
struct series {
	long double	mean;
	long double	squares;	/* of the distances from the mean */
	unsigned long	nr;
};

void series_add(struct series *series, long double value);

/* The standard error of the mean, in percent of the mean, as perf gives it. */
double series_spread(const struct series *series);

struct result {
	enum outcome	outcome;
	struct series	count;
	uint64_t	enabled, running;	/* summed over the runs */
	unsigned int	counters;		/* none if the event does not apply to its sheet */
};

/* A result for each event: of the whole target, of one of its parts, or of a region. */
struct sheet {
	char		*label;		/* of the part, or NULL */
	bool		was_online;
	char		*region;	/* or NULL */
	struct series	calls;
	struct result	*results;
};

struct results {
	const struct event_list	*events;
	enum split		split;
	bool			unscaled;
	bool			*unsupported;	/* for each event */

	struct sheet		*sheets;	/* one for each part */
	size_t			nr_sheets;
	struct sheet		*regions;	/* sorted by name */
	size_t			nr_regions;
};

/* Make a sheet for each of @parts. After a run, die unless they are those that it had. */
void results_prepare(struct results *results, const struct event_list *events,
		     const struct parts *parts);

/* Add a run: a tally for each event. No outcome is better than @at_best. */
void results_add(const struct results *results, struct sheet *sheet, const struct tally *tallies,
		 enum outcome at_best);

/* Likewise. A region has tallies only for the @nr events whose places are in @marked. */
void results_add_regions(struct results *results, const struct regions *regions,
			 const size_t *marked, size_t nr, enum outcome at_best);

/* Forget the runs of the sheets, to start an interval. */
void results_clear(struct results *results);

#endif /* STAT_RESULTS_H */
