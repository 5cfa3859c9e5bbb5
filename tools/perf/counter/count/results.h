/* SPDX-License-Identifier: GPL-2.0 */
/* What was counted, over the runs so far. */
#ifndef STAT_RESULTS_H
#define STAT_RESULTS_H

#include "count/events.h"
#include "count/regions.h"

/* From better to worse: a sum is as bad as its worst part. */
enum outcome {
	COUNTED,
	PARTIAL,	/* a thread or a CPU was left out */
	NOT_COUNTED,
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
};

/* A result for each event: of the whole target, of one of its CPUs, or of a region. */
struct sheet {
	int		cpu;		/* or -1 */
	bool		was_online;
	char		*region;	/* or NULL */
	struct series	calls;
	struct result	*results;
};

struct results {
	const struct event_list	*events;
	bool			unscaled;
	bool			*unsupported;	/* for each event */

	struct sheet		*sheets;	/* one, or one for each CPU */
	size_t			nr_sheets;
	struct sheet		*regions;	/* sorted by name */
	size_t			nr_regions;
};

void results_init(struct results *results, const struct event_list *events, size_t nr_sheets);

/* Add a run: a tally for each supported event. No outcome is better than @at_best. */
void results_add(const struct results *results, struct sheet *sheet, const struct tally *tallies,
		 enum outcome at_best);
void results_add_regions(struct results *results, const struct regions *regions,
			 enum outcome at_best);

/* Forget the runs of the sheets, to start an interval. */
void results_clear(struct results *results);

#endif /* STAT_RESULTS_H */
