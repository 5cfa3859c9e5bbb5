// SPDX-License-Identifier: GPL-2.0
/*
 * Small costs that an ordinary user can multiply, by many counters or by many
 * events, where interrupts are off. The CPU must still get its work done.
 */
#include <sys/epoll.h>

#include "records.h"
#include "test.h"

#define CROWD	1000

static void join_the_users(void)
{
	allow_descriptors(2 * CROWD);
	become_user(ORDINARY_UID);
}

static void cause_turns(void)
{
	for (int i = 0; i <= machine()->general_counters; i++)
		open_self(USER_EVENT(HW(BRANCH_INSTRUCTIONS)));
}

/* From deep in a stack, so that call chains are at their longest. */
static noinline void work(int depth)
{
	if (depth) {
		work(depth - 1);
		barrier();
		return;
	}
	CHECK_SYS(prctl(PR_TASK_PERF_COUNTERS_ENABLE));
	touch_pages(20);
	spin(20 * LOOP);
	CHECK_SYS(prctl(PR_TASK_PERF_COUNTERS_DISABLE));
}

/* One round of their samples outlasts a tick, and each turn restarts them all. */
TEST_IF(fast_clocks_that_share_turns, has_steady_time() && has_pmu())
{
	struct ring *ring = NULL;

	join_the_users();
	pin_to_cpu(0);
	for (int i = 0; i < CROWD; i++)
		ring = open_ring(USER_EVENT(SW(TASK_CLOCK), .irq_period = 10000, .disabled = 1,
					    .record_type = REC(CALLCHAIN)), 0, 0, 1);
	cause_turns();

	work(PERF_COUNTER_MAX_FRAMES);
	CHECK_GT(total_samples(ring), 0);
	CHECK_EQ(total_overflows(ring), read_count(ring->fd) / 10000);
}

/* An interrupt that had to visit all of their pages would outlast the period. */
TEST_IF(clocks_that_leave_out_interrupts, has_steady_time())
{
	struct ring *ring;
	int leader = -1;

	join_the_users();
	for (int i = 0; i < CROWD; i++) {
		bool leads = !(i % PERF_COUNTER_MAX_MEMBERS);
		int fd = open_member(USER_EVENT(SW(TASK_CLOCK), .exclude_irq = 1, .disabled = 1),
				     leads ? -1 : leader);

		map_counter(fd, 0, PROT_READ);
		leader = leads ? fd : leader;
	}
	ring = open_own_ring(USER_EVENT(SW(TASK_CLOCK), .irq_period = 400000, .disabled = 1), 1);

	work(0);
	CHECK_GT(total_samples(ring), 0);
	CHECK_EQ(total_overflows(ring), read_count(ring->fd) / 400000);
}

/*
 * Each overflow takes longer to tell of than the next takes to come. A busy host
 * would delay the timer, and so hide the trouble.
 */
static void check_costly_wake_ups(const struct perf_counter_hw_event *event)
{
	struct epoll_event watch = { .events = EPOLLIN };
	int fd = open_self(event), copies[40];

	for (size_t i = 0; i < ARRAY_SIZE(copies); i++)
		copies[i] = CHECK_SYS(dup(fd));
	for (int sets = 0; sets < 50; sets++) {
		int epoll = CHECK_SYS(epoll_create1(0));

		for (size_t i = 0; i < ARRAY_SIZE(copies); i++)
			CHECK_SYS(epoll_ctl(epoll, EPOLL_CTL_ADD, copies[i], &watch));
	}
	control(fd, ENABLE);
	touch_pages(20);
	spin(LOOP);
	control(fd, DISABLE);
	CHECK_EQ(poll_now(fd), POLLIN);
}

TEST_IF(costly_wake_ups_by_a_clock, has_steady_time())
{
	become_user(ORDINARY_UID);
	check_costly_wake_ups(USER_EVENT(SW(TASK_CLOCK), .irq_period = 40000, .disabled = 1));
}

/* The tick that brings turns also ends throttling, and must not keep it from starting. */
TEST_IF(costly_wake_ups_between_turns, has_steady_time() && has_pmu())
{
	become_user(ORDINARY_UID);
	cause_turns();
	check_costly_wake_ups(USER_EVENT(SW(TASK_CLOCK), .irq_period = 40000, .disabled = 1));
}

TEST_DELIVERY_IF(costly_wake_ups_in_the_kernel, has_steady_time())
{
	check_costly_wake_ups(EVENT(HW(INSTRUCTIONS), .irq_period = 30000, .nmi = nmi,
				    .disabled = 1));
}

#define MOVES	500

static void take_cpu(int cpu)
{
	pin_to_cpu(cpu);
	become_real_time();
}

/* Move a thread to and fro while it cannot run. It meets all of the moves when it next does. */
static struct ring *sample_piled_up_moves(bool block)
{
	struct {
		bool hogging, moved;
	} *stage = shared_memory(sizeof(*stage));
	pid_t victim = fork_child(), hog;
	struct ring *ring;

	if (!victim) {
		while (!READ_ONCE(stage->moved))
			spin(100);
		_exit(0);
	}
	pin_thread(victim, 0);
	ring = open_ring(USER_EVENT(SW(CPU_MIGRATIONS), .irq_period = 1, .block = block,
				    .record_type = REC(IP)), victim, -1, 8);
	set_setting(MAX_IRQ_RATE, 20000);

	hog = fork_child();
	if (!hog) {
		take_cpu(1);
		WRITE_ONCE(stage->hogging, true);
		while (!READ_ONCE(stage->moved))
			spin(100);
		_exit(0);
	}
	take_cpu(0);
	while (!READ_ONCE(stage->hogging))
		usleep(1000);
	for (int i = 1; i <= MOVES; i++)
		pin_thread(victim, i % 2);
	WRITE_ONCE(stage->moved, true);

	wait_child(hog);
	wait_child(victim);
	CHECK_GT(total_samples(ring), 0);
	CHECK_EQ(total_overflows(ring), read_count(ring->fd));
	return ring;
}

/* They are sampled under the scheduler's lock, and a user can pile up any number. */
TEST_IF(backlog_of_software_events_is_cut_short, has_cpus(2))
{
	struct ring *ring = sample_piled_up_moves(false);

	CHECK_GE(read_count(ring->fd), MOVES);
	CHECK_GT(total_lost(ring), 0);
}

/* If it gets to run early, it naps, and a thread that sleeps is not moved. */
TEST_IF(backlog_of_software_events_waits_with_block, has_cpus(2))
{
	CHECK_EQ(total_lost(sample_piled_up_moves(true)), 0);
}
