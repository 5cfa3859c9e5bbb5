// SPDX-License-Identifier: GPL-2.0
/* A counter that is cheap because it does not count must not get a figure. */
#include "bench.h"

#define FAULTS		1000
#define TRIES		5

static void cause_faults(void)
{
	const char *pages = untouched_pages(FAULTS);

	for (int i = 0; i < FAULTS; i++)
		touch(pages + i * PAGE_BYTES);
}

/* A piece of work for each event. A fork, the reads and interrupts may add half a piece. */
static const struct piece {
	void (*work)(void);
	__u64 count;
} piece_for[NR_EVENTS] = {
	[INSTRUCTIONS]	= { run_loop, 2 * LOOP_TURNS },
	[PAGE_FAULTS]	= { cause_faults, FAULTS },
	[CLOCK]		= { run_loop, 2 * LOOP_TURNS },
};

static bool is_right(enum event event, __u64 counted, int pieces)
{
	__u64 each = piece_for[event].count;

	/* Only in the emulator is the loop's time known. */
	if (!pieces || (event == CLOCK && !emulated))
		return !counted == !pieces;
	return counted - each * pieces <= each / 2;
}

static void require_right(enum event event, __u64 counted, int pieces)
{
	require(is_right(event, counted, pieces), "counted %llu where there were %llu", counted,
		piece_for[event].count * pieces);
}

/* @counted must be the instructions of run_loop(). */
void require_loop(__u64 counted)
{
	require_right(INSTRUCTIONS, counted, 1);
}

static void do_piece(void *event)
{
	piece_for[*(enum event *)event].work();
}

static __u64 count_pieces(int fd, struct setup setup, unsigned int places)
{
	__u64 before = read_count(fd);

	if (places & IN_CHILD)
		require(fork_and_wait(piece_for[setup.event].work), "cannot run a child");
	if (places & HERE && setup.scope == OF_SLEEPER)
		in_helper(do_piece, &setup.event);
	else if (places & HERE)
		do_piece(&setup.event);
	return read_count(fd) - before;
}

/* Each counter must see @pieces of those in @places. A try can be spoilt by a long interrupt. */
void require_counts(const struct counters *counters, unsigned int places, int pieces)
{
	const struct setup *setup = &counters->setup;

	for (int i = 0; i < counters->nr; i++) {
		__u64 counted = count_pieces(counters->fd[i], *setup, places);

		if (i && setup->flags & MIXED) {
			require(!counted == !pieces, "member %d counted %llu", i, counted);
			continue;
		}
		for (int try = 1; try < TRIES && !is_right(setup->event, counted, pieces); try++)
			counted = count_pieces(counters->fd[i], *setup, places);
		require_right(setup->event, counted, pieces);
	}
}

/* The same for run_loop() and the group of a leader that was opened with READ_GROUP. */
void require_group_counts(int leader, int nr)
{
	__u64 before[1 + PERF_COUNTER_MAX_MEMBERS], after[1 + PERF_COUNTER_MAX_MEMBERS];
	int tries = TRIES;

	do {
		must(read(leader, before, sizeof(before)));
		run_loop();
		must(read(leader, after, sizeof(after)));
	} while (!is_right(INSTRUCTIONS, after[1] - before[1], 1) && --tries);

	require(after[0] == (__u64)nr, "a group of %d has %llu members", nr, after[0]);
	for (int i = 1; i <= nr; i++)
		require_loop(after[i] - before[i]);
}

/* Count the samples that thread @tid took at addresses in [@from, @to). */
size_t count_samples(const struct ring *ring, pid_t tid, const void *from, const void *to)
{
	const struct sample *sample;
	__u64 head = *ring->head;
	size_t nr = 0;

	for (__u64 at = 0; at < head; at += sample->header.size) {
		sample = (const void *)(ring->data + at);
		require(sample->header.type == ring->sample_type &&
			sample->header.size >= sizeof(*sample),
			"the ring holds a record of type %u and size %u among its samples",
			sample->header.type, sample->header.size);
		nr += sample->tid == (__u32)tid &&
		      sample->ip >= (unsigned long)from && sample->ip < (unsigned long)to;
	}
	return nr;
}
