// SPDX-License-Identifier: GPL-2.0
#include <stdlib.h>

#include "report/timeline.h"
#include "util/util.h"

static struct track *track_of(struct timeline *timeline, const struct sample *sample)
{
	struct track *track = hash_find(&timeline->by_tid, sample->pid, sample->tid);

	if (!track) {
		track = xcalloc(1, sizeof(*track));
		*track = (struct track){ .pid = sample->pid, .tid = sample->tid };
		hash_insert(&timeline->by_tid, sample->pid, sample->tid, track);
		timeline->tracks = grow_array(timeline->tracks, timeline->nr_tracks, sizeof(track));
		timeline->tracks[timeline->nr_tracks++] = track;
	}
	return track;
}

/* A thread that wakes only to sleep again in the same place takes one span for all of that. */
static void add_span(struct track *track, const struct span *span, bool is_wait)
{
	struct span *spans = (void *)track->spans.data;
	size_t nr = buffer_count(&track->spans, struct span);
	struct span *last = is_wait && nr ? &spans[nr - 1] : NULL;

	if (last && last->stack == span->stack && span->end > last->end &&
	    span->start <= last->end + (span->end - span->start) / 100) {
		last->end = span->end;
		last->weight += span->weight;
	} else {
		buffer_add(&track->spans, span, sizeof(*span));
	}
}

/* Of a wall clock's @span, only the parts within the @chosen times are added, if there are any. */
void timeline_add(struct timeline *timeline, const struct sample *sample, const char *command,
		  struct span span, const struct time_ranges *chosen)
{
	struct track *track = track_of(timeline, sample);
	bool is_wall = is_wall_clock(sample->event);
	bool is_wait = is_wall && sample->state != STATE_RUNNING;

	track->command = command;
	if (!is_wall || !chosen->nr)
		add_span(track, &span, is_wait);
	for (size_t i = 0; is_wall && i < chosen->nr; i++) {
		struct time_range part = common_time(chosen->list[i], span_of(sample));

		span = (struct span){ part.start, part.end, part.end - part.start, span.stack };
		if (part.end > part.start)
			add_span(track, &span, is_wait);
	}
}

void timeline_free(struct timeline *timeline)
{
	for (size_t i = 0; i < timeline->nr_tracks; i++)
		buffer_free(&timeline->tracks[i]->spans);
	free(timeline->tracks);
	hash_free(&timeline->by_tid, free);
}
