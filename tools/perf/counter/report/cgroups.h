/* SPDX-License-Identifier: GPL-2.0 */
/* The paths of a recording's cgroups. */
#ifndef REPORT_CGROUPS_H
#define REPORT_CGROUPS_H

#include "perf_data/events.h"

/* Zeroed, it is empty. */
struct cgroup_paths {
	struct hash by_id;
	struct strings paths;
};

/* Takes a PERF_RECORD_CGROUP. Return: false if it is damaged. */
bool cgroup_paths_add(struct cgroup_paths *paths, const struct perf_event_header *record);

/* Equal paths are equal pointers, so a cgroup that was made anew goes with its namesake. */
const char *cgroup_path(const struct cgroup_paths *paths, uint64_t id);

void cgroup_paths_free(struct cgroup_paths *paths);

#endif /* REPORT_CGROUPS_H */
