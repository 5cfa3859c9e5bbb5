// SPDX-License-Identifier: GPL-2.0
/* Reading counts from the control page. */
#include <linux/filter.h>
#include <linux/seccomp.h>

#include "counting.h"
#include "peer.h"
#include "test.h"

static struct perf_counter_mmap_page *map_page(int fd)
{
	return map_counter(fd, 0, PROT_READ);
}

/* The page's clock needs a stable TSC. */
static bool has_clock(void)
{
	char name[32];

	return read_text("/sys/devices/system/clocksource/clocksource0/current_clocksource",
			 name, sizeof(name)) && !strncmp(name, "tsc", 3);
}

static void check_no_later(const struct group_reading *a, const struct group_reading *b)
{
	CHECK_EQ(a->nr, b->nr);
	for (unsigned int i = 0; i < a->nr; i++) {
		context("member %u", i);
		CHECK_LE(a->counts[i], b->counts[i]);
	}
	context("times");
	if (has_clock()) {
		CHECK_LE(a->enabled, b->enabled);
		CHECK_LE(a->running, b->running);
	}
}

/* The page, taken between two reads, lies between them. */
static void check_agrees(int fd, const struct perf_counter_mmap_page *page)
{
	struct group_reading before = read_group(fd);
	struct group_reading mapped = read_page(page);
	struct group_reading after = read_group(fd);

	check_no_later(&before, &mapped);
	check_no_later(&mapped, &after);
}

/* Every kind of member that the machine has. */
static int open_mixed_group(void)
{
	int leader = open_self(FAULTS(WHOLE));

	open_member(EVENT(SW(CONTEXT_SWITCHES)), leader);
	open_member(EVENT(SW(CPU_MIGRATIONS)), leader);
	open_member(EVENT(SW(PAGE_FAULTS_MIN)), leader);
	open_member(EVENT(SW(PAGE_FAULTS_MAJ)), leader);
	open_member(EVENT(tracepoint("sched", "sched_switch")), leader);
	if (has_pmu()) {
		open_member(INSTRUCTIONS(), leader);
		open_member(EVENT(HW(BRANCH_INSTRUCTIONS)), leader);
	}
	if (has_clock()) {
		open_member(EVENT(SW(TASK_CLOCK)), leader);
		open_member(EVENT(SW(CPU_CLOCK)), leader);
	}
	return leader;
}

TEST_IF(describes_a_running_counter, has_pmu())
{
	const struct perf_counter_mmap_page *page = map_page(open_self(INSTRUCTIONS()));
	__u64 count;

	CHECK(page->flags & PERF_COUNTER_PAGE_COUNTS);
	CHECK_EQ(!!(page->flags & PERF_COUNTER_PAGE_CLOCK), has_clock());
	CHECK_GT(page->index, 0);
	CHECK_EQ(page->pmc_width, machine()->width);
	CHECK_EQ(page->nr_members, 1);
	CHECK_EQ(page->data_size, 0);

	count = -page_count(page);
	spin(LOOP);
	count += page_count(page);
	CHECK_ABOUT(count, 2 * LOOP);
}

static void allow_only_exit(void)
{
	struct sock_filter filter[] = {
		BPF_STMT(BPF_LD | BPF_W | BPF_ABS, offsetof(struct seccomp_data, nr)),
		BPF_JUMP(BPF_JMP | BPF_JEQ | BPF_K, SYS_exit_group, 0, 1),
		BPF_STMT(BPF_RET | BPF_K, SECCOMP_RET_ALLOW),
		BPF_STMT(BPF_RET | BPF_K, SECCOMP_RET_KILL_PROCESS),
	};

	CHECK_SYS(prctl(PR_SET_SECCOMP, SECCOMP_MODE_FILTER,
			&(struct sock_fprog){ ARRAY_SIZE(filter), filter }));
}

