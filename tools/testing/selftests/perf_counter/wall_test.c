// SPDX-License-Identifier: GPL-2.0
/* The wall clock: a thread's elapsed time, and samples that say what it was waiting for. */
#include <time.h>
#include <sys/mount.h>

#include "records.h"
#include "test.h"

#define MS		1000000ULL
#define PERIOD		1003001
#define WALL(...)	USER_EVENT(SW(WALL_CLOCK), __VA_ARGS__)
#define FIELDS		(REC(IP) | REC(TID) | REC(TIME) | REC(PERIOD) | REC(WAKER))
#define SAMPLED(...)	WALL(.irq_period = PERIOD, .record_type = FIELDS, __VA_ARGS__)
#define STATE(name)	PERF_COUNTER_FLAG_##name

static void check_time(__u64 time, __u64 expected)
{
	CHECK_RANGE(time, expected - expected / 100, expected + expected / 100);
}

static void sleep_ms(unsigned long ms)
{
	usleep(ms * 1000);
}

static void work_ms(unsigned long ms)
{
	for (__u64 end = now_ns() + ms * MS; now_ns() < end;)
		spin(1000);
}

/* Counting */

TEST_IF(counts_on_a_cpu_and_off_it, has_steady_time())
{
	int fd = open_self(WALL(.read_format = WITH_GROUP | WITH_TIMES));
	struct perf_counter_mmap_page *page;
	struct group_reading before, after;
	__u64 start;

	open_member(USER_EVENT(SW(TASK_CLOCK)), fd);
	page = map_counter(fd, 0, PROT_READ);
	before = read_group(fd);
	start = now_ns();
	sleep_ms(60);
	work_ms(20);
	after = read_page(page);
	check_time(after.counts[0] - before.counts[0], now_ns() - start);
	CHECK_RANGE(after.counts[1] - before.counts[1], 19 * MS, 22 * MS);
	CHECK_RANGE(read_group(fd).counts[0], after.counts[0], after.counts[0] + MS);
}

TEST_IF(counts_a_thread_that_never_runs, has_steady_time())
{
	struct worker worker = start_worker();
	__u64 start, count;
	int fd;

	await_read(worker.pid);
	sleep_ms(20);
	fd = open_thread(WALL(), worker.pid);
	start = now_ns();
	sleep_ms(100);
	check_time(read_count(fd), now_ns() - start);

	control(fd, DISABLE);
	count = read_count(fd);
	sleep_ms(100);
	CHECK_EQ(read_count(fd), count);
	control(fd, ENABLE);
	start = now_ns();
	worker_run(&worker, sleep_ms, 100);
	check_time(read_count(fd) - count, now_ns() - start);
}

/* A read puts other sleeping copies aside, since their counts stand still. */
TEST_IF(adds_up_threads_that_sleep_through_reads, has_steady_time())
{
	int fd = open_self(WALL(.inherit = 1));

	for (int i = 0; i < 3; i++)
		await_read(start_worker().pid);
	for (int i = 0; i < 3; i++) {
		__u64 count = read_count(fd), start = now_ns();

		sleep_ms(50);
		check_time(read_count(fd) - count, 4 * (now_ns() - start));
	}
}

TEST(is_for_threads_only)
{
	CHECK_REFUSED(EVENT(SW(WALL_CLOCK)), -1, 0, -1, EINVAL, NEEDS_THREAD);
}

/* Sampling */

struct profile {
	__u64 all, running, runnable, io, asleep;
	struct sample longest;
};

