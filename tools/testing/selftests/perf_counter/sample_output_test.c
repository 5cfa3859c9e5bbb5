// SPDX-License-Identifier: GPL-2.0
/* Several counters that write one ring: IOC_SET_OUTPUT, RECORD_ID and IOC_STATUS. */
#include "records.h"
#include "test.h"

#define FIELDS		(REC(ID) | REC(TID))
#define NAMED(...)	EVENT(tracepoint("task", "task_rename"), .irq_period = 1, \
			      .record_type = FIELDS, .id = __VA_ARGS__)

#define try_output(fd, to)	ioctl(fd, PERF_COUNTER_IOC_SET_OUTPUT, to)

static int open_writer(const struct perf_counter_hw_event *event, pid_t pid, struct ring *ring)
{
	int fd = open_thread(event, pid);

	control_arg(fd, SET_OUTPUT, ring->fd);
	return fd;
}

/* The ring's own counter never overflows. */
static struct ring *open_idle_ring(pid_t pid, size_t pages)
{
	return open_ring(NAMED(0, .disabled = 1), pid, -1, pages);
}

TEST_SOURCES(id_comes_first)
{
	struct ring *ring = open_own_ring(SOURCE(.record_type = REC_ALL | REC(ID), .id = 0xfedc,
						 .inherit = 1), 1);

	overflow(1);
	CHECK_EQ(only_sample(ring)->id, 0xfedc);
	CHECK_EQ(ring->sample.tid, gettid());
}

TEST_SOURCES(writers_are_told_apart)
{
	struct worker worker = start_worker();
	struct ring *ring = open_ring(NAMED(1), worker.pid, -1, 1);
	int own = open_writer(SOURCE(.record_type = FIELDS, .id = 2), 0, ring);
	const pid_t tids[] = { 0, worker.pid, gettid(), worker.pid };
	int seen[4] = {};

	open_writer(NAMED(3, .inherit = 1), worker.pid, ring);
	overflow(3);
	control(own, DISABLE);
	worker_run(&worker, rename_self, 5);
	while (next_sample(ring)) {
		CHECK_RANGE(ring->sample.id, 1, 3);
		CHECK_EQ(ring->sample.tid, tids[ring->sample.id]);
		seen[ring->sample.id]++;
	}
	CHECK_EQ(seen[1], 5);
	CHECK_EQ(seen[2], 3);
	CHECK_EQ(seen[3], 5);
}

TEST(each_writer_knows_what_it_lost)
{
	struct ring *ring = open_idle_ring(0, 1);
	struct perf_counter_hw_event *event = NAMED(2);
	int fds[3] = { ring->fd, open_writer(NAMED(1), 0, ring) };
	__u64 seen[3] = {}, lost = 0;

	event->irq_period = 2;
	fds[2] = open_writer(event, 0, ring);
	rename_self(300);
	while (next_sample(ring))
		seen[ring->sample.id]++;

	for (int period = 1; period <= 2; period++) {
		struct perf_counter_status status = read_status(fds[period]);

		CHECK_GT(status.lost, 0);
		CHECK_EQ(seen[period] + status.lost, 300 / period);
		CHECK_EQ(status.lost_weight, status.lost * period);
		lost += status.lost;
	}
	CHECK_EQ(total_lost(ring), lost);
	CHECK_EQ(read_status(ring->fd).lost, 0);
	CHECK_ERRNO(ioctl(ring->fd, PERF_COUNTER_IOC_STATUS, NULL), EFAULT);
}

TEST(ring_notifies_and_hangs_up_for_all)
{
	struct worker first = start_worker(), second = start_worker();
	struct ring *ring = open_idle_ring(first.pid, 1);
	int closed = open_writer(NAMED(2), 0, ring);

	open_writer(NAMED(1), second.pid, ring);
	hold_signal(SIGRTMIN);
	send_signals(ring->fd, SIGRTMIN, F_OWNER_TID, gettid());
	stop_worker(&first);
	CHECK_EQ(poll_now(ring->fd), 0);

	/* Over half of the ring */
	worker_run(&second, rename_self, 100);
	CHECK_EQ(poll_wait(ring->fd), POLLIN);
	CHECK_EQ(total_samples(ring), 100);
	await_signal(SIGRTMIN, &(siginfo_t){});

	stop_worker(&second);
	CHECK(!(poll_now(ring->fd) & POLLHUP));
	CHECK_SYS(close(closed));
	CHECK(poll_wait(ring->fd) & POLLHUP);
}

TEST(writer_outlives_the_rings_counter)
{
	struct ring *ring = open_idle_ring(0, 1);
	int fd = open_writer(NAMED(1), 0, ring);

	close_ring(ring);
	rename_self(300);
	CHECK_EQ(read_count(fd), 300);
	CHECK_GT(read_status(fd).lost, 0);
}

TEST(refusals)
{
	struct ring *ring = open_idle_ring(0, 1), *other = open_idle_ring(0, 1);
	struct ring *nameless = open_own_ring(EVENT(SW(PAGE_FAULTS), .irq_period = 1000), 1);
	int fd = open_self(NAMED(1)), ringless = open_self(NAMED(2));

	CHECK_ERRNO(try_output(fd, -1), EBADF);
	CHECK_ERRNO(try_output(fd, STDOUT_FILENO), EBADF);
	CHECK_ERRNO(try_output(fd, fd), EINVAL);
	CHECK_ERRNO(try_output(ring->fd, ring->fd), EINVAL);
	CHECK_ERRNO(try_output(fd, ringless), EINVAL);
	CHECK_ERRNO(try_output(fd, nameless->fd), EINVAL);
	CHECK_ERRNO(try_output(other->fd, ring->fd), EINVAL);
	CHECK_ERRNO(try_output(open_self(EVENT(SW(PAGE_FAULTS), .irq_period = 1)), ring->fd),
		    EINVAL);

	control_arg(fd, SET_OUTPUT, ring->fd);
	CHECK_ERRNO(try_output(fd, other->fd), EBUSY);
	CHECK_ERRNO(try_output(ringless, fd), EINVAL);
	CHECK_ERRNO(mmap(NULL, 2 * PAGE_BYTES, READ_WRITE, MAP_SHARED, fd, 0), EINVAL);
}
