// SPDX-License-Identifier: GPL-2.0
#include <fcntl.h>
#include <limits.h>
#include <stdlib.h>

#include "record/cgroups.h"
#include "target/cgroups.h"
#include "util/util.h"

static struct known_cgroup *get_cgroup(struct known_cgroups *cgroups, uint64_t id)
{
	struct known_cgroup *known = hash_find(&cgroups->by_id, id, 0);

	if (!known) {
		known = xcalloc(1, sizeof(*known));
		buffer_add(&cgroups->ids, &id, sizeof(id));
		known->id = id;
		known->number = buffer_count(&cgroups->ids, uint64_t);
		hash_insert(&cgroups->by_id, id, 0, known);
	}
	return known;
}

void known_cgroups_add(struct known_cgroups *cgroups, uint64_t id, const char *path, uint64_t time)
{
	struct known_cgroup *known = get_cgroup(cgroups, id);

	if (known->path || strlen(path) >= PATH_MAX)
		return;
	known->path = xstrdup(path);
	translate_cgroup(cgroups->translator, id, path, time);
}

void known_cgroups_add_child(struct known_cgroups *cgroups,
			     const struct perf_counter_cgroup_event *record)
{
	const struct known_cgroup *parent = hash_find(&cgroups->by_id, record->parent_id, 0);
	char *path;

	if (!parent || !parent->path)
		return;
	path = xasprintf("%s/%s", parent->path[1] ? parent->path : "", record->name);
	known_cgroups_add(cgroups, record->id, path, record->time);
	free(path);
}

static void add_existing(const char *root, const char *path, void *arg)
{
	union {
		struct file_handle handle;
		char room[sizeof(struct file_handle) + sizeof(uint64_t)];
	} found = { .handle.handle_bytes = sizeof(uint64_t) };
	char *whole = xasprintf("%s%s", root, path);
	uint64_t id;
	int mount;

	if (!name_to_handle_at(AT_FDCWD, whole, &found.handle, &mount, 0)) {
		memcpy(&id, found.handle.f_handle, sizeof(id));
		known_cgroups_add(arg, id, path, 0);
	}
	free(whole);
}

void known_cgroups_walk(struct known_cgroups *cgroups)
{
	cgroups->lacks_path = false;
	cgroups_walk(add_existing, cgroups);
}

/* No record tells of a cgroup that was made on another CPU, or by a thread that is not watched. */
static __attribute__((__noinline__)) void look_up(struct known_cgroups *cgroups, uint64_t id)
{
	cgroups->last = hash_find(&cgroups->by_id, id, 0);
	if (cgroups->last)
		return;
	cgroups->last = get_cgroup(cgroups, id);
	cgroups->lacks_path = true;
}

uint32_t known_cgroups_number(struct known_cgroups *cgroups, uint64_t id)
{
	if (!cgroups->last || cgroups->last->id != id)
		look_up(cgroups, id);
	return cgroups->last->number;
}

const struct raw_sample *known_cgroups_take(struct known_cgroups *cgroups,
					    const struct perf_counter_event_header *record)
{
	const uint64_t *id = (const void *)record + offsetof(struct raw_sample, nr);
	struct raw_sample *sample = raw_sample_without_word(&cgroups->sample, record);

	sample->cgroup = known_cgroups_number(cgroups, *id);
	return sample;
}

void known_cgroups_move_last(struct known_cgroups *cgroups, struct raw_sample *sample)
{
	size_t size = sample->header.size - sizeof(*sample);
	uint64_t id = sample->nr;

	known_cgroups_number(cgroups, id);
	memmove(&sample->nr, sample->chain, size);
	memcpy((char *)&sample->nr + size, &id, sizeof(id));
}
