/* SPDX-License-Identifier: GPL-2.0 */
/* The rings of perf_events, one for each CPU, read as one in order of time. */
#ifndef RECORD_PERF_MERGE_H
#define RECORD_PERF_MERGE_H

#include "record/perf_records.h"
#include "record/perf_ring.h"

/* Zero it. */
struct perf_merge {
	struct perf_ring *rings;
	size_t nr;
	size_t nr_cpus;		/* the first so many rings are all for different ones */
};

/* Maps rings for each CPU on which the target of @options can be sampled, or dies. */
void perf_merge_map(struct perf_merge *merge, const struct sampling_options *options,
		    size_t per_cpu);
void perf_merge_start(struct perf_merge *merge, const struct events *layout);

/*
 * Return: the time of the latest record that has been seen. Whatever a record up to
 * that time depends on, such as its mapping, is in some ring by now.
 */
uint64_t perf_merge_latest(struct perf_merge *merge);

/* Gives @records all that has come with a time up to @until. */
void perf_merge_deliver(struct perf_merge *merge, uint64_t until, struct perf_records *records);
void perf_merge_free(struct perf_merge *merge);

#endif /* RECORD_PERF_MERGE_H */