TEST_IF(whole_group_without_a_system_call, has_pmu() && has_clock())
{
	char *fresh = (char *)CHECK_SYS(mmap(NULL, 11 * PAGE_BYTES, PROT_READ | PROT_WRITE,
					     MAP_PRIVATE | MAP_ANONYMOUS, -1, 0));
	struct group_reading *seen = shared_memory(2 * sizeof(*seen));
	pid_t child = fork_child();

	if (!child) {
		int leader = open_self(INSTRUCTIONS());
		const struct perf_counter_mmap_page *page = map_page(leader);

		open_member(FAULTS(), leader);
		open_member(EVENT(SW(TASK_CLOCK)), leader);
		allow_only_exit();

		/* The first round pages in the code. */
		for (int pages = 1; pages <= 10; pages += 9) {
			seen[0] = read_page(page);
			spin(LOOP);
			for (int i = 0; i < pages; i++, fresh += PAGE_BYTES)
				WRITE_ONCE(*fresh, 1);
			seen[1] = read_page(page);
		}
		_exit(0);
	}
	wait_child(child);
	CHECK_ABOUT(seen[1].counts[0] - seen[0].counts[0], 2 * LOOP);
	CHECK_EQ(seen[1].counts[1] - seen[0].counts[1], 10);
	CHECK_GT(seen[1].running, seen[0].running);
	CHECK_EQ(seen[1].counts[2] - seen[0].counts[2], seen[1].running - seen[0].running);
}

TEST(first_read_takes_no_fault)
{
	int faults = open_self(FAULTS());
	const struct perf_counter_mmap_page *page = map_page(faults);
	__u64 before;

	read_count(faults);
	before = read_count(faults);
	CHECK_EQ(READ_ONCE(page->nr_members), 1);
	CHECK_EQ(read_count(faults), before);
}

TEST(agrees_with_read_through_every_change)
{
	int fd = open_mixed_group();
	const struct perf_counter_mmap_page *page = map_page(fd);
	int last = fd + page->nr_members - 1;
	__u64 big = 1ULL << 50;

	for (int i = 0; i < 200; i++) {
		int member = fd + random_below(last - fd + 1);

		switch (random_below(10)) {
		case 0:
			touch_pages(3);
			break;
		case 1:
			switch_out(1);
			break;
		case 2:
			move_to_next_cpu(0);
			break;
		case 3:
			control(member, DISABLE);
			break;
		case 4:
			control(member, RESET);
			break;
		case 5:
			control_arg(member, SET_COUNT, &big);
			break;
		case 6:
			CHECK_SYS(prctl(PR_TASK_PERF_COUNTERS_DISABLE + !!random_below(4)));
			break;
		case 7:
			member = open_member(EVENT(SW(PAGE_FAULTS)), fd);
			check_agrees(fd, page);
			close(member);
			break;
		default:
			control(member, ENABLE);
		}
		check_agrees(fd, page);
	}
}

TEST(equals_read_while_disabled)
{
	int fd = open_mixed_group();
	const struct perf_counter_mmap_page *page = map_page(fd);
	struct group_reading mapped, actual;

	touch_pages(3);
	switch_out(1);
	control(fd, DISABLE);
	touch_pages(3);
	mapped = read_page(page);
	actual = read_group(fd);
	CHECK_GE(actual.counts[0], 3);
	CHECK(!memcmp(&mapped, &actual, (3 + actual.nr) * sizeof(__u64)));
	CHECK_EQ(page_count(page), actual.counts[0]);
}

TEST_IF(page_of_a_member, has_pmu())
{
	int leader = open_self(FAULTS(WHOLE));
	int member = open_member(INSTRUCTIONS(WHOLE), leader);
	const struct perf_counter_mmap_page *page = map_page(member);

	spin(LOOP);
	CHECK_ABOUT(page_count(page), 2 * LOOP);
	CHECK_ABOUT(read_page(page).counts[1], 2 * LOOP);

	close(leader);
	spin(LOOP);
	CHECK_EQ(page->nr_members, 1);
	CHECK_ABOUT(page_count(page), 4 * LOOP);
	check_agrees(member, page);
}

struct race {
	pid_t reader;
	unsigned int moves;
};

#define MOVES	20

