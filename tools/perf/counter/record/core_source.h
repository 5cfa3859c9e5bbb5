/* SPDX-License-Identifier: GPL-2.0 */
/* Sampling by perf_counter: the counters, and the rings that they write to. */
#ifndef RECORD_CORE_SOURCE_H
#define RECORD_CORE_SOURCE_H

#include "record/core_rings.h"
#include "record/event_set.h"
#include "record/pipeline.h"

/* Zero it and fill in @events. Until it is opened, it has no counters. */
struct core_source {
	struct event_set events;

	/* One event at one site, with the threads that it has spread to. */
	struct core_counter {
		const struct perf_counter_event *event;
		int fd;
		struct site site;
		uint64_t lost, lost_weight;	/* as last seen */
	} *counters;				/* the first has the first ring */
	size_t nr;
	size_t flushed;				/* of them, in a flush that is not over */
	struct core_rings rings;
	uint64_t lost, lost_other;		/* as the pipeline has been told */
};

/* On the resolved target of @options. The counters are off. */
bool core_source_open(struct core_source *source, struct sampling_options *options,
		      struct perf_counter_error *error);
void core_source_switch(const struct core_source *source, bool on);

/* Has a wall clock write what it owes. Return: false if it must be called again after a drain. */
bool core_source_flush(struct core_source *source);

/* Asks for the stacks of sleepers, as many as fit, so that they need not all come at once. */
void core_source_send_stacks(const struct core_source *source);
void core_source_count_losses(struct core_source *source, struct pipeline *pipeline);

/* Tells @target what the counters could not follow. */
void core_source_close(struct core_source *source, struct target *target);

#endif /* RECORD_CORE_SOURCE_H */
