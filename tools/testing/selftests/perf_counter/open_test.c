// SPDX-License-Identifier: GPL-2.0
/* perf_counter_open(): what it accepts, and each of its refusals. */
#include <cpuid.h>
#include <limits.h>
#include <linux/perf_event.h>	/* must compile beside our header */

#include "helpers.h"
#include "test.h"

#define REQUEST(...)	EVENT(SW(PAGE_FAULTS), __VA_ARGS__)
#define SAMPLED(...)	REQUEST(.irq_period = 1000, __VA_ARGS__)

static int next_descriptor(void)
{
	int fd = CHECK_SYS(dup(STDOUT_FILENO));

	close(fd);
	return fd;
}

/* A page with nothing mapped after it. */
static void *lone_page(void)
{
	char *pages = shared_memory(2 * PAGE_BYTES);

	CHECK_SYS(mprotect(pages + PAGE_BYTES, PAGE_BYTES, PROT_NONE));
	return pages;
}

TEST(numbers_that_never_change)
{
	CHECK_EQ(PERF_COUNTER_NR_OPEN, 390);
	CHECK_EQ(PERF_COUNTER_HW_EVENT_SIZE_VER0, 64);
	CHECK_EQ(PERF_COUNTER_IOC_ENABLE, 0x2400);
	CHECK_EQ(PERF_COUNTER_IOC_DISABLE, 0x2401);
	CHECK_EQ(PERF_COUNTER_IOC_REFRESH, 0x40042402);
	CHECK_EQ(PERF_COUNTER_IOC_RESET, 0x2403);
	CHECK_EQ(PERF_COUNTER_IOC_PERIOD, 0x40082404);
	CHECK_EQ(PERF_COUNTER_IOC_SET_COUNT, 0x40082440);
	CHECK_EQ(PERF_COUNTER_IOC_RESTART, 0x2441);
	CHECK_EQ(PERF_COUNTER_IOC_STATUS, 0x80402442);
	CHECK_EQ(PERF_COUNTER_IOC_ATTACH, 0x40042443);
	CHECK_EQ(PERF_COUNTER_IOC_SET_OUTPUT, 0x40042444);
	CHECK_EQ(PERF_COUNTER_IOC_FLUSH, 0x2445);
	CHECK_EQ(PERF_COUNTER_IOC_SEND_STACKS, 0x2446);
	CHECK_EQ(sizeof(struct perf_counter_hw_event), 64);
	CHECK_EQ(offsetof(struct perf_counter_mmap_page, members), 64);
	CHECK_EQ(offsetof(struct perf_counter_mmap_page, data_head), 1024);
	CHECK_EQ(offsetof(struct perf_counter_mmap_page, data_tail), 1152);
}

TEST(config_alone_is_a_request)
{
	int fd = open_self(REQUEST());

	CHECK_EQ(fcntl(fd, F_GETFD), FD_CLOEXEC);
	touch_pages(10);
	CHECK_GE(read_count(fd), 10);
}

TEST(unreadable_struct)
{
	char *page = lone_page();
	struct perf_counter_hw_event *last = (void *)(page + PAGE_BYTES - sizeof(*last));

	CHECK_ERRNO(try_open_self(NULL), EFAULT);
	CHECK_ERRNO(try_open_self((void *)(page + PAGE_BYTES - 8)), EFAULT);

	*last = *REQUEST();
	open_self(last);
	last->size = sizeof(*last) + 8;
	CHECK_ERRNO(try_open_self(last), EFAULT);
}

TEST(struct_sizes)
{
	struct perf_counter_hw_event *event = lone_page();

	*event = *REQUEST(.size = sizeof(*event));
	open_self(event);
	event->size = PAGE_BYTES;
	open_self(event);

	((char *)event)[PAGE_BYTES - 1] = 1;
	CHECK_ERRNO(try_open_self(event), E2BIG);
	event->size = PAGE_BYTES - 1;
	open_self(event);
	event->size = UINT_MAX;
	CHECK_ERRNO(try_open_self(event), E2BIG);

	event->size = 1;
	CHECK_ERRNO(try_open_self(event), EINVAL);
	event->size = PERF_COUNTER_HW_EVENT_SIZE_VER0 - 1;
	CHECK_ERRNO(try_open_self(event), EINVAL);

	/* Size 0 stays the first size, whatever follows in memory. */
	memset(event + 1, 0xff, 64);
	event->size = 0;
	open_self(event);
}