static void *move_reader(void *arg)
{
	struct race *race = arg;

	for (int i = 1; i <= MOVES; i++) {
		move_to_next_cpu(race->reader);
		usleep(1000);
		WRITE_ONCE(race->moves, i);
	}
	return NULL;
}

TEST_IF(never_goes_back_across_migration_and_turns, has_pmu())
{
	struct race race = { gettid(), 0 };
	int fd = open_mixed_group();
	const struct perf_counter_mmap_page *page = map_page(fd);
	struct group_reading last = read_page(page), now;
	pthread_t mover = start_thread(move_reader, &race);

	open_branch_group(EVENT(0), 0, -1, machine()->general_counters);
	do {
		for (int i = 0; i < 100; i++, last = now) {
			now = read_page(page);
			for (unsigned int member = 0; member < now.nr; member++)
				CHECK_GE(now.counts[member], last.counts[member]);
		}
		check_agrees(fd, page);
		now = read_group(fd);
	} while (READ_ONCE(race.moves) < MOVES || now.running == now.enabled);
	join_thread(mover);
}

static void check_says_read(const struct perf_counter_mmap_page *page)
{
	CHECK(!(page->flags & PERF_COUNTER_PAGE_COUNTS));
	CHECK_EQ(page->index, PERF_COUNTER_INDEX_READ);
	CHECK_EQ(page->members[0].index, PERF_COUNTER_INDEX_READ);
}

TEST(says_when_to_call_read)
{
	__u64 config = has_pmu() ? HW(INSTRUCTIONS) : SW(PAGE_FAULTS);
	struct worker worker = start_worker();
	const struct perf_counter_mmap_page *page;

	check_says_read(map_page(open_self(EVENT(config, .inherit = 1))));
	check_says_read(map_page(open_cpu(EVENT(config), 0)));

	page = map_page(open_thread(EVENT(config), worker.pid));
	stop_worker(&worker);
	check_says_read(page);
}

TEST_IF(says_when_the_tsc_is_unstable, !has_clock())
{
	const struct perf_counter_mmap_page *page = map_page(open_self(EVENT(SW(TASK_CLOCK))));

	CHECK(!(page->flags & PERF_COUNTER_PAGE_CLOCK));
	CHECK_EQ(page->index, PERF_COUNTER_INDEX_READ);
}

TEST_IF(shows_the_error_state, has_pmu())
{
	int size = machine()->general_counters, hog, fd;
	const struct perf_counter_mmap_page *page;

	pin_to_smallest_core();
	hog = open_branch_group(EVENT(0, .pinned = 1), 0, -1, size);
	fd = open_branch_group(EVENT(0, .pinned = 1, .disabled = 1), 0, -1, 1);
	page = map_page(fd);
	control(fd, ENABLE);
	CHECK(page->flags & PERF_COUNTER_PAGE_ERROR);
	check_says_read(page);

	close_group(hog, size);
	control(fd, ENABLE);
	CHECK(!(page->flags & PERF_COUNTER_PAGE_ERROR));
	check_agrees(fd, page);
}

TEST_IF(mapping_outlives_the_descriptor, has_pmu())
{
	int fd = open_self(INSTRUCTIONS());
	struct perf_counter_mmap_page *first = map_page(fd), *second = map_page(fd);

	close(fd);
	CHECK_SYS(munmap(first, PAGE_BYTES));
	spin(LOOP);
	switch_out(1);
	CHECK_ABOUT(page_count(second), 2 * LOOP);

	CHECK_SYS(munmap(second, PAGE_BYTES));
	check_no_thread_counts();
}

TEST_IF(mapped_again, has_pmu())
{
	int fd = open_self(INSTRUCTIONS(WHOLE));

	CHECK_SYS(munmap(map_page(fd), PAGE_BYTES));
	spin(LOOP);
	switch_out(1);
	check_agrees(fd, map_page(fd));
}

TEST(comes_back_after_madvise)
{
	int fd = open_self(FAULTS(WHOLE));
	struct perf_counter_mmap_page *page = map_page(fd);

	CHECK_SYS(madvise(page, PAGE_BYTES, MADV_DONTNEED));
	check_agrees(fd, page);
}
