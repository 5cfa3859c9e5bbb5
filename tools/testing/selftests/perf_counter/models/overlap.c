// SPDX-License-Identifier: GPL-2.0
/*
 * The kernel's own code for the ring, with writers that overlap for ever: each begins its
 * next record as soon as it has ended one, so none is ever alone. No machine could be
 * made to keep to that order. The ring is small, so records are lost unless data_head moves.
 */
#include <stdio.h>
#include <stdlib.h>

#include "buffer/ring.c"

#define MAX_WRITERS	64
#define ROUNDS		1000
#define ROUNDS_OF_ROOM	8

/* The 32 bits of a position wrap on the way. */
#define START		(BIT(32) - 100 * sizeof(u64))

static struct perf_counter_mmap_page page;
static u64 records[MAX_WRITERS * ROUNDS_OF_ROOM];
static struct perf_counter_ring ring;

/* Each record is its own position. Returns false if one is not whole. */
static bool read_all(void)
{
	for (; page.data_tail < page.data_head; page.data_tail += sizeof(u64))
		if (records[page.data_tail % ring.size / sizeof(u64)] != page.data_tail)
			return false;
	return page.data_tail == page.data_head;
}

static bool finish(s64 place)
{
	u64 record = START + (u32)(upper_32_bits(place) - START);

	ring_copy_in(&ring, upper_32_bits(place), &record, sizeof(record));
	ring_commit(&ring, place);
	return read_all();
}

static void shuffle(s64 *places, int nr)
{
	for (int i = 1; i < nr; i++) {
		int other = rand() % (i + 1);
		s64 place = places[i];

		places[i] = places[other];
		places[other] = place;
	}
}

static bool loses_nothing(int nr, bool shuffled)
{
	s64 places[MAX_WRITERS];
	bool good = true;

	page = (struct perf_counter_mmap_page){ .data_head = START, .data_tail = START };
	ring = (struct perf_counter_ring){
		.data = records, .page = &page, .size = nr * ROUNDS_OF_ROOM * sizeof(u64),
		.shared = true, .state = START << 32, .head = START,
	};
	memset(records, 0, sizeof(records));

	for (int round = 0; round <= ROUNDS; round++) {
		for (int i = 0; i < nr && good; i++)
			good = (!round || finish(places[i])) &&
			       (round == ROUNDS || ring_begin(&ring, sizeof(u64), &places[i]));
		if (shuffled && good)
			shuffle(places, nr);
	}
	return good && page.data_tail == START + ROUNDS * nr * sizeof(u64);
}

int main(void)
{
	int nr_tests = 0, failed = 0;

	for (int nr = 2; nr <= MAX_WRITERS; nr *= 2) {
		for (int shuffled = 0; shuffled < 2; shuffled++) {
			bool good = loses_nothing(nr, shuffled);

			printf("%sok %d overlap.%d_writers_%s\n", good ? "" : "not ", ++nr_tests,
			       nr, shuffled ? "shuffled" : "in_order");
			failed += !good;
		}
	}
	printf("1..%d\n", nr_tests);
	return !!failed;
}