TEST(unknown_bits)
{
	for (unsigned int bit = 0; bit < 64; bit++) {
		__u64 mask = 1ULL << bit;

		context("bit %u", bit);
		if (bit < 8 * sizeof(long) && mask != PERF_COUNTER_OPEN_CGROUP)
			CHECK_ERRNO(perf_counter_open(REQUEST(), 0, -1, -1, mask), EINVAL);
		if (mask > PERF_COUNTER_RECORD_CGROUP)
			CHECK_ERRNO(try_open_self(SAMPLED(.record_type = mask)), EINVAL);
		if (mask > PERF_COUNTER_FORMAT_GROUP)
			CHECK_ERRNO(try_open_self(REQUEST(.read_format = mask)), EINVAL);
		if (bit < 39)
			CHECK_ERRNO(try_open_self(REQUEST(.__reserved_1 = mask)), EINVAL);
		if (bit < 8) {
			CHECK_ERRNO(try_open_self(REQUEST(.reason = mask)), EINVAL);
			CHECK_ERRNO(try_open_self(REQUEST(.__reserved_2 = mask)), EINVAL);
		}
	}
}

TEST(contradictions)
{
	CHECK_ERRNO(try_open_self(REQUEST(.exclude_user = 1, .exclude_kernel = 1)), EINVAL);
	CHECK_ERRNO(try_open_self(SAMPLED(.block = 1, .signal_self = 1)), EINVAL);
	CHECK_ERRNO(try_open_self(REQUEST(.block = 1)), EINVAL);
	CHECK_ERRNO(try_open_self(REQUEST(.signal_self = 1)), EINVAL);
	CHECK_ERRNO(try_open_self(REQUEST(.restart_period = 1)), EINVAL);
	CHECK_ERRNO(try_open_self(EVENT(HW(INSTRUCTIONS), .sole_owner = 1)), EINVAL);
	CHECK_ERRNO(try_open(REQUEST(.sole_owner = 1), -1, 0, -1), EINVAL);
}

TEST(bits_that_need_a_thread)
{
	CHECK_ERRNO(try_open(REQUEST(.inherit = 1), -1, 0, -1), EINVAL);
	CHECK_ERRNO(try_open(REQUEST(.inherit_once = 1), -1, 0, -1), EINVAL);
	CHECK_ERRNO(try_open(REQUEST(.inherit_thread = 1), -1, 0, -1), EINVAL);
	CHECK_ERRNO(try_open(REQUEST(.enable_on_exec = 1), -1, 0, -1), EINVAL);
	CHECK_ERRNO(try_open(SAMPLED(.block = 1), -1, 0, -1), EINVAL);
	CHECK_ERRNO(try_open(SAMPLED(.signal_self = 1), -1, 0, -1), EINVAL);
}

TEST(longest_period)
{
	open_self(REQUEST(.irq_period = LLONG_MAX, .restart_period = LLONG_MAX));
	CHECK_ERRNO(try_open_self(REQUEST(.irq_period = 1ULL << 63)), EINVAL);
	CHECK_ERRNO(try_open_self(SAMPLED(.restart_period = 1ULL << 63)), EINVAL);
}

TEST(impossible_targets)
{
	CHECK_ERRNO(try_open(REQUEST(), -1, -1, -1), EINVAL);
	CHECK_ERRNO(try_open(REQUEST(), -1, INT_MAX, -1), EINVAL);
	CHECK_ERRNO(try_open(REQUEST(), -1, INT_MIN, -1), EINVAL);
	CHECK_ERRNO(try_open(REQUEST(), 0, -2, -1), EINVAL);
	CHECK_ERRNO(try_open(REQUEST(), 0, 1 << 16, -1), EINVAL);
}

TEST(unknown_events)
{
	const __u64 configs[] = {
		PERF_COUNTER_CONFIG(PERF_COUNTER_TYPE_TRACEPOINT + 1, 0),
		PERF_COUNTER_CONFIG(127, 0),
		PERF_COUNTER_CONFIG(PERF_COUNTER_TYPE_SOFTWARE, PERF_COUNTER_SW_MAX),
		PERF_COUNTER_CONFIG(PERF_COUNTER_TYPE_TRACEPOINT, 0),
		PERF_COUNTER_CONFIG(PERF_COUNTER_TYPE_TRACEPOINT, 65535),
		/* An id must not be cut down to one that exists. */
		SW(PAGE_FAULTS) | 1ULL << 32,
		tracepoint("sched", "sched_switch") | 1ULL << 32,
	};

	for (size_t i = 0; i < ARRAY_SIZE(configs); i++) {
		context("config %#llx", configs[i]);
		CHECK_ERRNO(try_open_self(EVENT(configs[i])), ENOENT);
	}
}

