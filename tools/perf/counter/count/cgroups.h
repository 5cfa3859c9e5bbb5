/* SPDX-License-Identifier: GPL-2.0 */
/* Giving the events of stat their cgroups. */
#ifndef STAT_CGROUPS_H
#define STAT_CGROUPS_H

#include "count/events.h"

/* For -G. If it names one cgroup, the events that are added later are of that too. */
void events_put_in_cgroups(struct event_list *events, const struct cgroup_choice *choice);

/* For --for-each-cgroup: have all the events once for each cgroup of @list. */
void events_repeat_for_cgroups(struct event_list *events, const char *list);

/* Die of an event that its cgroup cannot have. */
void events_check_cgroups(const struct event_list *events);

#endif /* STAT_CGROUPS_H */
