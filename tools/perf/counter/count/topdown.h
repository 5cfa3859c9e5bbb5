/* SPDX-License-Identifier: GPL-2.0 */
/* The first level of the top-down method: what became of the core's issue slots. */
#ifndef STAT_TOPDOWN_H
#define STAT_TOPDOWN_H

#include "count/results.h"

#define TOPDOWN_INPUTS	6
#define TOPDOWN_KINDS	3

struct topdown {
	/* One for each kind of core. */
	struct topdown_core {
		const struct recipe	*recipe;
		size_t			inputs[TOPDOWN_INPUTS];	/* places among the events */
		size_t			second_cycles;		/* 0 unless it has two groups */
	} cores[TOPDOWN_KINDS];
	size_t nr_cores;
};

/*
 * Append the groups that this machine needs, or die. With @beside_watchdog, they leave a
 * counter free.
 */
void topdown_add_events(struct topdown *topdown, struct event_list *events, bool beside_watchdog);

/* The name of the share that stands beside @event, or NULL. */
const char *topdown_share(const struct topdown *topdown, const struct sheet *sheet, size_t event,
			  double *percent);

#endif /* STAT_TOPDOWN_H */
