// SPDX-License-Identifier: GPL-2.0
/* Sampling software events, clocks and tracepoints, none of which needs a PMU. */
#include "records.h"
#include "test.h"

#define SHORTEST_CLOCK_PERIOD	10000	/* ns */

static char *map_pages(size_t n)
{
	char *pages = (char *)CHECK_SYS(mmap(NULL, n * PAGE_BYTES, READ_WRITE,
					     MAP_PRIVATE | MAP_ANONYMOUS, -1, 0));

	madvise(pages, n * PAGE_BYTES, MADV_NOHUGEPAGE);
	return pages;
}

TEST(faults_give_their_addresses)
{
	static const __u64 events[] = { SW(PAGE_FAULTS), SW(PAGE_FAULTS_MIN) };

	for (size_t i = 0; i < ARRAY_SIZE(events); i++) {
		struct ring *ring = open_own_ring(USER_EVENT(events[i], .irq_period = 1,
							     .record_type = REC(ADDR)), 1);
		char *pages = map_pages(20);
		unsigned long nr = 0;

		for (int page = 0; page < 20; page++)
			WRITE_ONCE(pages[page * PAGE_BYTES + page], 1);
		control(ring->fd, DISABLE);

		while (next_sample(ring))
			if (lies_in(ring->sample.addr, pages, pages + 20 * PAGE_BYTES))
				CHECK_EQ(ring->sample.addr,
					 (unsigned long)pages + nr++ * (PAGE_BYTES + 1));
		CHECK_EQ(nr, 20);
		CHECK_EQ(total_samples(ring), read_count(ring->fd));
	}
}

TEST(fault_period)
{
	struct ring *ring = open_own_ring(USER_EVENT(SW(PAGE_FAULTS), .irq_period = 50), 1);
	struct ring *major = open_own_ring(USER_EVENT(SW(PAGE_FAULTS_MAJ), .irq_period = 50), 1);

	touch_pages(200);
	CHECK_EQ(total_samples(ring), 4);
	CHECK_EQ(total_overflows(major), 0);
}

/* Gives the modes of the samples for one page that we fault on, and one that the kernel does. */
static int fault_modes(const struct perf_counter_hw_event *event)
{
	struct ring *ring = open_own_ring(event, 1);
	char *pages = map_pages(2);
	int modes = 0;

	WRITE_ONCE(pages[0], 1);
	CHECK_SYS(prctl(PR_GET_NAME, pages + PAGE_BYTES));
	while (next_sample(ring)) {
		const struct sample *sample = &ring->sample;
		bool in_kernel = sample->flags == PERF_COUNTER_FLAG_KERNEL;

		CHECK_EQ(is_kernel_address(sample->ip), in_kernel);
		if (lies_in(sample->addr, pages, pages + 2 * PAGE_BYTES)) {
			CHECK_EQ(sample->addr, (unsigned long)pages + in_kernel * PAGE_BYTES);
			modes |= sample->flags;
		}
	}
	return modes;
}

#define FAULTS(...) \
	EVENT(SW(PAGE_FAULTS), .irq_period = 1, .record_type = REC(IP) | REC(ADDR), __VA_ARGS__)

TEST(faults_by_mode)
{
	CHECK_EQ(fault_modes(FAULTS()), PERF_COUNTER_FLAG_USER | PERF_COUNTER_FLAG_KERNEL);
	CHECK_EQ(fault_modes(FAULTS(.exclude_kernel = 1)), PERF_COUNTER_FLAG_USER);
	CHECK_EQ(fault_modes(FAULTS(.exclude_user = 1)), PERF_COUNTER_FLAG_KERNEL);
}

