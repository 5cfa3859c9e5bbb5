// SPDX-License-Identifier: GPL-2.0
/*
 * A sample takes all the room of its largest stack, so a ring may hold no more than
 * a few hundredths of a second. The main thread can be busy for longer, with /proc or
 * a large unwind table, or be waiting for a CPU. So the ring's own thread wakes when a
 * quarter has been written, and only copies the records out.
 *
 * That thread must never wait for the main one, which therefore holds the lock just
 * to exchange two buffers. Each copies from data_tail on, and then tries to move
 * data_tail. If the other has moved it meanwhile, the copy is dropped: the kernel may
 * have been writing over what it was made from.
 */
#include <errno.h>
#include <perf_counter/pmu.h>
#include <poll.h>
#include <sys/eventfd.h>
#include <sys/mman.h>
#include <sys/param.h>
#include <unistd.h>

#include "record/perf_ring.h"
#include "record/priority.h"
#include "util/util.h"

/* Of all rings together. Past it they fill up, and the kernel counts what it drops. */
#define MAX_RESCUED	(512 << 20)

/* A buffer that a backlog has made larger is given back. */
#define MAX_IDLE_BUFFER	(32 << 20)

#define WORD		sizeof(uint64_t)

static size_t rescued_size;

static size_t mapping_size(const struct perf_ring *ring)
{
	return getpagesize() + ring->size;
}

/* An event of our own that is never enabled holds the ring, since any other may hang up. */
int perf_ring_map(struct perf_ring *ring, struct perf_event_attr attr, size_t size)
{
	struct perf_counter_error error;
	int code;

	attr.disabled = 1;
	attr.watermark = 1;
	attr.wakeup_watermark = size / 4;
	ring->size = size;
	ring->fd = perf_counter_attr_open(&attr, 0, ring->cpu, -1, &error);
	if (ring->fd < 0)
		die("cannot sample on CPU %d: %s", ring->cpu, error.message);
	ring->page = mmap(NULL, mapping_size(ring), PROT_READ | PROT_WRITE, MAP_SHARED, ring->fd,
			  0);
	if (ring->page != MAP_FAILED)
		return 0;
	code = errno;
	close(ring->fd);
	return code;
}

void perf_ring_unmap(struct perf_ring *ring)
{
	munmap(ring->page, mapping_size(ring));
	close(ring->fd);
}

static const char *byte_at(const struct perf_ring *ring, uint64_t position)
{
	return (const char *)ring->page + ring->page->data_offset + (position & (ring->size - 1));
}

static uint64_t word_at(const struct perf_ring *ring, uint64_t position)
{
	return __atomic_load_n((const uint64_t *)byte_at(ring, position & -WORD), __ATOMIC_RELAXED);
}

static char *copy_bytes(const struct perf_ring *ring, uint64_t position, size_t size,
			struct buffer *to)
{
	size_t first = MIN(size, ring->size - (position & (ring->size - 1)));
	char *copy = buffer_grow(to, size);

	memcpy(copy, byte_at(ring, position), first);
	memcpy(copy + first, byte_at(ring, 0), size - first);
	return copy;
}

/* Return: where the sample at @position has the size of its room for the stack. */
static uint64_t offset_of_stack(const struct perf_ring *ring, uint64_t position)
{
	const struct perf_event_attr *attr = &ring->layout->list->attr;
	uint64_t offset = WORD * (1 + __builtin_popcountll(attr->sample_type & OUR_SAMPLE_TYPE));

	/* The chain follows its length, and the registers, if there are any, their ABI. */
	offset += WORD * (1 + (uint16_t)word_at(ring, position + offset));
	if (word_at(ring, position + offset))
		offset += WORD * __builtin_popcountll(attr->sample_regs_user);
	return offset + WORD;
}

/* Leaves out the room that the stack did not fill. The word after it says how much it did. */
static void copy_sample(const struct perf_ring *ring, uint64_t position, size_t size,
			struct buffer *to)
{
	uint64_t offset = offset_of_stack(ring, position);
	uint64_t end = has_cgroups(ring->layout->list) ? 2 * WORD : WORD;
	uint64_t filled = (uint16_t)word_at(ring, position + size - end);
	uint64_t last = word_at(ring, position + size - WORD);
	uint64_t room = roundup(filled ?: 1, WORD), new_size = offset + WORD + room + end;
	char *copy = copy_bytes(ring, position, MIN(size, new_size), to);

	if (new_size >= size)
		return;
	((struct perf_event_header *)copy)->size = new_size;
	memcpy(copy + offset, &room, WORD);
	memcpy(copy + new_size - WORD, &last, WORD);
	memcpy(copy + new_size - end, &filled, WORD);
}