TEST_IF(unknown_hardware_events, has_pmu())
{
	CHECK_ERRNO(try_open_self(EVENT(PERF_COUNTER_HW_MAX)), ENOENT);
	CHECK_ERRNO(try_open_self(EVENT(HW(INSTRUCTIONS) | 1ULL << 32)), ENOENT);
}

/* Event, unit mask, edge, invert and counter mask, and what each vendor has added. */
static __u64 bits_of_a_raw_code(void)
{
	unsigned int eax, extras = 0, ecx, edx;

	if (is_amd())
		return machine()->family >= 0x10 ? 0xfff84ffff : 0xff84ffff;
	if (machine()->version >= 6)
		__get_cpuid_count(0x23, 0, &eax, &extras, &ecx, &edx);
	/* A second unit mask, and the equality bit */
	return 0xff84ffff | (extras & 1 ? 0xffULL << 40 : 0) | (extras & 2 ? 1ULL << 36 : 0);
}

TEST_IF(reserved_bits_of_a_raw_code, has_pmu())
{
	const __u64 valid = bits_of_a_raw_code();

	for (int bit = 0; bit < 63; bit++) {
		__u64 mask = 1ULL << bit;
		int fd = try_open_self(EVENT(PERF_COUNTER_RAW(0xc0 | mask)));

		context("bit %d", bit);
		if (!(mask & valid))
			CHECK_ERRNO(fd, EINVAL);
		else if (fd < 0 && is_amd())
			CHECK_ERRNO(fd, ENOENT);	/* no register of the core has it */
		else
			close(CHECK_SYS(fd));
	}
}

TEST(no_such_thread)
{
	pid_t child = fork_child();
	siginfo_t info;

	if (!child)
		_exit(0);
	CHECK_SYS(waitid(P_PID, child, &info, WEXITED | WNOWAIT));
	CHECK_ERRNO(try_open(REQUEST(), child, -1, -1), ESRCH);
	wait_child(child);
	CHECK_ERRNO(try_open(REQUEST(), child, -1, -1), ESRCH);
	CHECK_ERRNO(try_open(REQUEST(), INT_MAX, -1, -1), ESRCH);
	CHECK_ERRNO(try_open(REQUEST(), -2, -1, -1), ESRCH);
}

TEST(group_fd_is_not_a_counter)
{
	int peer = CHECK_SYS(try_open_peer(SW(PAGE_FAULTS), 0, -1, false));

	CHECK_ERRNO(try_open(REQUEST(), 0, -1, STDOUT_FILENO), EBADF);
	CHECK_ERRNO(try_open(REQUEST(), 0, -1, peer), EBADF);
	CHECK_ERRNO(try_open(REQUEST(), 0, -1, next_descriptor()), EBADF);
	CHECK_ERRNO(try_open(REQUEST(), 0, -1, -2), EBADF);
}

TEST(out_of_descriptors)
{
	int leader = open_self(REQUEST(.read_format = WITH_TIMES | WITH_GROUP));

	allow_descriptors(next_descriptor());
	CHECK_ERRNO(try_open(REQUEST(), 0, -1, leader), EMFILE);
	CHECK_EQ(read_group(leader).nr, 1);
}

TEST_IF(failures_leave_nothing_behind, has_pmu())
{
	int size = machine()->general_counters, first = next_descriptor();
	int leader = open_branch_group(EVENT(0), 0, -1, size);
	const struct perf_counter_hw_event *branches = EVENT(HW(BRANCH_INSTRUCTIONS));

	CHECK_ERRNO(try_open(branches, 0, -1, leader), ENOSPC);
	CHECK_ERRNO(try_open(branches, 0, 0, leader), EINVAL);
	CHECK_ERRNO(try_open(branches, 0, -1, STDOUT_FILENO), EBADF);
	CHECK_ERRNO(try_open(branches, INT_MAX, -1, -1), ESRCH);
	CHECK_ERRNO(try_open(EVENT(HW(INSTRUCTIONS), .sole_owner = 1), -1, 0, -1), EBUSY);
	close_group(leader, size);

	/* No descriptor, no claim on the PMU, and no thread that counts as using it. */
	CHECK_EQ(next_descriptor(), first);
	open_cpu(EVENT(HW(INSTRUCTIONS), .sole_owner = 1), 0);
}
