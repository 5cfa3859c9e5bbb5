// SPDX-License-Identifier: GPL-2.0
/* read(), the ioctls that are not about sampling, and prctl(). */
#include "counting.h"
#include "test.h"

#define counters_off()	CHECK_SYS(prctl(PR_TASK_PERF_COUNTERS_DISABLE))
#define counters_on()	CHECK_SYS(prctl(PR_TASK_PERF_COUNTERS_ENABLE))

static void set_count(int fd, __u64 count)
{
	control_arg(fd, SET_COUNT, &count);
}

TEST(read_formats)
{
	static const struct {
		__u64 format;
		size_t words, count_at;
	} formats[] = {
		{ 0,				1, 0 },
		{ WITH_TIMES,			3, 0 },
		{ WITH_GROUP,			3, 1 },
		{ WITH_TIMES | WITH_GROUP,	5, 3 },
	};

	for (size_t i = 0; i < ARRAY_SIZE(formats); i++) {
		int fd = open_self(FAULTS(.disabled = 1, .read_format = formats[i].format));
		size_t size = formats[i].words * sizeof(__u64);
		__u64 words[8];

		context("format %llu", formats[i].format);
		set_count(open_member(FAULTS(), fd), 22);
		set_count(fd, 11);
		memset(words, 0xff, sizeof(words));

		CHECK_ERRNO(read(fd, words, size - 1), EINVAL);
		CHECK_EQ(read(fd, words, size), size);
		CHECK_EQ(read(fd, words, sizeof(words)), size);
		CHECK_EQ(words[formats[i].count_at], 11);
		CHECK_EQ(words[formats[i].words], -1);
		if (formats[i].format & WITH_GROUP) {
			CHECK_EQ(words[0], 2);
			CHECK_EQ(words[formats[i].count_at + 1], 22);
		}
	}
}

TEST(bad_pointers)
{
	int group = open_self(FAULTS(.read_format = WITH_GROUP));
	int fd = open_self(FAULTS());

	CHECK_ERRNO(syscall(SYS_read, fd, NULL, 64), EFAULT);
	CHECK_ERRNO(syscall(SYS_read, group, NULL, 64), EFAULT);
	CHECK_ERRNO(ioctl(fd, PERF_COUNTER_IOC_SET_COUNT, NULL), EFAULT);
}

/* The fault that the copy takes is itself an event of the counter. */
TEST(read_into_a_fresh_page)
{
	void *fresh = (void *)CHECK_SYS(mmap(NULL, PAGE_BYTES, PROT_READ | PROT_WRITE,
					     MAP_PRIVATE | MAP_ANONYMOUS, -1, 0));
	int fd = open_self(EVENT(SW(PAGE_FAULTS), .exclude_user = 1));

	CHECK_EQ(read(fd, fresh, sizeof(__u64)), sizeof(__u64));
	CHECK_EQ(read_count(fd), *(__u64 *)fresh + 1);
}

TEST(unknown_requests)
{
	int fd = open_self(FAULTS());
	__u64 word = 0;

	CHECK_ERRNO(ioctl(fd, _IO('$', 99)), ENOTTY);
	CHECK_ERRNO(ioctl(fd, _IO('%', 0)), ENOTTY);
	CHECK_ERRNO(ioctl(fd, _IOW('$', 0, __u64), &word), ENOTTY);
	CHECK_ERRNO(ioctl(fd, _IOW('$', 64, __u32), &word), ENOTTY);
	CHECK_ERRNO(write(fd, &word, sizeof(word)), EINVAL);
}

TEST_IF(enable_and_disable_do_not_nest, has_pmu())
{
	int fd = open_self(INSTRUCTIONS());

	control(fd, ENABLE);
	spin(LOOP);
	control(fd, ENABLE);
	control(fd, DISABLE);
	spin(LOOP);
	CHECK_ABOUT(read_count(fd), 2 * LOOP);
	control(fd, DISABLE);
	check_counts_loop(fd);
}

TEST_IF(disabling_one_leaves_the_others_exact, has_pmu())
{
	int toggled = open_self(BRANCHES());
	int steady = open_self(INSTRUCTIONS());

	spin_enabled(toggled, LOOP);
	spin(LOOP);
	spin_enabled(toggled, LOOP);
	CHECK_ABOUT(read_count(steady), 6 * LOOP);
	CHECK_ABOUT(read_count(toggled), 2 * LOOP);
	check_counts_loop(steady);
}

TEST_IF(reset, has_pmu())
{
	int fd = open_self(INSTRUCTIONS(.read_format = WITH_TIMES));
	struct reading reading;

	spin(10 * LOOP);
	control(fd, RESET);
	spin(LOOP);
	control(fd, DISABLE);
	CHECK_ABOUT(read_count(fd), 2 * LOOP);

	control(fd, RESET);
	spin(LOOP);
	reading = read_times(fd);
	CHECK_EQ(reading.count | reading.enabled | reading.running, 0);
	check_counts_loop(fd);
}

