// SPDX-License-Identifier: GPL-2.0
/* The ring reader, on the kernel's rings. */
#include <sys/ioctl.h>
#include <sys/resource.h>

#include "support.h"

#define FIELDS	(PERF_COUNTER_RECORD_IP | PERF_COUNTER_RECORD_TID | PERF_COUNTER_RECORD_ADDR)
#define FAULTS	1000

static char *area;

static int open_sampler(const char *name, __u64 period, pid_t pid)
{
	struct perf_counter_event *event = parse(name);
	int fd;

	event->hw.irq_period = period;
	event->hw.record_type = FIELDS;
	event->hw.disabled = 1;
	fd = perf_counter_event_open(event, pid, -1, -1, &error);
	if (fd < 0)
		FAIL("%s", error.message);
	return fd;
}

/* Returns the number of overflows. */
static __u64 fault_pages(int fd)
{
	__u64 count;

	area = (void *)CHECK_SYS(mmap(NULL, FAULTS * PAGE_BYTES, PROT_READ | PROT_WRITE,
				      MAP_PRIVATE | MAP_ANONYMOUS, -1, 0));
	madvise(area, FAULTS * PAGE_BYTES, MADV_NOHUGEPAGE);
	ioctl(fd, PERF_COUNTER_IOC_ENABLE, 0);
	for (int i = 0; i < FAULTS; i++)
		area[i * PAGE_BYTES] = 1;
	ioctl(fd, PERF_COUNTER_IOC_DISABLE, 0);
	CHECK_SYS(read(fd, &count, sizeof(count)));
	return count;
}

struct seen {
	int	samples;
	__u64	last_address;
};

static int see(const struct perf_counter_event_header *record, void *arg)
{
	struct perf_counter_sample sample;
	struct seen *seen = arg;

	if (record->type != PERF_COUNTER_EVENT_SAMPLE)
		return 0;
	CHECK_EQ(perf_counter_sample_decode(record, FIELDS, &sample), 0);
	CHECK_EQ(sample.tid, gettid());
	seen->samples++;
	seen->last_address = sample.addr;
	return 0;
}

TEST_IF(samples_of_a_loop, has_pmu())
{
	int fd = open_sampler("instructions:u", LOOP, 0);
	struct perf_counter_ring *ring = perf_counter_ring_map(fd, 1, 0, NULL);
	struct seen seen = {};

	CHECK_SYS(ioctl(fd, PERF_COUNTER_IOC_ENABLE, 0));
	spin(10 * LOOP);
	CHECK_EQ(perf_counter_ring_drain(ring, see, &seen), 0);
	CHECK_EQ(seen.samples + perf_counter_ring_lost(ring), 20);
}

TEST(full_ring_counts_what_it_loses)
{
	int fd = open_sampler("page-faults:u", 1, 0);
	struct perf_counter_ring *ring = perf_counter_ring_map(fd, 1, 0, NULL);
	struct seen seen = {};
	__u64 overflows;

	CHECK_EQ(perf_counter_ring_wait(ring, 0), 0);
	overflows = fault_pages(fd);
	CHECK_EQ(perf_counter_ring_wait(ring, -1), 1);
	CHECK_EQ(perf_counter_ring_drain(ring, see, &seen), 0);
	CHECK_RANGE(seen.samples, PAGE_BYTES / 32 - 2, PAGE_BYTES / 32);
	CHECK_EQ(seen.samples + perf_counter_ring_lost(ring), overflows);
}

TEST(peek_shows_the_rest_at_once)
{
	int fd = open_sampler("page-faults:u", 1, 0);
	struct perf_counter_ring *ring = perf_counter_ring_map(fd, 16, 0, NULL);
	const struct perf_counter_event_header *first;
	__u64 overflows = fault_pages(fd);
	struct seen seen = {};
	void *rest;

	CHECK_EQ(perf_counter_ring_next(ring, &first), 1);
	CHECK_EQ(perf_counter_ring_peek(ring, &rest), (overflows - 1) * 32);
	CHECK(rest == (char *)first + 32);
	perf_counter_ring_skip(ring, 10 * 32);
	CHECK_EQ(perf_counter_ring_drain(ring, see, &seen), 0);
	CHECK_EQ(seen.samples, overflows - 11);
	CHECK_EQ(perf_counter_ring_peek(ring, &rest), 0);
}

