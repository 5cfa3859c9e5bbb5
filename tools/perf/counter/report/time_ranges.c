// SPDX-License-Identifier: GPL-2.0
#include <ctype.h>
#include <math.h>
#include <stdlib.h>

#include "report/time_ranges.h"
#include "util/util.h"

#define SPACES		" \t\n"
#define MAX_SECONDS	(UINT64_MAX / NSEC_PER_SEC - 1)

/* Return: @time as --time takes it. */
struct seconds seconds_of(uint64_t time)
{
	struct seconds seconds;

	snprintf(seconds.text, sizeof(seconds.text), "%llu.%09llu", time / NSEC_PER_SEC,
		 time % NSEC_PER_SEC);
	return seconds;
}

/* Each of the take functions moves *@at past what it has read. */
static bool take_char(const char **at, char wanted)
{
	bool found = **at == wanted;

	*at += found;
	return found;
}

/* A double has too few digits for the nanoseconds of a machine that has been up for months. */
static bool take_seconds(const char **at, uint64_t *time)
{
	uint64_t seconds = 0, unit = NSEC_PER_SEC;

	while (isdigit((unsigned char)**at) && seconds <= MAX_SECONDS)
		seconds = 10 * seconds + *(*at)++ - '0';
	*time = seconds * unit;
	if (take_char(at, '.')) {
		while (isdigit((unsigned char)**at) && (unit /= 10))
			*time += (*(*at)++ - '0') * unit;
	}
	return seconds <= MAX_SECONDS;
}

/* "START,STOP". One that is left out, or is 0, sets no limit. */
static bool take_times(const char **at, struct time_range *range)
{
	if (!take_seconds(at, &range->start) || !take_char(at, ','))
		return false;
	*at += strspn(*at, SPACES);
	if (!take_seconds(at, &range->end) || (**at && !strchr(SPACES, **at)))
		return false;
	range->end = range->end ?: UINT64_MAX;
	return range->start <= range->end;
}

static bool take_percent(const char **at, double *percent)
{
	const char *start = *at;

	*percent = strtod(start, (char **)at);
	return *at != start && take_char(at, '%');
}

/* "FROM%-TO%", "SIZE%/NUMBER", or "SIZE%" for the first slice. */
static bool take_slice(const char **at, struct time_range *range, struct time_range whole)
{
	long double length = whole.end - whole.start;
	double from, to;

	if (!take_percent(at, &from))
		return false;
	if (!take_char(at, '-')) {
		double number = take_char(at, '/') ? strtol(*at, (char **)at, 10) : 1;

		to = from * number;
		from *= number - 1;
	} else if (!take_percent(at, &to)) {
		return false;
	}
	if (!(from >= 0 && from < to && to <= 100))
		return false;
	range->start = whole.start + (uint64_t)roundl(length * from / 100);
	range->end = whole.start + (uint64_t)roundl(length * to / 100);
	range->excludes_end = range->end != whole.end;
	return !**at || take_char(at, ',');
}

static int compare_starts(const void *left, const void *right)
{
	const struct time_range *a = left, *b = right;

	return compare_u64(a->start, b->start);
}

static void join_those_that_touch(struct time_ranges *ranges)
{
	struct time_range *last = ranges->list;

	qsort(ranges->list, ranges->nr, sizeof(*last), compare_starts);
	for (const struct time_range *next = last + 1; next < ranges->list + ranges->nr; next++) {
		if (next->start > last->end)
			*++last = *next;
		else if (next->end > last->end)
			*last = (struct time_range){ last->start, next->end, next->excludes_end };
	}
	ranges->nr = last - ranges->list + 1;
}

/* Percentages are of @whole. Dies if @text is wrong. The caller frees ranges->list. */
void time_ranges_parse(struct time_ranges *ranges, const char *text, struct time_range whole)
{
	const char *at = text + strspn(text, SPACES);
	bool in_percent = strchr(text, '%');

	*ranges = (struct time_ranges){};
	do {
		struct time_range range = {};

		if (in_percent && !take_slice(&at, &range, whole))
			die("--time: '%s' is not a list of slices within 100%%, such as %s", text,
			    "10%/2 or 0%-10%,30%-40%");
		if (!in_percent && !take_times(&at, &range))
			die("--time: '%s' is neither START,STOP in seconds, %s", text,
			    "with the earlier first, nor a slice such as 10%-20%");
		ranges->list = grow_array(ranges->list, ranges->nr, sizeof(range));
		ranges->list[ranges->nr++] = range;
		at += strspn(at, SPACES);
	} while (*at);
	join_those_that_touch(ranges);
}

bool time_ranges_have(const struct time_ranges *ranges, uint64_t time)
{
	for (size_t i = 0; i < ranges->nr; i++) {
		const struct time_range *range = &ranges->list[i];

		if (time < range->end || (time == range->end && !range->excludes_end))
			return time >= range->start;
	}
	return false;
}

/* Return: how much of @span is in @ranges. */
uint64_t time_ranges_overlap(const struct time_ranges *ranges, struct time_range span)
{
	uint64_t length = 0;

	for (size_t i = 0; i < ranges->nr; i++) {
		struct time_range part = common_time(ranges->list[i], span);

		length += part.end > part.start ? part.end - part.start : 0;
	}
	return length;
}
