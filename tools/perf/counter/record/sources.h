/* SPDX-License-Identifier: GPL-2.0 */
/*
 * The counters of a recording, and the one ring that they all write to. With one
 * ring, a mapping's record comes before the samples in it, whatever their CPUs.
 */
#ifndef RECORD_SOURCES_H
#define RECORD_SOURCES_H

#include <perf_counter/ring.h>

#include "record/options.h"

/* One event at one site, with the threads that it has spread to. */
struct source {
	size_t event;
	int fd;
	uint64_t lost, lost_weight;	/* as last seen */
};

struct sources {
	struct perf_counter_event *events;
	size_t nr_events;
	struct source *list;		/* the first has the ring */
	size_t nr;
	struct perf_counter_ring *ring;
};

/* On the resolved target of @options, or die. The counters are off. */
void sources_open(struct sources *sources, struct sampling_options *options);
void sources_control(const struct sources *sources, unsigned long request);

/* Return: how many samples @source has lost since the last call, and their *@weight. */
uint64_t source_new_losses(struct source *source, uint64_t *weight);

/* Tells @target what the counters could not follow. */
void sources_close(struct sources *sources, struct target *target);

#endif /* RECORD_SOURCES_H */
