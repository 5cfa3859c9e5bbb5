/* SPDX-License-Identifier: GPL-2.0 */
/* Gives the pipeline the records of perf_events, in the form of perf_counter's. */
#ifndef RECORD_PERF_RECORDS_H
#define RECORD_PERF_RECORDS_H

#include "record/perf_plan.h"
#include "record/perf_wall.h"
#include "record/pipeline.h"
#include "record/short_tasks.h"

/* Zero it and set the first two. */
struct perf_records {
	struct pipeline *pipeline;
	const struct perf_plan *plan;

	struct hash requests;		/* by the ids of their events */
	struct short_tasks short_tasks;
	struct perf_wall wall;
	uint64_t lost;			/* records of any kind, as the rings have told */
	uint64_t too_deep;		/* stacks that go on past their copies */
	struct hash in_exec;		/* the threads that have mapped nothing since theirs */
	bool was_revoked;		/* one of those was let go */
};

/* Has the samples of @event, a wall clock, made from the records that come. */
void perf_records_use_wall(struct perf_records *records, const struct perf_counter_event *event,
			   const struct target *target);

/* Takes records in order of time. */
void perf_records_add(struct perf_records *records, const struct perf_event_header *record,
		      uint64_t time, int cpu);

/* So many records of @request were dropped. */
void perf_records_lose(struct perf_records *records, const struct perf_request *request,
		       uint64_t nr);
void perf_records_free(struct perf_records *records);

#endif /* RECORD_PERF_RECORDS_H */
