// SPDX-License-Identifier: GPL-2.0
/* A wall clock's samples of threads that are still waiting, which another thread takes. */
#include <alloca.h>
#include <sys/epoll.h>

#include "records.h"
#include "test.h"

#define MS		1000000ULL
#define PERIOD		1003001
#define FIELDS		(REC(IP) | REC(TID) | REC(PERIOD))
#define WALL(...)	USER_EVENT(SW(WALL_CLOCK), .irq_period = PERIOD, __VA_ARGS__)
#define WITH_STACK	.record_type = FIELDS | REC(USER_STACK), .stack_size = 1 << 20
#define DEPTH		(40 << 10)
#define SLEEPERS	40

static struct shared {
	unsigned long marked;		/* the address of DEPTH bytes on the sleeper's stack */
	unsigned long caller;
	int wakes;
} *shared;

static int orders[2];

/* Any signal, and any task work that acts as one, would end this wait early. */
static noinline void sleep_deeply(void)
{
	unsigned char *bytes = alloca(DEPTH), *untouched = alloca(3 * PAGE_BYTES);
	struct epoll_event event = { .events = EPOLLIN };
	int epoll = CHECK_SYS(epoll_create1(0));
	char byte;

	for (int i = 0; i < DEPTH; i++)
		bytes[i] = i % 251;
	CHECK_SYS(madvise(untouched + -(unsigned long)untouched % PAGE_BYTES, PAGE_BYTES,
			  MADV_DONTNEED));
	shared->caller = (unsigned long)__builtin_return_address(0);
	WRITE_ONCE(shared->marked, (unsigned long)bytes);
	CHECK_SYS(epoll_ctl(epoll, EPOLL_CTL_ADD, orders[0], &event));
	for (;;) {
		CHECK_EQ(epoll_wait(epoll, &event, 1, -1), 1);
		CHECK_EQ(read(orders[0], &byte, 1), 1);
		__atomic_add_fetch(&shared->wakes, 1, __ATOMIC_RELAXED);
	}
}

static noinline void call_sleeper(void)
{
	sleep_deeply();
	barrier();
}

static pid_t start_sleeper(void)
{
	pid_t pid;

	if (!shared) {
		shared = shared_memory(sizeof(*shared));
		CHECK_SYS(pipe(orders));
	}
	shared->marked = 0;
	pid = fork_child();
	if (!pid)
		call_sleeper();
	while (!READ_ONCE(shared->marked))
		usleep(200);
	await_sleep(pid);
	return pid;
}

static void wake_sleeper(pid_t pid)
{
	int before = READ_ONCE(shared->wakes);

	CHECK_SYS(write(orders[1], "", 1));
	while (READ_ONCE(shared->wakes) == before)
		usleep(200);
	await_sleep(pid);
}

struct found {
	__u64 weight, asleep, states, marked_bytes;
};

static void read_records(struct found *found, struct ring *ring)
{
	const union record *record;

	while ((record = next_record(ring))) {
		if (record->header.type == RECORD(SAMPLE)) {
			CHECK_EQ(!(record->header.flags & PERF_COUNTER_FLAG_STATE_FOLLOWS),
				 !(ring->record_type & REC(USER_STACK)));
			found->weight += ring->sample.period;
			if (ring->sample.flags & PERF_COUNTER_FLAG_ASLEEP)
				found->asleep += ring->sample.period;
		} else if (record->header.type == RECORD(USER_STATE)) {
			CHECK(!(record->header.flags & PERF_COUNTER_FLAG_CUT));
			CHECK_LE(record->state.stacks[0].start, shared->marked);
			CHECK_GE(record->state.stacks[0].end, shared->marked + DEPTH);
			found->states++;
		} else if (record->header.type == RECORD(USER_STACK)) {
			for (size_t i = 0; i < record->header.size - sizeof(record->stack); i++) {
				__u64 offset = record->stack.address + i - shared->marked;

				if (offset < DEPTH)
					CHECK_EQ(record->stack.data[i], offset % 251);
				found->marked_bytes += offset < DEPTH;
			}
		}
	}
}