TEST(context_switches)
{
	for (int period = 1; period <= 3; period += 2) {
		struct ring *ring = open_own_ring(EVENT(SW(CONTEXT_SWITCHES), .irq_period = period,
							.record_type = REC(TID)), 4);

		while (read_count(ring->fd) < 12)
			usleep(200);
		control(ring->fd, DISABLE);
		while (next_sample(ring))
			CHECK_EQ(ring->sample.tid, getpid());
		CHECK_EQ(total_samples(ring), read_count(ring->fd) / period);
	}
}

TEST(context_switches_of_a_cpu)
{
	struct ring *ring;
	int own = 0;

	pin_to_cpu(0);
	ring = open_ring(EVENT(SW(CONTEXT_SWITCHES), .irq_period = 1, .record_type = REC(TID)),
			 -1, 0, 16);
	switch_out(10);
	control(ring->fd, DISABLE);
	while (next_sample(ring))
		own += ring->sample.tid == (__u32)gettid();
	CHECK_GE(own, 10);
	CHECK_EQ(total_overflows(ring), read_count(ring->fd));
}

TEST_IF(migrations, has_cpus(2))
{
	struct ring *ring;

	pin_to_cpu(0);
	ring = open_own_ring(EVENT(SW(CPU_MIGRATIONS), .irq_period = 1,
				   .record_type = REC(TID) | REC(CPU)), 1);
	for (int i = 1; i <= 6; i++) {
		pin_to_cpu(i % 2);
		CHECK(next_sample(ring));
		CHECK_EQ(ring->sample.tid, getpid());
		CHECK_EQ(ring->sample.cpu, i % 2);
	}
	CHECK_EQ(total_overflows(ring), 6);
}

/* The wake-up for a sample in the scheduler has to wait for the run queue's lock. */
TEST(sample_in_the_scheduler_wakes_a_reader)
{
	struct worker worker = start_worker();
	__u64 events[] = { SW(CONTEXT_SWITCHES), tracepoint("sched", "sched_switch") };

	for (size_t i = 0; i < ARRAY_SIZE(events); i++) {
		struct ring *ring = open_ring(EVENT(events[i], .irq_period = 1, .wakeup_events = 1,
						    .record_type = REC(TID)), worker.pid, -1, 1);

		worker_begin(&worker, spin, 100000);
		CHECK_EQ(poll_wait(ring->fd), POLLIN);
		CHECK(next_sample(ring));
		CHECK_EQ(ring->sample.tid, worker.pid);
		worker_wait(&worker);
	}
}

static void spin_until_count(int fd, __u64 count)
{
	while (read_count(fd) < count)
		spin(50000);
	control(fd, DISABLE);
}

TEST(clocks)
{
	static const __u64 events[] = { SW(CPU_CLOCK), SW(TASK_CLOCK) };
	const __u64 period = 1000000;

	for (size_t i = 0; i < ARRAY_SIZE(events); i++) {
		struct ring *ring = open_own_ring(EVENT(events[i], .irq_period = period,
							.record_type = REC(IP) | REC(GROUP)), 16);
		int samples = 0, in_loop = 0;

		while (in_loop < 5) {
			spin(200000);
			usleep(1);
			while (next_sample(ring)) {
				CHECK_GE(ring->sample.counts[0] / period, ++samples);
				in_loop += lies_in(ring->sample.ip, spin_loop, spin_loop_end);
			}
		}
		control(ring->fd, DISABLE);
		CHECK_EQ(total_overflows(ring), read_count(ring->fd) / period);
	}
}

TEST(clock_that_leaves_out_user_mode)
{
	struct ring *ring = open_own_ring(EVENT(SW(TASK_CLOCK), .irq_period = 500000,
						.exclude_user = 1, .record_type = REC(IP)), 4);

	while (ring->seen[RECORD(SAMPLE)] < 5 || read_count(ring->fd) < 20 * 500000) {
		spin(2 * LOOP);
		touch_pages(20);
		while (next_sample(ring)) {
			CHECK_EQ(ring->sample.flags, PERF_COUNTER_FLAG_KERNEL);
			CHECK(is_kernel_address(ring->sample.ip));
		}
	}
}