TEST(overwriting_ring_keeps_the_newest)
{
	int fd = open_sampler("page-faults:u", 1, 0);
	struct perf_counter_ring *ring = perf_counter_ring_map(fd, 1, PERF_COUNTER_OVERWRITE, NULL);
	__u64 overflows = fault_pages(fd);
	struct seen seen = {};

	CHECK_EQ(perf_counter_ring_drain(ring, see, &seen), 0);
	CHECK_EQ(seen.last_address, (unsigned long)&area[(FAULTS - 1) * PAGE_BYTES]);
	CHECK_EQ(seen.samples + perf_counter_ring_overwritten(ring) / 32, overflows);
}

TEST(wait_sees_the_exit)
{
	pid_t child = CHECK_SYS(fork());
	struct perf_counter_ring *ring;

	if (!child)
		pause();
	ring = perf_counter_ring_map(open_sampler("page-faults", 1, child), 1, 0, NULL);
	CHECK_SYS(kill(child, SIGKILL));
	CHECK_EQ(perf_counter_ring_wait(ring, -1), -ESRCH);
}

TEST(forked_child_is_told)
{
	int fd = open_sampler("page-faults:u", 1, 0);
	struct perf_counter_ring *ring = perf_counter_ring_map(fd, 16, 0, NULL);
	const struct perf_counter_event_header *record;
	__u64 overflows = fault_pages(fd);
	pid_t child = CHECK_SYS(fork());
	struct seen seen = {};

	if (!child) {
		CHECK_EQ(perf_counter_ring_next(ring, &record), -ESTALE);
		CHECK_EQ(perf_counter_ring_drain(ring, see, &seen), -ESTALE);
		CHECK_EQ(perf_counter_ring_wait(ring, -1), -ESTALE);
		perf_counter_ring_unmap(ring);
		_exit(0);
	}
	wait_for_success(child);
	CHECK_EQ(perf_counter_ring_drain(ring, see, &seen), 0);
	CHECK_EQ(seen.samples, overflows);
}

TEST(sampling_group_can_have_a_ring)
{
	struct perf_counter_event *events = parse("page-faults,task-clock");
	struct perf_counter_group *group;

	events->hw.irq_period = 1;
	group = perf_counter_group_attach(events, 2, 0, -1, NULL);
	CHECK(perf_counter_ring_map(perf_counter_group_fd(group, 0), 1, 0, NULL));
}

static bool has_mapped_counter(void)
{
	static char maps[65536];

	CHECK(read_text("/proc/self/maps", maps, sizeof(maps)));
	return strstr(maps, "[perf_counter]");
}

TEST(unmap_leaves_no_mapping)
{
	int fd = open_sampler("page-faults:u", 1, 0);
	struct perf_counter_ring *ring = perf_counter_ring_map(fd, 1, 0, NULL);

	CHECK(has_mapped_counter());
	perf_counter_ring_unmap(ring);
	CHECK(!has_mapped_counter());
	perf_counter_ring_unmap(NULL);
}

TEST(refusals)
{
	const struct rlimit small = { 16 * PAGE_BYTES, 16 * PAGE_BYTES };
	int fd = open_sampler("page-faults:u", 1, 0);

	CHECK(!perf_counter_ring_map(fd, 3, 0, &error));
	CHECK_SAYS(EINVAL, "power of two");
	CHECK(!perf_counter_ring_map(-1, 1, 0, &error));
	CHECK_SAYS(EBADF, "not a counter");

	CHECK_SYS(setrlimit(RLIMIT_MEMLOCK, &small));
	become_ordinary();
	CHECK(!perf_counter_ring_map(fd, 64, 0, &error) && errno == EPERM);
	CHECK_SAYS(EPERM, "ulimit -l");
	CHECK(perf_counter_ring_map(fd, 1, 0, &error));
	CHECK(!perf_counter_ring_map(fd, 2, 0, &error));
	CHECK_SAYS(EINVAL, "another size");
}
