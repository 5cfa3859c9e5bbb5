/* SPDX-License-Identifier: GPL-2.0 */
/* When each thread was in which stack. */
#ifndef REPORT_TIMELINE_H
#define REPORT_TIMELINE_H

#include "report/time_ranges.h"
#include "report/tree.h"

/* It starts where it ends unless the event is a clock. */
struct span {
	uint64_t start, end;
	uint64_t weight;
	const struct node *stack;
};

struct track {
	uint32_t pid, tid;
	const char *command;	/* the last that it had */
	struct buffer spans;	/* in no order */
};

/* Zeroed, it is empty. */
struct timeline {
	struct track **tracks;
	size_t nr_tracks;
	struct hash by_tid;
};

void timeline_add(struct timeline *timeline, const struct sample *sample, const char *command,
		  struct span span, const struct time_ranges *chosen);
void timeline_free(struct timeline *timeline);

/* Return: whether a period of @event is in nanoseconds. */
static inline bool counts_time(const struct event *event)
{
	return is_wall_clock(event) || (event->attr.type == PERF_TYPE_SOFTWARE &&
					(event->attr.config == PERF_COUNT_SW_CPU_CLOCK ||
					 event->attr.config == PERF_COUNT_SW_TASK_CLOCK));
}

#endif /* REPORT_TIMELINE_H */
