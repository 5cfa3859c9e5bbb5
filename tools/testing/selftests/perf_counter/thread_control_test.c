// SPDX-License-Identifier: GPL-2.0
/* Which counters a watched thread's prctl() may switch, either way. */
#include "counting.h"
#include "test.h"

#define PAGES	300

static void become_without_capabilities(unsigned long uid)
{
	become_user_with(uid, 0);
}

static struct worker start_unprivileged(uid_t uid)
{
	struct worker worker = start_worker();

	worker_run(&worker, become_without_capabilities, uid);
	return worker;
}

static void prctl_and_fault(unsigned long option)
{
	CHECK_SYS(prctl(option));
	touch_pages(PAGES);
}

static void do_so_in_a_child(unsigned long option)
{
	run_child(prctl_and_fault, option);
}

/* Whether @fd counts a child of @worker, and then @worker, after each has called prctl(@option). */
static bool counts_after(const struct worker *worker, int fd, int option)
{
	__u64 count = -read_count(fd);

	worker_run(worker, do_so_in_a_child, option);
	worker_run(worker, prctl_and_fault, option);
	count += read_count(fd);
	CHECK(count >= 2 * PAGES || count < PAGES);
	return count >= 2 * PAGES;
}

#define counts_after_off(worker, fd)	counts_after(worker, fd, PR_TASK_PERF_COUNTERS_DISABLE)
#define counts_after_on(worker, fd)	counts_after(worker, fd, PR_TASK_PERF_COUNTERS_ENABLE)

static void check_administrator_rules(uid_t uid)
{
	struct worker worker = start_unprivileged(uid);
	int fd = open_thread(FAULTS(.inherit = 1), worker.pid);

	CHECK(counts_after_off(&worker, fd));
	control(fd, DISABLE);
	CHECK(!counts_after_on(&worker, fd));
}

TEST(ordinary_user_cannot_switch_an_administrators)
{
	check_administrator_rules(ORDINARY_UID);
}

/* As in a container. */
TEST(nor_can_uid_0_without_capabilities)
{
	check_administrator_rules(0);
}

TEST(spent_allowance_stays_spent)
{
	struct worker worker = start_unprivileged(ORDINARY_UID);
	int fd = open_thread(FAULTS(.irq_period = 10, .disabled = 1), worker.pid);

	control_arg(fd, REFRESH, 1);
	worker_run(&worker, (void *)touch_pages, PAGES);
	CHECK_EQ(read_count(fd), 10);
	worker_run(&worker, prctl_and_fault, PR_TASK_PERF_COUNTERS_ENABLE);
	CHECK_EQ(read_count(fd), 10);
}

TEST(administrator_can_hand_the_switch_over)
{
	struct worker worker = start_unprivileged(ORDINARY_UID);
	int fd = open_thread(FAULTS(.inherit = 1, .disabled = 1, .thread_control = 1), worker.pid);
	int kept = open_thread(FAULTS(.inherit = 1, .disabled = 1), worker.pid);

	control(fd, DISABLE);
	control(kept, DISABLE);
	CHECK(counts_after_on(&worker, fd));
	CHECK(!counts_after_off(&worker, fd));
	CHECK_EQ(read_count(kept), 0);
}

/* It cannot then turn it off again. */
TEST(thread_may_start_one_that_was_opened_off)
{
	struct worker worker = start_unprivileged(ORDINARY_UID);
	int fd = open_thread(FAULTS(.inherit = 1, .disabled = 1), worker.pid);

	CHECK(counts_after_on(&worker, fd));
	CHECK(counts_after_off(&worker, fd));
}

TEST(ordinary_users_counter_needs_no_handing_over)
{
	struct worker worker = start_unprivileged(ORDINARY_UID);
	int fd;

	become_user(ORDINARY_UID);
	fd = open_thread(FAULTS(.inherit = 1, .disabled = 1), worker.pid);
	CHECK(counts_after_on(&worker, fd));
	CHECK(!counts_after_off(&worker, fd));
}

/* A program that measures itself often gives up root once its counters are open. */
TEST(own_counter_outlasts_the_privilege)
{
	int fd = open_self(FAULTS(.disabled = 1));

	become_user_with(0, 0);
	prctl_and_fault(PR_TASK_PERF_COUNTERS_ENABLE);
	prctl_and_fault(PR_TASK_PERF_COUNTERS_DISABLE);
	CHECK_RANGE(read_count(fd), PAGES, 2 * PAGES - 1);
}
