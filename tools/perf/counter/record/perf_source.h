/* SPDX-License-Identifier: GPL-2.0 */
/*
 * Sampling by perf_events. An event that is inherited must be bound to one CPU to have
 * a ring, so each request of the plan is opened for each thread and each CPU.
 */
#ifndef RECORD_PERF_SOURCE_H
#define RECORD_PERF_SOURCE_H

#include "record/perf_merge.h"

/* Zero it, and fill in @events and @records.pipeline. Until it is opened, it has no counters. */
struct perf_source {
	struct event_set events;
	struct perf_plan plan;
	struct perf_merge merge;
	struct perf_records records;

	struct perf_fd {
		const struct perf_request *request;
		int fd, cpu;
		uint64_t lost;		/* as last seen */
	} *fds;
	size_t nr;
	uint64_t lost;			/* @records.lost, when the losses were last counted */
	bool clock_is_unsure;		/* the last round has changed it */
	bool has_stopped;
};

/* On the resolved target of @options. The counters are off. */
bool perf_source_open(struct perf_source *source, struct sampling_options *options,
		      struct perf_counter_error *error);
void perf_source_switch(struct perf_source *source, bool on);

/* Return: the time up to which records can be delivered in their final order. */
uint64_t perf_source_settled(struct perf_source *source);
void perf_source_deliver(struct perf_source *source, uint64_t until);
void perf_source_end_round(struct perf_source *source);

/* Delivers what a wall clock owes. Switching off does so too. */
void perf_source_flush(struct perf_source *source);

/* Return: a descriptor that is readable when a round is due at once, or -1. */
static inline int perf_source_timer(const struct perf_source *source)
{
	return source->records.wall.event ? source->records.wall.timer : -1;
}

/* Return: how long to wait, at most, before the next round. */
static inline int perf_source_round_ms(const struct perf_source *source)
{
	return source->records.short_tasks.round_ms;
}

/* Says what the recording lacks, and tells @target what the counters could not follow. */
void perf_source_close(struct perf_source *source, struct target *target);

#endif /* RECORD_PERF_SOURCE_H */