TEST_IF(set_count, has_pmu())
{
	const __u64 starts[] = { 1, (1ULL << 32) - 5, (1ULL << 48) - 5, (1ULL << 63) - 5, -5ULL };
	int fd = open_self(INSTRUCTIONS(.disabled = 1));

	for (size_t i = 0; i < ARRAY_SIZE(starts); i++) {
		context("from %#llx", starts[i]);
		set_count(fd, starts[i]);
		CHECK_EQ(read_count(fd), starts[i]);
		check_counts_loop(fd);

		control(fd, ENABLE);
		set_count(fd, starts[i]);
		spin(LOOP);
		control(fd, DISABLE);
		CHECK_ABOUT(read_count(fd) - starts[i], 2 * LOOP);
	}
}

TEST(set_count_of_software_events)
{
	int faults = open_self(FAULTS());
	int clock = open_self(EVENT(SW(TASK_CLOCK), .read_format = WITH_TIMES));
	struct reading before, after;

	touch_pages(10);
	before = read_times(clock);
	set_count(clock, 1ULL << 60);
	after = read_times(clock);
	CHECK_RANGE(after.count - (1ULL << 60), 1, after.running - before.running);

	read_count(faults);
	set_count(faults, 1ULL << 40);
	touch_pages(10);
	CHECK_EQ(read_count(faults), (1ULL << 40) + 10);
}

TEST_IF(descriptor_works_in_a_forked_child, has_pmu())
{
	int fd = open_self(INSTRUCTIONS());
	pid_t child;

	spin(LOOP);
	child = fork_child();
	if (!child) {
		spin(10 * LOOP);
		CHECK_ABOUT(read_count(fd), 2 * LOOP);
		control(fd, DISABLE);
		_exit(0);
	}
	wait_child(child);
	spin(LOOP);
	CHECK_ABOUT(read_count(fd), 2 * LOOP);
	check_counts_loop(fd);
}

static void mark_region(unsigned long n)
{
	spin(n);
	counters_on();
	spin(n);
	touch_pages(10);
	counters_off();
	touch_pages(100);
	spin(n);
}

TEST_IF(prctl_marks_a_region_for_another_process, has_pmu())
{
	struct worker worker = start_worker();
	int leader, member, alone;

	worker_run(&worker, mark_region, 1);
	leader = open_thread(INSTRUCTIONS(.disabled = 1), worker.pid);
	member = open_counter(FAULTS(), worker.pid, -1, leader);
	alone = open_thread(BRANCHES(.disabled = 1), worker.pid);

	worker_run(&worker, mark_region, LOOP);
	worker_run(&worker, mark_region, LOOP);
	CHECK_ABOUT(read_count(leader), 4 * LOOP);
	CHECK_EQ(read_count(member), 20);
	CHECK_ABOUT(read_count(alone), 2 * LOOP);
}

TEST_IF(prctl_marks_a_region_in_inherited_copies, has_pmu())
{
	int fd = open_self(INSTRUCTIONS(.disabled = 1, .inherit = 1));

	run_child(mark_region, LOOP);
	run_thread(mark_region, LOOP);
	spin(LOOP);
	CHECK_ABOUT(read_count(fd), 4 * LOOP);
}

TEST_IF(prctl_touches_only_the_calling_thread, has_pmu())
{
	struct worker worker = start_worker();
	int theirs = open_thread(INSTRUCTIONS(), worker.pid);
	int wide = open_cpu(INSTRUCTIONS(), 0);
	int ours = open_self(INSTRUCTIONS());

	pin_to_cpu(0);
	counters_off();
	worker_run(&worker, spin, LOOP);
	spin(LOOP);
	CHECK_ABOUT(read_count(theirs), 2 * LOOP);
	CHECK_GE(read_count(wide), 2 * LOOP);
	CHECK_ABOUT(read_count(ours), 0);

	counters_on();
	run_thread(mark_region, 1);
	control(ours, RESET);
	spin(LOOP);
	CHECK_ABOUT(read_count(ours), 2 * LOOP);
}

TEST_IF(prctl_and_ioctl_work_one_switch, has_pmu())
{
	int first = open_self(INSTRUCTIONS(.read_format = WITH_TIMES));
	int second = open_self(INSTRUCTIONS());
	__u64 enabled;

	counters_off();
	enabled = read_times(first).enabled;
	switch_out(1);
	CHECK_EQ(read_times(first).enabled, enabled);
	check_counts_loop(first);
	CHECK_ABOUT(read_count(second), 0);

	counters_on();
	spin(LOOP);
	CHECK_ABOUT(read_count(first), 4 * LOOP);
	CHECK_ABOUT(read_count(second), 2 * LOOP);

	/* The switch is no state of the thread that later counters would find. */
	counters_off();
	second = open_self(INSTRUCTIONS());
	spin(LOOP);
	CHECK_ABOUT(read_count(second), 2 * LOOP);
}

TEST(prctl_still_works_for_perf_events)
{
	int peer = CHECK_SYS(try_open_peer(SW(PAGE_FAULTS), 0, -1, false));
	int ours = open_self(FAULTS());
	__u64 peer_start, our_start;

	mark_region(1);
	peer_start = read_count(peer);
	our_start = read_count(ours);
	mark_region(1);
	CHECK_EQ(read_count(peer) - peer_start, 10);
	CHECK_EQ(read_count(ours) - our_start, 10);
}