static void add_samples(struct profile *profile, struct ring *ring)
{
	const struct sample *sample;

	while ((sample = next_sample(ring))) {
		__u16 state = sample->flags & PERF_COUNTER_FLAGS_OF_WAIT;

		CHECK(!(state & (state - 1)));
		CHECK_EQ(sample->period % PERIOD, 0);
		profile->all += sample->period;
		profile->running += state ? 0 : sample->period;
		profile->runnable += state == STATE(RUNNABLE) ? sample->period : 0;
		profile->io += state == STATE(IO_WAIT) ? sample->period : 0;
		profile->asleep += state == STATE(ASLEEP) ? sample->period : 0;
		if (!state || state == STATE(RUNNABLE))
			CHECK_EQ(sample->waker_tid, PERF_COUNTER_WAKER_NONE);
		else if (sample->period > profile->longest.period)
			profile->longest = *sample;
	}
}

/* Of a counter with one thread, whose weights must be its count to the last period. */
static struct profile end_profile(struct ring *ring)
{
	struct profile profile = {};

	control(ring->fd, DISABLE);
	add_samples(&profile, ring);
	CHECK_EQ(profile.all + read_status(ring->fd).lost_weight,
		 read_count(ring->fd) / PERIOD * PERIOD);
	return profile;
}

static void check_share(__u64 part, __u64 whole, double expected)
{
	CHECK_RANGE(1000 * part / whole, 1000 * expected - 30, 1000 * expected + 30);
}

TEST(a_long_wait_is_one_sample)
{
	struct ring *ring;
	struct profile profile;
	__u64 start, end;

	become_user(ORDINARY_UID);
	ring = open_own_ring(SAMPLED(), 8);
	start = now_ns();
	sleep_ms(200);
	end = now_ns();
	profile = end_profile(ring);

	CHECK_RANGE(profile.longest.period, 100 * MS, end - start + PERIOD);
	CHECK_RANGE(profile.longest.time, start + 100 * MS, end);
	CHECK_EQ(profile.longest.flags, STATE(ASLEEP) | PERF_COUNTER_FLAG_USER);
	CHECK_EQ(profile.longest.waker_tid, PERF_COUNTER_WAKER_INTERRUPT);
	CHECK_EQ(profile.longest.tid, gettid());
}

/* By the scheduler's own account */
static __u64 cpu_time(void)
{
	struct timespec time;

	CHECK_SYS(clock_gettime(CLOCK_THREAD_CPUTIME_ID, &time));
	return time.tv_sec * 1000 * MS + time.tv_nsec;
}

static void sleep_until(__u64 ns)
{
	struct timespec time = { ns / (1000 * MS), ns % (1000 * MS) };

	CHECK_EQ(clock_nanosleep(CLOCK_MONOTONIC, TIMER_ABSTIME, &time, NULL), 0);
}

TEST_IF(short_waits_get_their_share, has_steady_time())
{
	__u64 elapsed, running;
	struct profile profile;
	struct ring *ring;

	become_user(ORDINARY_UID);
	CHECK_SYS(prctl(PR_SET_TIMERSLACK, 1));
	ring = open_own_ring(SAMPLED(), 32);
	elapsed = -now_ns();
	running = -cpu_time();
	for (int i = 0; i < 12000; i++) {
		spin(10000 + i % 7 * 2000);
		usleep(30 + i % 5 * 10);
	}
	running += cpu_time();
	elapsed += now_ns();
	profile = end_profile(ring);

	check_share(profile.running, profile.all, (double)running / elapsed);
	check_share(profile.asleep, profile.all, 1 - (double)running / elapsed);
	CHECK_LE(total_samples(ring), elapsed / PERIOD + 1);
}

/* Without `stagger`, all samples would fall on the same point of a turn. */
TEST_IF(a_loop_cannot_fall_in_step, has_steady_time())
{
	struct profile profile = {};
	struct ring *ring;
	__u64 running, next;

	CHECK_SYS(prctl(PR_SET_TIMERSLACK, 1));
	ring = open_own_ring(SAMPLED(.stagger = 1), 128);
	running = -cpu_time();
	next = now_ns();
	/* A share then has a deviation of half a point. */
	for (int i = 0; i < 4000; i++, next += PERIOD) {
		while (now_ns() < next + PERIOD / 8)
			spin(1000);
		sleep_until(next + PERIOD);
	}
	running += cpu_time();
	control(ring->fd, DISABLE);
	add_samples(&profile, ring);

	check_share(profile.running, profile.all, (double)running / read_count(ring->fd));
	CHECK_RANGE(profile.all, read_count(ring->fd) - PERIOD, read_count(ring->fd) + PERIOD);
}