TEST(a_thread_that_sleeps_throughout_has_its_stack)
{
	struct found found = {};
	struct ring *ring;
	int switches;
	pid_t pid;

	become_user(ORDINARY_UID);
	pid = start_sleeper();
	switches = open_thread(USER_EVENT(SW(CONTEXT_SWITCHES)), pid);
	ring = open_ring(WALL(WITH_STACK), pid, -1, 64);
	usleep(50000);
	control(ring->fd, DISABLE);
	read_records(&found, ring);

	CHECK_EQ(total_samples(ring), 1);
	CHECK_EQ(ring->sample.tid, pid);
	CHECK_GE(found.asleep, 49 * MS);
	CHECK_EQ(found.asleep, read_count(ring->fd) / PERIOD * PERIOD);
	CHECK_EQ(found.states, 1);
	CHECK_EQ(found.marked_bytes, DEPTH);
	CHECK_EQ(read_count(switches), 0);
}

/* The C library keeps no frame for the call, and may use the frame pointer for other things. */
static void *pause_in_frame(void *tid)
{
	WRITE_ONCE(*(pid_t *)tid, gettid());
	shared->caller = (unsigned long)__builtin_return_address(0);
	shared->marked = (unsigned long)__builtin_frame_address(0);
#ifdef __x86_64__
	asm volatile("syscall" : : "a" (SYS_pause) : "rcx", "r11", "memory");
#else
	asm volatile("int $0x80" : : "a" (SYS_pause) : "memory");
#endif
	return NULL;
}

TEST(and_its_frame_pointers)
{
	const struct sample *sample;
	struct ring *ring;
	pid_t tid = 0;

	shared = shared_memory(sizeof(*shared));
	start_thread(pause_in_frame, &tid);
	while (!READ_ONCE(shared->marked))
		usleep(200);
	await_sleep(tid);
	ring = open_ring(WALL(.record_type = FIELDS | REC(CALLCHAIN)), tid, -1, 1);
	usleep(10000);
	control(ring->fd, FLUSH);

	sample = only_sample(ring);
	CHECK_GE(sample->nr_ips, 3);
	CHECK_EQ(sample->ips[0], PERF_COUNTER_CONTEXT_USER);
	CHECK_EQ(sample->ips[1], sample->ip);
	CHECK_RANGE(sample->ip, (unsigned long)pause_in_frame, (unsigned long)pause_in_frame + 512);
	CHECK_EQ(sample->ips[2], shared->caller);
}

/* The thread leaves out of its own captures what the reader has. */
TEST_IF(a_flush_is_whole_and_the_threads_next_capture_builds_on_it, compares_stacks())
{
	pid_t pid = start_sleeper();
	struct ring *ring = open_ring(WALL(WITH_STACK), pid, -1, 256);

	for (int round = 0; round < 2; round++) {
		struct found flushed = {}, own = {};

		usleep(10000);
		control(ring->fd, FLUSH);
		read_records(&flushed, ring);
		usleep(10000);
		wake_sleeper(pid);
		read_records(&own, ring);

		CHECK_EQ(flushed.marked_bytes, DEPTH);
		CHECK_GE(own.states, 1);
		CHECK_LT(own.marked_bytes, DEPTH / 10);
	}
}

TEST_IF(a_stack_is_sent_ahead_once_and_the_sleep_stays_one_sample, compares_stacks())
{
	pid_t pid = start_sleeper();
	struct ring *ring = open_ring(WALL(WITH_STACK), pid, -1, 64);
	struct found ahead = {}, own = {};

	for (int round = 0; round < 3; round++) {
		usleep(10000);
		control(ring->fd, SEND_STACKS);
	}
	read_records(&ahead, ring);
	CHECK_EQ(total_samples(ring), 0);
	CHECK_EQ(ahead.states, 1);
	CHECK_EQ(ahead.marked_bytes, DEPTH);

	wake_sleeper(pid);
	read_records(&own, ring);
	CHECK_GE(own.asleep, 29 * MS);
	CHECK_LT(own.marked_bytes, DEPTH / 10);
}

