// SPDX-License-Identifier: GPL-2.0
/*
 * A sample means something only after the mapping that it lies in, which may
 * have come through another ring. In each round the recorder empties every
 * ring. So when a round ends, nothing can still come that is older than the
 * newest record of the round before, and all up to that time can go.
 */
#include <stdlib.h>

#include "perf_data/order.h"

/* Bounds the memory for a file that has no rounds. */
#define MAX_HELD	(64 << 20)

struct entry {
	uint64_t time;
	size_t offset;		/* in order->records */
};

static int compare_entries(const void *left, const void *right)
{
	const struct entry *a = left, *b = right;

	return compare_u64(a->time, b->time) ?: compare_u64(a->offset, b->offset);
}

static void sort_entries(struct entry *entries, size_t nr)
{
	for (size_t i = 1; i < nr; i++) {
		if (entries[i].time < entries[i - 1].time) {
			qsort(entries, nr, sizeof(*entries), compare_entries);
			return;
		}
	}
}

static void deliver_until(struct order *order, uint64_t time)
{
	size_t nr = buffer_count(&order->entries, struct entry), kept = 0;
	struct entry *entries = (void *)order->entries.data;
	struct buffer held = order->records;

	sort_entries(entries, nr);
	order->records = order->spare;
	order->records.size = 0;
	for (size_t i = 0; i < nr; i++) {
		const struct perf_event_header *record = (void *)(held.data + entries[i].offset);

		if (entries[i].time <= time) {
			order->deliver(order->arg, record);
			continue;
		}
		entries[kept++] = (struct entry){ entries[i].time, order->records.size };
		buffer_add(&order->records, record, record->size);
	}
	order->entries.size = kept * sizeof(*entries);
	order->spare = held;
}

static void deliver_older_half(struct order *order)
{
	size_t nr = buffer_count(&order->entries, struct entry);
	struct entry *entries = (void *)order->entries.data;

	sort_entries(entries, nr);
	deliver_until(order, entries[nr / 2].time);
}

/* A record with a @time of 0 goes through at once. */
void order_add(struct order *order, const struct perf_event_header *record, uint64_t time)
{
	struct entry entry = { time, order->records.size };

	if (!time) {
		order->deliver(order->arg, record);
		return;
	}
	buffer_add(&order->entries, &entry, sizeof(entry));
	buffer_add(&order->records, record, record->size);
	if (time > order->latest)
		order->latest = time;
	if (order->records.size > MAX_HELD)
		deliver_older_half(order);
}

void order_end_round(struct order *order)
{
	deliver_until(order, order->settled);
	order->settled = order->latest;
}

void order_flush(struct order *order)
{
	deliver_until(order, UINT64_MAX);
}

void order_free(struct order *order)
{
	buffer_free(&order->records);
	buffer_free(&order->entries);
	buffer_free(&order->spare);
}