/* A wait that ends within a period has that period's sample, or leaves it to what comes next. */
TEST_IF(long_waits_are_weighed_fairly_with_stagger, has_steady_time())
{
	struct ring *ring = open_own_ring(SAMPLED(.stagger = 1), 32);
	struct profile profile = {};
	__u64 running = -cpu_time();

	for (int i = 0; i < 1000; i++)
		usleep(2500);
	running += cpu_time();
	control(ring->fd, DISABLE);
	add_samples(&profile, ring);

	check_share(profile.asleep, profile.all, 1 - (double)running / read_count(ring->fd));
	CHECK_RANGE(profile.all, read_count(ring->fd) - PERIOD, read_count(ring->fd) + PERIOD);
	CHECK_RANGE(total_samples(ring), 1000, 1100);
}

TEST_IF(a_shared_cpu_is_waited_for, has_steady_time())
{
	struct profile profile;
	struct worker rivals[2];
	struct ring *ring;

	pin_to_cpu(0);
	become_user(ORDINARY_UID);
	for (int i = 0; i < 2; i++)
		rivals[i] = start_worker();
	for (int i = 0; i < 2; i++)
		worker_begin(&rivals[i], work_ms, 500);
	ring = open_own_ring(SAMPLED(), 8);
	work_ms(400);
	profile = end_profile(ring);

	check_share(profile.runnable, profile.all, 2.0 / 3);
	check_share(profile.running, profile.all, 1.0 / 3);
}

TEST_IF(a_wait_for_io_is_told_apart, getenv("IO_MODULE") && has_file(getenv("IO_MODULE")))
{
	const char *parameter = "/sys/module/io_wait/parameters/ms";
	struct profile profile;
	struct ring *ring;

	if (!has_file(parameter))
		CHECK_SYS(syscall(SYS_finit_module, CHECK_SYS(open(getenv("IO_MODULE"), O_RDONLY)),
				  "", 0));
	ring = open_own_ring(SAMPLED(), 8);
	CHECK_SYS(write_text(parameter, "200"));
	sleep_ms(100);
	profile = end_profile(ring);

	CHECK_GE(profile.io, 150 * MS);
	CHECK_GE(profile.asleep, 50 * MS);
}

TEST(the_kernel_shows_where_it_waits)
{
	struct ring *ring = open_own_ring(EVENT(SW(WALL_CLOCK), .irq_period = 20 * MS,
						.record_type = REC(IP) | REC(CALLCHAIN)), 8);
	struct range call = kernel_function("common_nsleep");
	const struct sample *sample;

	sleep_ms(100);
	do {
		sample = next_sample(ring);
		CHECK(sample);
	} while (!(sample->flags & STATE(ASLEEP)));

	/* Of its two callees, one is the scheduler's, which are left out. */
	CHECK_EQ(sample->ips[0], PERF_COUNTER_CONTEXT_KERNEL);
	CHECK_EQ(sample->ips[1], sample->ip);
	CHECK(in_range(sample->ips[1], call) || in_range(sample->ips[2], call));
}

/* Wakers */

static int wake_pipe[2];

static pid_t start_waker(uid_t uid)
{
	pid_t sleeper = getpid(), pid = fork_child();

	if (pid)
		return pid;
	await_read(sleeper);
	if (uid)
		become_user(uid);
	sleep_ms(100);
	_exit(write(wake_pipe[1], "", 1) != 1);
}

