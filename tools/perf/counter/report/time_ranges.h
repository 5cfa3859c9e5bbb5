/* SPDX-License-Identifier: GPL-2.0 */
/* The argument of --time, in the forms that perf takes. */
#ifndef REPORT_TIME_RANGES_H
#define REPORT_TIME_RANGES_H

#include <sys/param.h>

#include "perf_data/events.h"

/* In nanoseconds. */
struct time_range {
	uint64_t start, end;
	bool excludes_end;	/* so that a sample between two slices is in only one */
};

/* They are in order, and do not touch. */
struct time_ranges {
	struct time_range *list;
	size_t nr;
};

struct seconds {
	char text[24];
};

struct seconds seconds_of(uint64_t time);
void time_ranges_parse(struct time_ranges *ranges, const char *text, struct time_range whole);
bool time_ranges_have(const struct time_ranges *ranges, uint64_t time);
uint64_t time_ranges_overlap(const struct time_ranges *ranges, struct time_range span);

/* Return: what @a and @b have in common. It does not end after its start if that is nothing. */
static inline struct time_range common_time(struct time_range a, struct time_range b)
{
	return (struct time_range){ .start = MAX(a.start, b.start), .end = MIN(a.end, b.end) };
}

/* Return: the @length of time that ends at @end. */
static inline struct time_range time_until(uint64_t end, uint64_t length)
{
	return (struct time_range){ .start = end - MIN(length, end), .end = end };
}

/* Return: the time that @sample stands for, which is a moment unless it is a wall clock's. */
static inline struct time_range span_of(const struct sample *sample)
{
	return time_until(sample->time, is_wall_clock(sample->event) ? sample->period : 0);
}

#endif /* REPORT_TIME_RANGES_H */
