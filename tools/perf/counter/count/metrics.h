/* SPDX-License-Identifier: GPL-2.0 */
/* The ratio that stands beside a count. */
#ifndef STAT_METRICS_H
#define STAT_METRICS_H

#include "count/topdown.h"

struct metric {
	const char	*unit;		/* NULL if there is no ratio */
	double		value;
	int		decimals;
	bool		percent;
};

struct metric metric_of(const struct event_list *events, const struct topdown *topdown,
			const struct sheet *sheet, size_t event, double elapsed_ns);

#endif /* STAT_METRICS_H */
