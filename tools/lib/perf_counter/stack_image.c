// SPDX-License-Identifier: (LGPL-2.1 OR BSD-2-Clause)
/*
 * A thread's stacks, put together from the parts that have changed.
 *
 * An image has an area for each of the stacks, with room for it to grow. The
 * parts come before the record that says where the stacks now are, so one that
 * lies in no area waits for that. Where areas overlap, they agree.
 */
#include <errno.h>
#include <perf_counter/ring.h>
#include <stdbool.h>
#include <stddef.h>
#include <stdlib.h>
#include <string.h>
#include <sys/param.h>

#define NR_STACKS	3
#define MIN_HEADROOM	4096
#define MAX_OVERHANG	128

struct area {
	__u64	start, end;
	char	*bytes;
};

struct perf_counter_stack_image {
	struct area	areas[NR_STACKS];
	char		*waiting;		/* USER_STACK records */
	size_t		waiting_size, waiting_room;
};

struct perf_counter_stack_image *perf_counter_stack_image_new(void)
{
	return calloc(1, sizeof(struct perf_counter_stack_image));
}

void perf_counter_stack_image_free(struct perf_counter_stack_image *image)
{
	if (!image)
		return;
	for (int i = 0; i < NR_STACKS; i++)
		free(image->areas[i].bytes);
	free(image->waiting);
	free(image);
}

static bool covers(const struct area *area, __u64 start, __u64 end)
{
	return area->start <= start && end <= area->end;
}

static void copy_overlap(struct area *to, const struct area *from)
{
	__u64 start = MAX(to->start, from->start), end = MIN(to->end, from->end);

	if (start < end)
		memcpy(to->bytes + (start - to->start), from->bytes + (start - from->start),
		       end - start);
}

static struct area area_of(const struct perf_counter_stack_event *record)
{
	return (struct area){
		record->address, record->address + record->header.size - sizeof(*record),
		(char *)record->data,
	};
}

static void write_part(struct perf_counter_stack_image *image, const struct area *part)
{
	for (int i = 0; i < NR_STACKS; i++)
		copy_overlap(&image->areas[i], part);
}

static int keep_waiting(struct perf_counter_stack_image *image,
			const struct perf_counter_stack_event *record)
{
	size_t size = image->waiting_size + record->header.size;

	if (size > image->waiting_room) {
		char *waiting = realloc(image->waiting, 2 * size);

		if (!waiting)
			return -ENOMEM;
		image->waiting = waiting;
		image->waiting_room = 2 * size;
	}
	memcpy(image->waiting + image->waiting_size, record, record->header.size);
	image->waiting_size = size;
	return 0;
}

/* Return: an area of @image that covers the range, or NULL. */
static struct area *find_area(struct perf_counter_stack_image *image, __u64 start, __u64 end)
{
	for (int i = 0; i < NR_STACKS; i++) {
		if (covers(&image->areas[i], start, end))
			return &image->areas[i];
	}
	return NULL;
}

int perf_counter_stack_image_write(struct perf_counter_stack_image *image,
				   const struct perf_counter_stack_event *record)
{
	struct area part;

	if (record->header.type != PERF_COUNTER_EVENT_USER_STACK)
		return -ENOMSG;
	if (record->header.size < sizeof(*record) || record->header.size % 8)
		return -EBADMSG;
	part = area_of(record);

	/* It must not overtake one that waits, which it may replace. */
	if (image->waiting_size || !find_area(image, part.start, part.end))
		return keep_waiting(image, record);
	write_part(image, &part);
	return 0;
}

/* Gives @image new areas for the stacks in @ranges, with what the old ones held of them. */
static int move_areas(struct perf_counter_stack_image *image,
		      const struct perf_counter_stack_range *ranges)
{
	struct area areas[NR_STACKS] = {};

	for (int i = 0; i < NR_STACKS; i++) {
		__u64 start = ranges[i].start, end = ranges[i].end;

		if (start == end)
			continue;
		start -= MIN(start, MAX(end - start, MIN_HEADROOM));
		/* Parts are of whole blocks, and the last may reach past the stack's end. */
		end = MAX(end, end + MAX_OVERHANG);
		areas[i] = (struct area){ start, end, calloc(1, end - start) };
		if (!areas[i].bytes) {
			while (i--)
				free(areas[i].bytes);
			return -ENOMEM;
		}
		for (int old = 0; old < NR_STACKS; old++)
			copy_overlap(&areas[i], &image->areas[old]);
	}
	for (int i = 0; i < NR_STACKS; i++) {
		free(image->areas[i].bytes);
		image->areas[i] = areas[i];
	}
	return 0;
}

static void write_waiting(struct perf_counter_stack_image *image)
{
	for (size_t at = 0; at < image->waiting_size;) {
		const struct perf_counter_stack_event *record = (void *)(image->waiting + at);
		struct area part = area_of(record);

		write_part(image, &part);
		at += record->header.size;
	}
	free(image->waiting);
	image->waiting = NULL;
	image->waiting_size = 0;
	image->waiting_room = 0;
}

int perf_counter_stack_image_read_all(struct perf_counter_stack_image *image,
				      const struct perf_counter_state_event *record,
				      struct perf_counter_stack stacks[NR_STACKS])
{
	const size_t offset = offsetof(struct perf_counter_state_event, stacks);
	struct perf_counter_stack_range ranges[NR_STACKS] = {};
	bool must_move = false;

	if (record->header.type != PERF_COUNTER_EVENT_USER_STATE)
		return -ENOMSG;
	if (record->header.size < sizeof(*record))
		return -EBADMSG;
	memcpy(ranges, (const char *)record + offset,
	       MIN(record->header.size - offset, sizeof(ranges)));
	for (int i = 0; i < NR_STACKS; i++) {
		__u64 start = ranges[i].start, end = ranges[i].end;

		if (end < start || end - start > PERF_COUNTER_MAX_STACK_SIZE)
			return -EBADMSG;
		must_move |= start < end && !find_area(image, start, end);
	}
	if (must_move && move_areas(image, ranges))
		return -ENOMEM;
	if (image->waiting)
		write_waiting(image);

	for (int i = 0; i < NR_STACKS; i++) {
		__u64 start = ranges[i].start, end = ranges[i].end;
		const struct area *area = start < end ? find_area(image, start, end) : NULL;

		stacks[i] = (struct perf_counter_stack){
			start, end - start, area ? area->bytes + (start - area->start) : NULL,
		};
	}
	return 0;
}

int perf_counter_stack_image_read(struct perf_counter_stack_image *image,
				  const struct perf_counter_state_event *record,
				  struct perf_counter_stack stacks[2])
{
	struct perf_counter_stack all[NR_STACKS];
	int result = perf_counter_stack_image_read_all(image, record, all);

	if (!result)
		memcpy(stacks, all, 2 * sizeof(*stacks));
	return result;
}
