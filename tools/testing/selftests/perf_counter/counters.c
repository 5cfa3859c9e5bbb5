// SPDX-License-Identifier: GPL-2.0
/* Opening, reading and mapping counters, ours and those of perf_events. */
#include <linux/perf_event.h>

#include "helpers.h"

int perf_counter_open(const struct perf_counter_hw_event *event, pid_t pid, int cpu,
		      int group_fd, unsigned long flags)
{
	return syscall(PERF_COUNTER_NR_OPEN, event, pid, cpu, group_fd, flags);
}

void check_refused(const char *file, int line, const struct perf_counter_hw_event *event,
		   pid_t pid, int cpu, int group_fd, unsigned long flags, int err,
		   enum perf_counter_reason reason)
{
	struct perf_counter_hw_event quiet = *event, asking = *event;

	check_errno(file, line, "open", perf_counter_open(&quiet, pid, cpu, group_fd, flags), err);
	asking.explain = 1;
	check_errno(file, line, "open with explain",
		    perf_counter_open(&asking, pid, cpu, group_fd, flags), err);
	check_relation(file, line, "its reason == the one wanted", IS_EQ, asking.reason, reason);

	asking.explain = event->explain;
	asking.reason = event->reason;
	if (memcmp(&quiet, event, sizeof(*event)) || memcmp(&asking, event, sizeof(*event)))
		fail_at(file, line, "the kernel wrote more than it was asked to");
}

__u64 read_count(int fd)
{
	struct group_reading any;

	CHECK_GE(CHECK_SYS(read(fd, &any, sizeof(any))), sizeof(__u64));
	return any.nr;
}

struct reading read_times(int fd)
{
	struct reading reading;

	CHECK_EQ(CHECK_SYS(read(fd, &reading, sizeof(reading))), sizeof(reading));
	return reading;
}

struct group_reading read_group(int fd)
{
	struct group_reading group;
	long size = CHECK_SYS(read(fd, &group, sizeof(group)));

	CHECK_GT(size, 0);
	CHECK_EQ(size, (3 + group.nr) * sizeof(__u64));
	return group;
}

bool in_error_state(int fd)
{
	struct group_reading any;

	return !CHECK_SYS(read(fd, &any, sizeof(any)));
}

struct perf_counter_status read_status(int fd)
{
	struct perf_counter_status status;

	memset(&status, 0xff, sizeof(status));
	control_arg(fd, STATUS, &status);
	for (size_t i = 0; i < ARRAY_SIZE(status.__reserved); i++)
		CHECK_EQ(status.__reserved[i], 0);
	return status;
}

struct perf_counter_mmap_page *map_counter(int fd, size_t ring_pages, int prot)
{
	size_t size = (1 + ring_pages) * PAGE_BYTES;

	return (void *)CHECK_SYS(mmap(NULL, size, prot, MAP_SHARED, fd, 0));
}

void check_count(const char *file, int line, const char *text, __u64 count, __u64 expected,
		 __u64 overhead)
{
	if (!machine()->emulated)
		overhead += 100 + expected / 100;
	check_range(file, line, text, count, expected, expected + overhead);
}

void check_counts_loop_at(const char *file, int line, int fd)
{
	__u64 before;

	control(fd, DISABLE);
	before = read_count(fd);
	spin_enabled(fd, LOOP);
	check_count(file, line, "the loop's count", read_count(fd) - before,
		    2 * LOOP + SPIN_ENABLED_EXTRA, 0);
}

/* Fill gaps, until the next @nr descriptors to be opened will be in a row. */
static void clear_the_way(int nr)
{
	int first = 0, run = 0;

	while (run < nr) {
		int fd = CHECK_SYS(dup(STDOUT_FILENO));

		if (fd != first + run) {
			first = fd;
			run = 0;
		}
		run++;
	}
	close_group(first, nr);
}

int open_branch_group(struct perf_counter_hw_event *leader, pid_t pid, int cpu, int size)
{
	struct perf_counter_hw_event member = {
		.config		= HW(BRANCH_INSTRUCTIONS),
		.exclude_kernel	= 1,
		.inherit	= leader->inherit,
	};
	bool start = !leader->disabled;
	int fd;

	clear_the_way(size);
	leader->config = member.config;
	leader->exclude_kernel = 1;
	leader->read_format = WITH_TIMES | WITH_GROUP;
	leader->disabled = 1;
	fd = open_counter(leader, pid, cpu, -1);
	leader->disabled = !start;

	for (int i = 1; i < size; i++)
		CHECK_EQ(open_counter(&member, pid, cpu, fd), fd + i);
	if (start)
		control(fd, ENABLE);
	return fd;
}

void close_group(int leader, int size)
{
	while (size--)
		CHECK_SYS(close(leader + size));
}

__u64 tracepoint(const char *system, const char *name)
{
	char path[160];

	mount_once("tracefs", TRACEFS);
	snprintf(path, sizeof(path), TRACEFS "/events/%s/%s/id", system, name);
	return PERF_COUNTER_CONFIG(PERF_COUNTER_TYPE_TRACEPOINT, read_number(path));
}

int try_open_peer(__u64 config, pid_t pid, int cpu, bool inherit)
{
	struct perf_event_attr attr = {
		.size		= sizeof(attr),
		.type		= config >> PERF_COUNTER_TYPE_SHIFT,
		.config		= config & PERF_COUNTER_ID_MASK,
		.inherit	= inherit,
		.exclude_kernel	= 1,
	};

	/* Types and ids are the same in both, but for these. */
	if (config & PERF_COUNTER_RAW_FLAG)
		attr.type = PERF_TYPE_RAW;
	else if (config == HW(REF_CYCLES))
		attr.config = PERF_COUNT_HW_REF_CPU_CYCLES;

	return syscall(SYS_perf_event_open, &attr, pid, cpu, -1, 0);
}
