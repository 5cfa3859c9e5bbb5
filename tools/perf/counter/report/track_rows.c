// SPDX-License-Identifier: GPL-2.0
#include <stdlib.h>

#include "report/track_rows.h"
#include "util/util.h"

/* A wait that lasts the whole recording is cut into so many samples, however long that is. */
#define MAX_PIECES	100
#define MIN_INTERVAL	1000

static int compare_starts(const void *left, const void *right)
{
	const struct span *a = left, *b = right;

	return compare_u64(a->start, b->start) ?: compare_u64(a->end, b->end);
}

static int compare_times(const void *left, const void *right)
{
	return compare_u64(*(const uint64_t *)left, *(const uint64_t *)right);
}

static uint64_t median(struct buffer *times)
{
	size_t nr = buffer_count(times, uint64_t);

	if (!nr)
		return NSEC_PER_MSEC;
	qsort(times->data, nr, sizeof(uint64_t), compare_times);
	return ((uint64_t *)times->data)[nr / 2];
}

/* Also puts the spans of each track in order. */
struct track_scale track_scale_of(const struct timeline *timeline, const struct event *event)
{
	struct track_scale scale = { .whole.start = UINT64_MAX };
	uint64_t rate = event->attr.sample_period;
	struct buffer steps = {};

	for (size_t i = 0; i < timeline->nr_tracks; i++) {
		struct span *spans = (void *)timeline->tracks[i]->spans.data;
		size_t nr = buffer_count(&timeline->tracks[i]->spans, struct span);

		qsort(spans, nr, sizeof(*spans), compare_starts);
		for (size_t j = 0; j < nr; j++) {
			scale.whole.start = MIN(scale.whole.start, spans[j].start);
			scale.whole.end = MAX(scale.whole.end, spans[j].end);
			if (j && !counts_time(event))
				buffer_add(&steps, &(uint64_t){ spans[j].end - spans[j - 1].end },
					   sizeof(uint64_t));
		}
	}
	if (counts_time(event) && rate)
		scale.interval = event->attr.freq ? NSEC_PER_SEC / rate : rate;
	else
		scale.interval = median(&steps);
	scale.interval = MAX(scale.interval, MIN_INTERVAL);
	buffer_free(&steps);
	return scale;
}

/*
 * One graph changes from a sample to the next halfway between them. So a long @span has a
 * sample an interval before its end, and @pieces more before that.
 */
static void add_rows(struct buffer *rows, const struct span *span, uint64_t interval,
		     uint64_t pieces)
{
	uint64_t length = span->end - span->start;
	struct track_row row = { span->start, span->weight, span->stack };

	if (length / 2 > interval) {
		uint64_t step = (length - interval) / pieces;

		row.weight = (long double)span->weight * step / length;
		for (uint64_t i = 0; i < pieces; i++, row.time += step)
			buffer_add(rows, &row, sizeof(row));
		row.time = span->end - interval;
		row.weight = span->weight - pieces * row.weight;
	}
	buffer_add(rows, &row, sizeof(row));
}

/* Replaces what is in @rows. Their weights add up to those of the spans. */
void track_rows(const struct track *track, const struct track_scale *scale, struct buffer *rows)
{
	uint64_t piece = MAX((scale->whole.end - scale->whole.start) / MAX_PIECES, scale->interval);
	const struct span *spans = (void *)track->spans.data;
	uint64_t reached = 0;

	rows->size = 0;
	for (size_t i = 0; i < buffer_count(&track->spans, struct span); i++) {
		struct span span = spans[i];

		/* A period is not kept to the nanosecond, so spans overlap and leave small gaps. */
		span.start = MAX(span.start, reached);
		span.end = MAX(span.end, span.start);
		if (i && (span.start - reached) / 2 > scale->interval) {
			struct span gap = { .start = reached, .end = span.start };

			if (spans[i - 1].start == spans[i - 1].end)
				gap.start += scale->interval;
			add_rows(rows, &gap, scale->interval, 1);
		}
		add_rows(rows, &span, scale->interval, (span.end - span.start) / piece ?: 1);
		reached = span.end;
	}
}
