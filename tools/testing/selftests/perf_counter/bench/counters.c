// SPDX-License-Identifier: GPL-2.0
/*
 * The same counter from either side, and the checks that it counts. The two
 * agree on the numbers of events, on what read() gives and on a sample's layout.
 */
#include <string.h>
#include <sys/mman.h>
#include <sys/syscall.h>
#include <linux/perf_event.h>

#include "bench.h"

/* What reading and interrupts may add to the count of a loop. */
#define SLACK		LOOP_TURNS
#define TRIES		5

#define OUR_IP_AND_TID	(PERF_COUNTER_RECORD_IP | PERF_COUNTER_RECORD_TID)

struct call prepare_call(enum side side, struct request request)
{
	const struct perf_counter_hw_event ours = {
		.config = request.config,
		.irq_period = request.period,
		.record_type = request.period ? OUR_IP_AND_TID : 0,
		.read_format = request.read_group ? PERF_COUNTER_FORMAT_GROUP : 0,
		.inherit = request.inherit,
		.nmi = request.nmi,
	};
	const struct perf_event_attr peer = {
		.size = sizeof(peer),
		.type = request.config >> PERF_COUNTER_TYPE_SHIFT,
		.config = request.config & PERF_COUNTER_ID_MASK,
		.sample_period = request.period,
		.sample_type = request.period ? PERF_SAMPLE_IP | PERF_SAMPLE_TID : 0,
		.read_format = request.read_group ? PERF_FORMAT_GROUP : 0,
		.inherit = request.inherit,
	};
	struct call call = { .number = side == OURS ? PERF_COUNTER_NR_OPEN : SYS_perf_event_open };

	if (side == OURS)
		memcpy(call.event, &ours, sizeof(ours));
	else
		memcpy(call.event, &peer, sizeof(peer));
	return call;
}

/* On the calling thread. */
int open_counter(enum side side, struct request request, int cpu, int group_fd)
{
	struct call call = prepare_call(side, request);
	int fd = syscall(call.number, call.event, 0, cpu, group_fd, 0UL);

	if (fd < 0)
		err(EXIT_FAILURE, side == OURS ? "perf_counter_open" : "perf_event_open");
	return fd;
}

/* Open more, until there are as many as @setup wants. */
void add_counters(struct counters *counters, const struct setup *setup, struct request request)
{
	while (setup->side != BASELINE && counters->nr < setup->nr) {
		int leader = setup->grouped && counters->nr ? counters->fd[0] : -1;

		counters->fd[counters->nr++] = open_counter(setup->side, request, -1, leader);
	}
}

__u64 read_count(int fd)
{
	__u64 count;

	require(read(fd, &count, sizeof(count)) == sizeof(count), "cannot read a counter");
	return count;
}

void *map_counter(int fd, size_t ring_pages)
{
	void *page = mmap(NULL, (1 + ring_pages) * PAGE_BYTES,
			  ring_pages ? PROT_READ | PROT_WRITE : PROT_READ, MAP_SHARED, fd, 0);

	if (page == MAP_FAILED)
		err(EXIT_FAILURE, "cannot map a counter");
	return page;
}

/* So many @samples fill less than half of the ring, and wake nobody. */
struct ring map_ring(enum side side, int fd, size_t samples)
{
	size_t pages = 1;
	char *page;

	while (pages * PAGE_BYTES <= 2 * samples * sizeof(struct sample))
		pages *= 2;
	page = map_counter(fd, pages);
	return (struct ring){
		.head = side == OURS ? &((struct perf_counter_mmap_page *)page)->data_head :
				       &((struct perf_event_mmap_page *)page)->data_head,
		.data = page + PAGE_BYTES,
		.sample_type = side == OURS ? (__u32)PERF_COUNTER_EVENT_SAMPLE : PERF_RECORD_SAMPLE,
	};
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
			sample->header.size == sizeof(*sample),
			"the ring holds a record of type %u and size %u among its samples",
			sample->header.type, sample->header.size);
		nr += sample->tid == (__u32)tid &&
		      sample->ip >= (unsigned long)from && sample->ip < (unsigned long)to;
	}
	return nr;
}

static bool is_loop(__u64 counted, int loops)
{
	return counted - 2ULL * LOOP_TURNS * loops <= (loops ? SLACK : 0);
}

/* @counted must be the instructions of so many calls of run_loop(). */
void require_loop(__u64 counted, int loops)
{
	require(is_loop(counted, loops), "counted %llu instructions where there were %d",
		counted, 2 * LOOP_TURNS * loops);
}

/* Each counter must see @loops loops in @work. A try can be spoilt by a long interrupt. */
void require_counts(const struct counters *counters, void (*work)(void), int loops)
{
	for (int i = 0; i < counters->nr; i++) {
		int tries = TRIES;
		__u64 counted;

		do {
			counted = -read_count(counters->fd[i]);
			work();
			counted += read_count(counters->fd[i]);
		} while (!is_loop(counted, loops) && --tries);
		require_loop(counted, loops);
	}
}

/* The same for run_loop() and the group of a leader that was opened with read_group. */
void require_group_counts(int leader, int nr, int loops)
{
	__u64 before[1 + PERF_COUNTER_MAX_MEMBERS], after[1 + PERF_COUNTER_MAX_MEMBERS];
	int tries = TRIES;

	do {
		must(read(leader, before, sizeof(before)));
		run_loop();
		must(read(leader, after, sizeof(after)));
	} while (!is_loop(after[1] - before[1], loops) && --tries);

	require(after[0] == (__u64)nr, "a group of %d has %llu members", nr, after[0]);
	for (int i = 1; i <= nr; i++)
		require_loop(after[i] - before[i], loops);
}