/* Returns the waker's pid by the sample, or 1 if that is the true one. */
static __u32 waker_as_seen(uid_t opener, uid_t waker_uid)
{
	struct profile profile;
	struct ring *ring;
	pid_t waker;
	char byte;

	CHECK_SYS(pipe(wake_pipe));
	CHECK_SYS(seteuid(opener));
	ring = open_own_ring(SAMPLED(), 8);
	CHECK_SYS(seteuid(0));
	waker = start_waker(waker_uid);
	CHECK_EQ(read(wake_pipe[0], &byte, 1), 1);
	profile = end_profile(ring);
	wait_child(waker);

	CHECK_EQ(profile.longest.waker_tid, profile.longest.waker_pid);
	return profile.longest.waker_pid == (__u32)waker ? 1 : profile.longest.waker_pid;
}

static void check_wakers(unsigned long unused __maybe_unused)
{
	CHECK_EQ(waker_as_seen(ORDINARY_UID, ORDINARY_UID), 1);
	CHECK_EQ(waker_as_seen(ORDINARY_UID, OTHER_UID), PERF_COUNTER_WAKER_HIDDEN);
	CHECK_EQ(waker_as_seen(ORDINARY_UID, 0), PERF_COUNTER_WAKER_HIDDEN);
	CHECK_EQ(waker_as_seen(0, OTHER_UID), 1);
}

TEST(a_waker_is_named_to_those_who_may_know_it)
{
	check_wakers(0);
}

static void check_wakers_as_init(unsigned long unused)
{
	CHECK_SYS(unshare(CLONE_NEWNS));
	CHECK_SYS(mount(NULL, "/", NULL, MS_REC | MS_PRIVATE, NULL));
	CHECK_SYS(mount("proc", "/proc", "proc", 0, NULL));
	check_wakers(unused);
}

TEST(and_in_the_openers_namespace)
{
	CHECK_SYS(unshare(CLONE_NEWPID));
	run_child(check_wakers_as_init, 0);
}

/* Control */

TEST(a_wait_uses_up_one_of_an_allowance)
{
	struct ring *ring = open_own_ring(WALL(.irq_period = 50 * MS, .disabled = 1,
					       .record_type = REC(IP)), 1);
	__u64 count;

	control_arg(ring->fd, REFRESH, 2);
	for (int i = 0; i < 3; i++)
		sleep_ms(160);
	CHECK_EQ(total_samples(ring), 2);
	count = read_count(ring->fd);
	sleep_ms(10);
	CHECK_EQ(read_count(ring->fd), count);
}

static void nap_often(unsigned long times)
{
	while (times--)
		sleep_ms(3);
}

/* With wakeup_events the thread stops only when it has found the ring full. */
TEST(a_wait_that_finds_no_room_keeps_its_state)
{
	struct worker worker = start_worker();
	struct ring *ring = open_ring(SAMPLED(.block = 1, .wakeup_events = 1 << 30), worker.pid, -1,
				      1);
	struct profile profile = {};
	int stops = 0;

	worker_begin(&worker, nap_often, 500);
	while (!poll_now(worker.reply)) {
		if (poll(&(struct pollfd){ ring->fd, POLLIN, 0 }, 1, 10) <= 0)
			continue;
		await_states(worker.pid, "S");
		add_samples(&profile, ring);
		control(ring->fd, RESTART);
		stops++;
	}
	control(ring->fd, DISABLE);
	add_samples(&profile, ring);
	/* It may have been stopped after its reply, and writes that sample when it goes on. */
	control(ring->fd, RESTART);
	await_read(worker.pid);
	control(ring->fd, FLUSH);
	add_samples(&profile, ring);

	CHECK_GE(stops, 3);
	CHECK_EQ(total_lost(ring), 0);
	CHECK_EQ(profile.all, read_count(ring->fd) / PERIOD * PERIOD);
	CHECK_GE(profile.asleep, 500 * MS);
}
