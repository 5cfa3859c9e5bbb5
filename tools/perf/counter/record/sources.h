/* SPDX-License-Identifier: GPL-2.0 */
/*
 * Where the records of a recording come from: perf_counter, perf_events, or both.
 * Either gives the pipeline records in perf_counter's form, in order of time.
 */
#ifndef RECORD_SOURCES_H
#define RECORD_SOURCES_H

#include "record/core_source.h"
#include "record/perf_source.h"

/* Zero it. A source with no events is not used. */
struct sources {
	struct core_source core;
	struct perf_source perf;
	struct pipeline *pipeline;
};

/*
 * On the resolved target of @options, or die. The counters are off. @events gets
 * their description, and @pipeline, once it has been started, their records.
 */
void sources_open(struct sources *sources, struct sampling_options *options, struct events *events,
		  struct pipeline *pipeline);
void sources_switch(struct sources *sources, bool on);

/* Passes on what has come. After the counters have been switched off, that is all. */
void sources_drain(struct sources *sources);

/* Passes on the samples that a wall clock owes to threads that are waiting. */
void sources_flush(struct sources *sources);

/* Says what the recording lacks, and tells @target what the counters could not follow. */
void sources_close(struct sources *sources, struct target *target);

#endif /* RECORD_SOURCES_H */
