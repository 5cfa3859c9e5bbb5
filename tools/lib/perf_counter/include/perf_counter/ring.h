/* SPDX-License-Identifier: (LGPL-2.1 OR BSD-2-Clause) */
/*
 * Reading a counter's ring.
 *
 * A ring has one reader at a time, which may be any thread or a signal handler.
 * A forked child does not get the mapping: its reads give -ESTALE.
 */
#ifndef LIBPERF_COUNTER_RING_H
#define LIBPERF_COUNTER_RING_H

#include <perf_counter/event.h>

#ifdef __cplusplus
extern "C" {
#endif

struct perf_counter_ring;

enum perf_counter_ring_flags {
	/* When the ring is full, drop the oldest records and not the newest. */
	PERF_COUNTER_OVERWRITE	= 1U << 0,
};

/**
 * perf_counter_ring_map() - give a counter a ring
 * @fd: the counter, which the caller keeps open, and closes after unmapping
 * @pages: the size of the ring, a power of two
 * @flags: from &enum perf_counter_ring_flags
 * @error: receives the reason for a failure
 *
 * Return: the ring, or NULL with errno set: EBADF if @fd is not a counter.
 */
struct perf_counter_ring *perf_counter_ring_map(int fd, size_t pages, unsigned int flags,
						struct perf_counter_error *error);

/* Accepts NULL. */
void perf_counter_ring_unmap(struct perf_counter_ring *ring);

/**
 * perf_counter_ring_next() - take the oldest unread record
 * @ring: the ring
 * @record: receives the record, whole and valid until the next call, which
 *	gives its room back to the kernel
 *
 * Return: 1; 0 if the ring is empty; -EBADMSG if something other than the
 * kernel wrote to it, in which case the unread records are dropped; -ESTALE.
 */
int perf_counter_ring_next(struct perf_counter_ring *ring,
			   const struct perf_counter_event_header **record);

typedef int perf_counter_record_fn(const struct perf_counter_event_header *record, void *arg);

/**
 * perf_counter_ring_drain() - take the records that are in the ring now
 * @ring: the ring
 * @visit: called for each
 * @arg: passed to @visit
 *
 * Records that arrive meanwhile are left, so this ends however fast they come.
 *
 * Return: 0, the first nonzero result of @visit, or as perf_counter_ring_next().
 */
int perf_counter_ring_drain(struct perf_counter_ring *ring, perf_counter_record_fn *visit,
			    void *arg);

/**
 * perf_counter_ring_peek() - see the records that follow the one last taken
 * @ring: the ring
 * @bytes: receives where they lie in the ring; they may be changed there
 *
 * This is for a reader that writes many out at once, and may be called from a callback of
 * perf_counter_ring_drain(). It shows none that have come since the last was taken.
 *
 * Return: how many bytes lie there in one piece, of which the last record may be only the
 * start. It is always 0 with %PERF_COUNTER_OVERWRITE.
 */
size_t perf_counter_ring_peek(struct perf_counter_ring *ring, void **bytes);

/* Takes the first @size of those bytes, which are whole records, and gives their room back. */
void perf_counter_ring_skip(struct perf_counter_ring *ring, size_t size);

/**
 * perf_counter_ring_wait() - wait for a notification
 * @ring: the ring
 * @timeout_ms: how long at most; negative for no limit
 *
 * Return: 1 when notified, 0 on a timeout, -EINTR, or -ESRCH once the counted
 * threads are all gone. There may be records to read in each case.
 */
int perf_counter_ring_wait(struct perf_counter_ring *ring, int timeout_ms);

/* The samples that the kernel has dropped so far. */
__u64 perf_counter_ring_lost(const struct perf_counter_ring *ring);

/* The other records that the kernel has dropped so far. */
__u64 perf_counter_ring_lost_other(const struct perf_counter_ring *ring);

/* The bytes of records that were overwritten before they were read. */
__u64 perf_counter_ring_overwritten(const struct perf_counter_ring *ring);

/**
 * struct perf_counter_sample - a sample, decoded; what it lacks is zero
 * @ip: the instruction's address
 * @time: nanoseconds of CLOCK_MONOTONIC
 * @period: the events that the sample stands for
 * @addr: the address that faulted
 * @pid: the process
 * @tid: the thread
 * @cpu: the CPU
 * @flags: %PERF_COUNTER_FLAG_KERNEL or %PERF_COUNTER_FLAG_USER, and perhaps
 *	%PERF_COUNTER_FLAG_STATE_FOLLOWS and one of %PERF_COUNTER_FLAGS_OF_WAIT
 * @nr_counts: the length of @counts
 * @nr_frames: the length of @frames
 * @counts: the group's counts; points into the record
 * @frames: the call chain, with its markers; points into the record
 * @id: the counter's, for a ring that several write to
 * @waker_pid: the process that ended a sleep, or a ``PERF_COUNTER_WAKER_*``
 * @waker_tid: its thread, likewise
 * @cgroup: the id of the thread's cgroup
 * @__reserved: zero
 */
struct perf_counter_sample {
	__u64		ip;
	__u64		time;
	__u64		period;
	__u64		addr;
	__u32		pid, tid;
	__u32		cpu;
	__u32		flags;
	__u32		nr_counts;
	__u32		nr_frames;
	const __u64	*counts;
	const __u64	*frames;
	__u64		id;
	__u32		waker_pid, waker_tid;
	__u64		cgroup;
	__u64		__reserved;
};

/**
 * perf_counter_sample_decode() - find the fields of a sample
 * @record: a record from the ring
 * @record_type: as the counter was opened with
 * @sample: receives the fields
 *
 * Return: 0; -ENOMSG if @record is not a sample; -EBADMSG if its size does not
 * fit @record_type; -EINVAL for unknown bits in @record_type.
 */
int perf_counter_sample_decode(const struct perf_counter_event_header *record,
			       __u64 record_type, struct perf_counter_sample *sample);

/* What a reader knows of the stacks of one thread, from the records of one ring. */
struct perf_counter_stack_image;

/**
 * struct perf_counter_stack - a copy of a stack
 * @start: the address of its first byte, which for the first stack is the stack pointer
 * @size: its bytes; 0 if there is no copy
 * @bytes: the copy, valid until the next call with its image
 */
struct perf_counter_stack {
	__u64		start;
	__u64		size;
	const void	*bytes;
};

/* Return: an empty image, or NULL with errno set. */
struct perf_counter_stack_image *perf_counter_stack_image_new(void);

/* For when the thread has exited. Accepts NULL. */
void perf_counter_stack_image_free(struct perf_counter_stack_image *image);

/**
 * perf_counter_stack_image_write() - take in a USER_STACK record
 * @image: that of the thread which @record names
 * @record: a record from the ring
 *
 * Return: 0; -ENOMSG for another type of record; -EBADMSG; -ENOMEM.
 */
int perf_counter_stack_image_write(struct perf_counter_stack_image *image,
				   const struct perf_counter_stack_event *record);

/**
 * perf_counter_stack_image_read() - take in a USER_STATE record, and find its stacks
 * @image: that of the thread which @record names
 * @record: a record from the ring
 * @stacks: receives the thread's stacks as they were with the registers of @record
 *
 * An image needs every record of both types for its thread, in the ring's order,
 * so the ring must not overwrite itself.
 *
 * Return: 0; -ENOMSG for another type of record; -EBADMSG; -ENOMEM.
 */
int perf_counter_stack_image_read(struct perf_counter_stack_image *image,
				  const struct perf_counter_state_event *record,
				  struct perf_counter_stack stacks[2]);

/* The same, with the third stack that a thread has in a handler of Go's. */
int perf_counter_stack_image_read_all(struct perf_counter_stack_image *image,
				      const struct perf_counter_state_event *record,
				      struct perf_counter_stack stacks[3]);

#ifdef __cplusplus
}
#endif

#endif /* LIBPERF_COUNTER_RING_H */
