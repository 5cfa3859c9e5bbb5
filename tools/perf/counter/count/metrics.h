/* SPDX-License-Identifier: GPL-2.0 */
/* The ratio that stands beside a count. */
#ifndef STAT_METRICS_H
#define STAT_METRICS_H

#include "count/counters.h"

struct metric {
	const char	*unit;		/* NULL if there is no ratio */
	double		value;
	int		decimals;
	bool		percent;
};

struct metric metric_of(const struct counters *counters, size_t event, size_t column,
			double elapsed_ns);

#endif /* STAT_METRICS_H */
