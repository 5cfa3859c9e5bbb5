/* SPDX-License-Identifier: GPL-2.0 */
/* The way of each record from a source: to its callers and names, and into perf.data's form. */
#ifndef RECORD_PIPELINE_H
#define RECORD_PIPELINE_H

#include "record/cgroups.h"
#include "record/code_copier.h"
#include "record/kernel.h"
#include "record/spool.h"
#include "record/wakers.h"

struct pipeline {
	struct translator translator;
	struct machine machine;
	struct running_kernel kernel;
	struct callers callers;
	struct spool *spool;	/* or NULL */
	struct code_copier copier;
	const struct space *space;	/* of the last stack, or NULL if the machine has changed */
	uint32_t space_pid;
	struct wakers wakers;
	struct known_cgroups cgroups;
	struct hash early_ids;	/* build IDs of the files in the snapshot, by device and inode */
	uint64_t wall_id;	/* of the event that is a wall clock, or 0 */
	bool unwinds, has_cgroups;
	bool joins_rounds;	/* set it if they are very short */
	uint64_t round_ended, wall_round_ended;
	bool throttled;
	uint64_t lost, lost_other;	/* samples, and other records */
};

/* @spool is what @sink writes to, or NULL if no work can be left for later. */
void pipeline_start(struct pipeline *pipeline, const struct events *events,
		    const struct record_sink *sink, struct spool *spool);

/* A perf_counter_record_fn. */
int pipeline_add(const struct perf_counter_event_header *record, void *pipeline);

/*
 * A run_fn, for a pipeline with a spool and no wall clock. Most of perf_counter's records need
 * only another header, so they get that in the ring, and go from there to the file.
 */
size_t pipeline_add_run(void *pipeline, void *records, size_t size, uint64_t until);

/* The kernel has dropped @nr more samples of the nth @event, or @nr more other records. */
void pipeline_lose_samples(struct pipeline *pipeline, size_t event, uint64_t nr, uint64_t weight);
void pipeline_lose_records(struct pipeline *pipeline, uint64_t nr);

/* The rings have been emptied once more. */
void pipeline_end_round(struct pipeline *pipeline);

/* Passes on the samples that still wait for their callers. */
void pipeline_end(struct pipeline *pipeline);

#endif /* RECORD_PIPELINE_H */
