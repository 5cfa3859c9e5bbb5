/* SPDX-License-Identifier: GPL-2.0 */
/* Opening one counter on a site, which may be a cgroup's part of a CPU. */
#ifndef TARGET_SITE_H
#define TARGET_SITE_H

#include <perf_counter/pmu.h>

#include "target/target.h"

/* @site, limited to the cgroup that -G gives the nth @event. */
static inline struct site site_of_event(const struct target *target, struct site site, size_t event)
{
	site.cgroup = cgroup_of_event(&target->cgroups, event);
	return site;
}

/* As perf_counter_event_open() and perf_counter_attr_open(). */
int site_open_event(const struct site *site, struct perf_counter_event *event, int group_fd,
		    struct perf_counter_error *error);
int site_open_attr(const struct site *site, const struct perf_event_attr *attr, int group_fd,
		   struct perf_counter_error *error);

#endif /* TARGET_SITE_H */