/* Return: false, with @to as it was, if the other thread has taken the records at @tail. */
static bool move_records(struct perf_ring *ring, __u64 tail, struct buffer *to)
{
	uint64_t head = __atomic_load_n(&ring->page->data_head, __ATOMIC_ACQUIRE);
	bool has_stacks = has_stack_copies(ring->layout->list);
	struct perf_event_header header;
	size_t before = to->size;

	for (uint64_t at = tail; at < head && head - tail <= ring->size; at += header.size) {
		uint64_t word = word_at(ring, at);

		memcpy(&header, &word, sizeof(header));
		if (!header.size || header.size > head - at)
			break;
		if (header.type == PERF_RECORD_SAMPLE && has_stacks)
			copy_sample(ring, at, header.size, to);
		else
			copy_bytes(ring, at, header.size, to);
	}
	if (__atomic_compare_exchange_n(&ring->page->data_tail, &tail, head, false,
					__ATOMIC_ACQ_REL, __ATOMIC_RELAXED))
		return true;
	to->size = before;
	return false;
}

static uint64_t tail_of(const struct perf_ring *ring)
{
	return __atomic_load_n(&ring->page->data_tail, __ATOMIC_ACQUIRE);
}

static void rescue(struct perf_ring *ring)
{
	size_t before;

	pthread_mutex_lock(&ring->lock);
	before = ring->rescued.size;
	while (!move_records(ring, tail_of(ring), &ring->rescued))
		;
	__atomic_add_fetch(&rescued_size, ring->rescued.size - before, __ATOMIC_RELAXED);
	pthread_mutex_unlock(&ring->lock);
}

static void *watch(void *arg)
{
	struct perf_ring *ring = arg;
	struct pollfd fds[] = { { ring->stop, POLLIN, 0 }, { ring->fd, POLLIN, 0 } };

	/* There, a hypervisor that takes this thread's CPU away also stops the samples. */
	priority_stay_on(ring->cpu);
	while (!fds[0].revents) {
		if (poll(fds, ARRAY_SIZE(fds), -1) > 0 &&
		    __atomic_load_n(&rescued_size, __ATOMIC_RELAXED) < MAX_RESCUED)
			rescue(ring);
	}
	return NULL;
}

void perf_ring_start(struct perf_ring *ring, const struct events *layout)
{
	ring->layout = layout;
	pthread_mutex_init(&ring->lock, NULL);
	ring->stop = eventfd(0, EFD_CLOEXEC);
	if (ring->stop >= 0)
		errno = pthread_create(&ring->thread, NULL, watch, ring);
	if (errno)
		die("cannot start a thread to read the samples of CPU %d: %m", ring->cpu);
}

void perf_ring_stop(struct perf_ring *ring)
{
	eventfd_write(ring->stop, 1);
	pthread_join(ring->thread, NULL);
	close(ring->stop);
	buffer_free(&ring->rescued);
	buffer_free(&ring->records);
}

static const struct perf_event_header *record_at(const struct perf_ring *ring, size_t offset)
{
	return (const void *)(ring->records.data + offset);
}

/* What the thread has rescued is older than what is in the ring. */
static void refill(struct perf_ring *ring)
{
	uint64_t tail;

	ring->next = 0;
	ring->records.size = 0;
	if (ring->records.room > MAX_IDLE_BUFFER)
		buffer_free(&ring->records);
	do {
		struct buffer empty = ring->records;

		pthread_mutex_lock(&ring->lock);
		ring->records = ring->rescued;
		ring->rescued = empty;
		tail = tail_of(ring);
		pthread_mutex_unlock(&ring->lock);
		__atomic_sub_fetch(&rescued_size, ring->records.size, __ATOMIC_RELAXED);
	} while (!ring->records.size && !move_records(ring, tail, &ring->records));

	for (size_t at = 0; at < ring->records.size; at += record_at(ring, at)->size) {
		uint64_t time = events_time(ring->layout, record_at(ring, at));

		ring->latest = MAX(ring->latest, time);
	}
}

bool perf_ring_fill(struct perf_ring *ring)
{
	if (!perf_ring_has_record(ring))
		refill(ring);
	if (!perf_ring_has_record(ring))
		return false;
	ring->next_time = events_time(ring->layout, record_at(ring, ring->next));
	return true;
}

const struct perf_event_header *perf_ring_take(struct perf_ring *ring)
{
	const struct perf_event_header *record = record_at(ring, ring->next);

	ring->next += record->size;
	return record;
}
