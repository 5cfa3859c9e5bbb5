// SPDX-License-Identifier: GPL-2.0
#include "report/cgroups.h"

bool cgroup_paths_add(struct cgroup_paths *paths, const struct perf_event_header *record)
{
	const struct cgroup_record *cgroup = (const void *)record;

	if (record->size <= sizeof(*cgroup) ||
	    !memchr(cgroup->path, '\0', record->size - sizeof(*cgroup)))
		return false;
	if (!hash_find(&paths->by_id, cgroup->id, 0))
		hash_insert(&paths->by_id, cgroup->id, 0,
			    (void *)strings_intern(&paths->paths, cgroup->path));
	return true;
}

const char *cgroup_path(const struct cgroup_paths *paths, uint64_t id)
{
	static const char unknown[] = "[unknown]";

	return hash_find(&paths->by_id, id, 0) ?: unknown;
}

void cgroup_paths_free(struct cgroup_paths *paths)
{
	hash_free(&paths->by_id, NULL);
	strings_free(&paths->paths);
}