TEST(clock_of_a_sleeping_thread_is_quiet)
{
	struct worker worker = start_worker();
	struct ring *ring;

	await_sleep(worker.pid);
	ring = open_ring(EVENT(SW(TASK_CLOCK), .irq_period = 100000), worker.pid, -1, 1);
	usleep(5000);
	CHECK_EQ(total_overflows(ring), read_count(ring->fd) / 100000);
	while (!total_samples(ring))
		worker_run(&worker, spin, 500000);
}

/* All of a CPU's clocks share one timer, which the thread before has set for far ahead. */
TEST(clock_follows_one_with_a_longer_period)
{
	struct worker worker;
	struct ring *ring;
	int in_loop = 0;

	pin_to_cpu(0);
	worker = start_worker();
	open_self(EVENT(SW(TASK_CLOCK), .irq_period = 1ULL << 50));
	ring = open_ring(EVENT(SW(TASK_CLOCK), .irq_period = 2000000, .record_type = REC(IP)),
			 worker.pid, -1, 16);
	for (int round = 0; round < 200 && in_loop < 5; round++) {
		worker_run(&worker, spin, 5000000);
		while (next_sample(ring))
			in_loop += lies_in(ring->sample.ip, spin_loop, spin_loop_end);
	}
	CHECK_GE(in_loop, 5);
}

TEST(clock_timer_has_a_shortest_period)
{
	struct ring *ring = open_own_ring(EVENT(SW(TASK_CLOCK), .irq_period = 1,
						.record_type = REC(TIME), .disabled = 1), 4);
	__u64 start = now_ns(), instants = 0, last = 0;

	control(ring->fd, ENABLE);
	spin_until_count(ring->fd, 5000000);
	for (; next_sample(ring); last = ring->sample.time)
		instants += ring->sample.time != last;
	CHECK_RANGE(instants, 1, 1 + (now_ns() - start) / SHORTEST_CLOCK_PERIOD);
}

TEST(clock_takes_period_and_refresh)
{
	struct ring *ring = open_own_ring(EVENT(SW(CPU_CLOCK), .irq_period = 1ULL << 62), 1);
	__u64 spent;

	control_arg(ring->fd, PERIOD, &(__u64){ 500000 });
	while (!total_samples(ring))
		spin(50000);
	control(ring->fd, DISABLE);
	CHECK_LE(total_overflows(ring), read_count(ring->fd) / 500000);

	ring = open_own_ring(EVENT(SW(CPU_CLOCK), .irq_period = 500000, .disabled = 1), 1);
	control_arg(ring->fd, REFRESH, 3);
	while (total_overflows(ring) < 3)
		spin(50000);
	spent = read_count(ring->fd);
	spin(500000);
	CHECK_EQ(total_overflows(ring), 3);
	CHECK_EQ(read_count(ring->fd), spent);
}

TEST(clock_of_an_idle_cpu)
{
	int cpu = machine()->nr_cpus - 1;
	struct ring *ring = open_ring(EVENT(SW(CPU_CLOCK), .irq_period = 1000000,
					    .wakeup_events = 5, .record_type = REC_ALL),
				      -1, cpu, 16);

	CHECK_EQ(poll_wait(ring->fd), POLLIN);
	control(ring->fd, DISABLE);
	while (next_sample(ring)) {
		CHECK_EQ(ring->sample.cpu, cpu);

		/* A kernel thread has no user part. */
		for (__u64 i = 0; i < ring->sample.nr_ips && !ring->sample.pid; i++)
			CHECK_NE(ring->sample.ips[i], PERF_COUNTER_CONTEXT_USER);
	}
	CHECK_EQ(total_overflows(ring), read_count(ring->fd) / 1000000);
}

