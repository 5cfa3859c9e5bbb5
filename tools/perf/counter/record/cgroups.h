/* SPDX-License-Identifier: GPL-2.0 */
/*
 * The cgroups of a recording, whose paths go into it. On its way through the pipeline a
 * sample has only its cgroup's number, in half a word that is otherwise zero. So it has the
 * layout of one without a cgroup.
 */
#ifndef RECORD_CGROUPS_H
#define RECORD_CGROUPS_H

#include "perf_data/translate.h"

struct known_cgroup {
	uint64_t id;
	uint32_t number;	/* from 1 */
	char *path;		/* or NULL */
};

/* Zero it and set @translator. */
struct known_cgroups {
	struct translator *translator;
	struct hash by_id;
	struct buffer ids;		/* by number */
	struct known_cgroup *last;
	bool lacks_path;		/* of one that has been sampled since the last walk */
	struct buffer sample;
};

/* Records those that exist. Call it with the counters on, so that none falls in between. */
void known_cgroups_walk(struct known_cgroups *cgroups);

/* Records a new one, as perf_counter or as perf_events tells of it. */
void known_cgroups_add_child(struct known_cgroups *cgroups,
			     const struct perf_counter_cgroup_event *record);
void known_cgroups_add(struct known_cgroups *cgroups, uint64_t id, const char *path, uint64_t time);

/* Return: what a raw sample has for the cgroup with this @id. */
uint32_t known_cgroups_number(struct known_cgroups *cgroups, uint64_t id);

static inline uint64_t known_cgroups_id(const struct known_cgroups *cgroups, uint32_t number)
{
	return ((const uint64_t *)cgroups->ids.data)[number - 1];
}

/* Return: @record, a sample with PERF_COUNTER_RECORD_CGROUP, as a raw one until the next call. */
const struct raw_sample *known_cgroups_take(struct known_cgroups *cgroups,
					    const struct perf_counter_event_header *record);

/* Moves the cgroup of such a @sample to its end, where perf.data has it. */
void known_cgroups_move_last(struct known_cgroups *cgroups, struct raw_sample *sample);

#endif /* RECORD_CGROUPS_H */
