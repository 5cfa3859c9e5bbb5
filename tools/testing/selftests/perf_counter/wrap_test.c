// SPDX-License-Identifier: GPL-2.0
/* Counts are 64 bits wide, whatever the register is. */
#include "helpers.h"
#include "test.h"

/* Events from the move to the wrap: more than it takes to get to the loop. */
#define RUN_UP			LOOP

struct subject {
	int fd;
	const struct perf_counter_mmap_page *page;
};

static struct subject open_subject(__u64 config)
{
	int fd = open_self(USER_EVENT(config));

	return (struct subject){ fd, map_counter(fd, 0, PROT_READ) };
}

static void check_wraps(__u64 config, __u64 events_in_loop)
{
	struct subject subject;

	pin_to_cpu(0);
	subject = open_subject(config);
	for (int i = 0; i < 5; i++) {
		__u64 expected = read_count(subject.fd) + 2 * events_in_loop;

		context("wrap %d", i);
		expected += move_register(subject.page, RUN_UP);
		spin(2 * LOOP);
		CHECK_ABOUT(page_count(subject.page), expected);
		CHECK_ABOUT(read_count(subject.fd), expected);
	}
	CHECK_GT(read_count(subject.fd), 1ULL << 32);
}

/* On Intel, instructions take a fixed register and branches a general one. */
TEST_IF(instructions, can_move_registers())
{
	check_wraps(HW(INSTRUCTIONS), 2 * LOOP);
}

TEST_IF(branches, can_move_registers())
{
	check_wraps(HW(BRANCH_INSTRUCTIONS), LOOP);
}

TEST_IF(not_one_event_is_lost, can_move_registers() && machine()->emulated)
{
	struct subject subject;
	long long interrupts;

	pin_to_cpu(0);
	subject = open_subject(HW(INSTRUCTIONS));
	interrupts = overflow_interrupts();
	move_register(subject.page, RUN_UP);
	check_counts_loop(subject.fd);
	CHECK_EQ(overflow_interrupts(), interrupts + 1);
}

TEST_IF(tight_user_reads_while_migrating, can_move_registers())
{
	struct subject subject = open_subject(HW(INSTRUCTIONS));

	for (int i = 0; i < 8; i++) {
		__u64 last, end;

		move_to_next_cpu(0);
		move_register(subject.page, RUN_UP);
		last = read_count(subject.fd);
		end = last + 2 * RUN_UP;
		while (last < end) {
			__u64 now = page_count(subject.page);

			CHECK_RANGE(now - last, 1, OVERHEAD);
			last = now;
		}
		CHECK_ABOUT(read_count(subject.fd), last);
	}
}
