/* SPDX-License-Identifier: GPL-2.0 */
/*
 * Turns a thread's spans into the samples that a viewer takes. Those have no length: each
 * is drawn up to the next, and counts only if it lies in the range that is selected.
 */
#ifndef REPORT_TRACK_ROWS_H
#define REPORT_TRACK_ROWS_H

#include "report/timeline.h"

struct track_row {
	uint64_t time;
	uint64_t weight;
	const struct node *stack;	/* NULL where the thread has no samples */
};

/* In nanoseconds. */
struct track_scale {
	struct time_range whole;
	uint64_t interval;		/* the usual time from one sample to the next */
};

struct track_scale track_scale_of(const struct timeline *timeline, const struct event *event);
void track_rows(const struct track *track, const struct track_scale *scale, struct buffer *rows);

#endif /* REPORT_TRACK_ROWS_H */