TEST(tracepoint_period)
{
	struct ring *ring = open_own_ring(EVENT(tracepoint("task", "task_rename"), .irq_period = 7,
						.record_type = REC(GROUP)), 1);

	rename_self(69);
	for (int k = 1; k <= 9; k++) {
		CHECK(next_sample(ring));
		CHECK_EQ(ring->sample.counts[0], 7 * k);
	}
	CHECK(!next_sample(ring));
}

/* A call chain that faults is itself a page fault, from inside the sample of one. */
TEST(fault_inside_a_sample_of_a_fault)
{
	struct ring *ring = open_own_ring(EVENT(SW(PAGE_FAULTS), .irq_period = 1,
						.record_type = REC(CALLCHAIN)), 4);
	struct ring *traced = open_own_ring(EVENT(tracepoint("exceptions", "page_fault_kernel"),
						  .irq_period = 1, .record_type = REC_ALL), 4);
	unsigned long *frame = __builtin_frame_address(0), saved = *frame;
	char *absent = map_pages(2);

	/* The walk from here on up leads to a page that is not there. */
	WRITE_ONCE(*frame, (unsigned long)absent);
	touch_pages(5);
	CHECK_SYS(prctl(PR_GET_NAME, absent + PAGE_BYTES));
	WRITE_ONCE(*frame, saved);
	CHECK_SYS(prctl(PR_TASK_PERF_COUNTERS_DISABLE));

	CHECK_RANGE(read_count(ring->fd), 6, 40);
	CHECK_EQ(total_overflows(ring), read_count(ring->fd));
	CHECK_RANGE(read_count(traced->fd), 1, 80);
	CHECK_EQ(total_overflows(traced), read_count(traced->fd));
}

/* Each of these is hit by the work that a sample sets off. */
TEST(tracepoints_do_not_feed_themselves)
{
	static const char *const names[][2] = {
		{ "irq_vectors", "irq_work_entry" }, { "irq_vectors", "irq_work_exit" },
		{ "signal", "signal_generate" }, { "kmem", "kmem_cache_alloc" },
		{ "timer", "hrtimer_start" }, { "msr", "write_msr" },
	};

	hold_signal(SIGIO);
	pin_to_cpu(0);
	send_signals(open_self(from_source(BY_TRACEPOINT, EVENT(0))), SIGIO, F_OWNER_TID, gettid());

	for (size_t i = 0; i < ARRAY_SIZE(names); i++) {
		int fd = try_open(EVENT(tracepoint(names[i][0], names[i][1]), .irq_period = 1,
					.wakeup_events = 1, .record_type = REC_ALL), -1, 0, -1);
		struct ring *ring;

		context("%s", names[i][1]);
		if (fd < 0 && strstr(names[i][1], "irq_work")) {
			CHECK_EQ(errno, EINVAL);
			continue;
		}
		control(fd, DISABLE);
		control(fd, RESET);
		ring = attach_ring(fd, REC_ALL, 1, READ_WRITE);
		send_signals(fd, SIGIO, F_OWNER_TID, gettid());
		control(fd, ENABLE);
		for (int round = 0; round < 3; round++) {
			rename_self(1);
			touch_pages(1);
			usleep(100);
		}
		control(fd, DISABLE);
		CHECK_EQ(total_overflows(ring), read_count(fd));
		close_ring(ring);
	}
}

/* An NMI that hits a tracepoint may have landed inside the handling of the same one. */
TEST_IF(tracepoint_in_nmi, has_exact_pmu())
{
	int nmis = open_self(USER_EVENT(HW(INSTRUCTIONS), .irq_period = 1000, .nmi = 1,
					.disabled = 1));
	struct ring *ring = open_own_ring(EVENT(tracepoint("nmi", "nmi_handler"), .irq_period = 1,
						.record_type = REC_ALL), 16);

	spin_enabled(nmis, 20250);
	control(ring->fd, DISABLE);
	CHECK_GE(read_count(ring->fd), 40);
	CHECK_EQ(total_overflows(ring), read_count(ring->fd));
}