static pid_t sleepers[SLEEPERS];

static struct ring *open_on_sleepers(__u64 period)
{
	struct ring *ring;

	for (int i = 0; i < SLEEPERS; i++)
		sleepers[i] = start_sleeper();
	ring = open_ring(USER_EVENT(SW(WALL_CLOCK), .irq_period = period, WITH_STACK, .inherit = 1,
				    .disabled = 1), sleepers[0], -1, 32);
	for (int i = 1; i < SLEEPERS; i++)
		control_arg(ring->fd, ATTACH, sleepers[i]);
	control(ring->fd, ENABLE);
	usleep(20000 + period / 1000);
	return ring;
}

/* Returns how often the ring was too full. */
static int flush(struct found *found, struct ring *ring)
{
	int rounds = 0;

	for (; ioctl(ring->fd, PERF_COUNTER_IOC_FLUSH); rounds++) {
		CHECK_EQ(errno, EAGAIN);
		read_records(found, ring);
		usleep(2000);
	}
	read_records(found, ring);
	CHECK_EQ(total_lost(ring) + ring->page->lost_other, 0);
	return rounds;
}

TEST(a_small_ring_takes_them_in_rounds)
{
	struct found found = {};
	struct ring *ring = open_on_sleepers(PERIOD);

	/* Those of the first round are due again long before the last. */
	CHECK_GE(flush(&found, ring), SLEEPERS / 4);
	CHECK_EQ(found.states, SLEEPERS);

	usleep(5000);
	control(ring->fd, DISABLE);
	flush(&found, ring);
	CHECK_EQ(found.states, 2 * SLEEPERS);
	CHECK_EQ(found.marked_bytes, 2 * SLEEPERS * DEPTH);
	CHECK_RANGE(read_count(ring->fd) - found.weight, 0, SLEEPERS * (PERIOD - 1));
}

TEST(stacks_leave_room_for_the_samples_of_threads_that_end_together)
{
	const union record *record;
	size_t in_stacks = 0;
	struct ring *ring;

	/* Writers on several CPUs could each take the last room for a piece of a stack. */
	pin_to_cpu(0);
	/* However slowly they end, that then adds few samples. */
	ring = open_on_sleepers(500 * MS);
	for (int i = 0; i < SLEEPERS; i++)
		CHECK_SYS(kill(sleepers[i], SIGKILL));
	for (int i = 0; i < SLEEPERS; i++)
		CHECK_SYS(waitpid(sleepers[i], NULL, 0));
	CHECK_GT(ring->page->lost_other, 0);
	while ((record = next_record(ring)))
		in_stacks += record->header.type == RECORD(USER_STACK) ? record->header.size : 0;
	CHECK_RANGE(in_stacks, DEPTH, 32 * PAGE_BYTES * 3 / 4);
	CHECK_EQ(total_lost(ring), 0);
}

TEST(a_thread_that_wakes_takes_what_a_flush_has_left)
{
	pid_t pid = start_sleeper();
	struct ring *ring = open_ring(WALL(.record_type = FIELDS), pid, -1, 1);
	struct found found = {};

	/* To the kernel, the ring is then full. */
	ring->page->data_tail = -(__u64)PAGE_BYTES;
	usleep(20000);
	control(ring->fd, DISABLE);
	CHECK_ERRNO(ioctl(ring->fd, PERF_COUNTER_IOC_FLUSH), EAGAIN);
	ring->page->data_tail = 0;
	CHECK_EQ(total_overflows(ring), 0);

	usleep(20000);
	wake_sleeper(pid);
	read_records(&found, ring);
	CHECK_GT(found.asleep, 0);
	CHECK_EQ(found.asleep, read_count(ring->fd) / PERIOD * PERIOD);
}

TEST(other_counters_have_nothing_to_flush)
{
	struct ring *ring = open_ring(USER_EVENT(SW(TASK_CLOCK), .irq_period = PERIOD,
						 .record_type = FIELDS), start_sleeper(), -1, 1);

	usleep(10000);
	control(ring->fd, FLUSH);
	CHECK_EQ(total_overflows(ring), 0);
}
