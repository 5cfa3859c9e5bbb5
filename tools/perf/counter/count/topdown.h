/* SPDX-License-Identifier: GPL-2.0 */
/* The first level of the top-down method: what became of the core's issue slots. */
#ifndef STAT_TOPDOWN_H
#define STAT_TOPDOWN_H

#include "count/results.h"

struct topdown {
	/* One for each kind of core. */
	struct topdown_group {
		const struct recipe	*recipe;
		size_t			first;		/* among the events */
	} groups[2];
	size_t nr_groups;
};

/* Append the groups that this machine needs, or die. */
void topdown_add_events(struct topdown *topdown, struct event_list *events);

/* The name of the share that stands beside @event, or NULL. */
const char *topdown_share(const struct topdown *topdown, const struct sheet *sheet, size_t event,
			  double *percent);

#endif /* STAT_TOPDOWN_H */
