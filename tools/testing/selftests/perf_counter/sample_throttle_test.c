// SPDX-License-Identifier: GPL-2.0
/* Periods too short for the machine: interrupts pause, and the count stays right. */
#include "records.h"
#include "test.h"

#define LOW_RATE	1000

TEST(rate_limit_setting)
{
	CHECK_EQ(read_number(MAX_IRQ_RATE), 100000);
	set_setting(MAX_IRQ_RATE, 1);
	CHECK_ERRNO(write_text(MAX_IRQ_RATE, "0"), EINVAL);
	CHECK_ERRNO(write_text(MAX_IRQ_RATE, "-1"), EINVAL);
	CHECK_EQ(read_number(MAX_IRQ_RATE), 1);

	become_user(ORDINARY_UID);
	CHECK_ERRNO(write_text(MAX_IRQ_RATE, "1000000"), EACCES);
}

/* The last CPU, which is the one to make tickless. */
static int pin_to_last_cpu(void)
{
	pin_to_cpu(machine()->nr_cpus - 1);
	return machine()->nr_cpus - 1;
}

/* Read on, and check that THROTTLE and UNTHROTTLE alternate. */
static void check_pauses(struct ring *ring, int cpu, __u64 start)
{
	const struct perf_counter_throttle_event *record = &ring->record.throttle;

	while (next_record(ring)) {
		if (record->header.type < RECORD(THROTTLE))
			continue;
		CHECK_EQ(ring->seen[RECORD(THROTTLE)] - ring->seen[RECORD(UNTHROTTLE)],
			 record->header.type == RECORD(THROTTLE));
		CHECK_EQ(record->cpu, cpu);
		CHECK_RANGE(record->time, start, now_ns());
	}
}

/* A tick is at most 10 ms, and the first and last are parts of one. */
static long long most_interrupts(__u64 start)
{
	return (now_ns() - start + 20000000) * LOW_RATE / 1000000000 * 3 / 2;
}

TEST_DELIVERY(interrupts_pause_and_resume)
{
	int cpu = pin_to_last_cpu();
	struct ring *ring = open_own_ring(USER_EVENT(HW(INSTRUCTIONS), .irq_period = 1000,
						     .nmi = nmi, .disabled = 1), 16);
	long long interrupts = overflow_interrupts();
	__u64 start = now_ns(), expected = 0;

	set_setting(MAX_IRQ_RATE, LOW_RATE);
	while (ring->seen[RECORD(UNTHROTTLE)] < 3) {
		spin_enabled(ring->fd, 3000000);
		expected += 6000000 + SPIN_ENABLED_EXTRA;
		check_pauses(ring, cpu, start);
		CHECK_GT(ring->seen[RECORD(THROTTLE)], 0);
	}
	CHECK_EQ(read_count(ring->fd), expected);
	CHECK_EQ(total_overflows(ring), expected / 1000);
	CHECK_RANGE(total_samples(ring), 3, most_interrupts(start));
	CHECK_RANGE(overflow_interrupts() - interrupts, 3, most_interrupts(start));
}

/* Not from the next tick on. Of several rounds, most lie within one. */
TEST_IF(lower_limit_holds_at_once, has_exact_pmu())
{
	struct ring *ring = open_own_ring(USER_EVENT(HW(INSTRUCTIONS), .irq_period = 1000,
						     .disabled = 1), 16);

	pin_to_last_cpu();
	for (int round = 0; round < 5; round++) {
		__u64 before, start;

		set_setting(MAX_IRQ_RATE, 100 * LOW_RATE);
		usleep(10000);
		spin_enabled(ring->fd, 1000);
		before = total_samples(ring);

		start = now_ns();
		set_setting(MAX_IRQ_RATE, LOW_RATE);
		spin_enabled(ring->fd, 200000);
		CHECK_LE(total_samples(ring) - before, most_interrupts(start));
	}
}

/* The thread makes no system call, so only a timer can end the pause. */
TEST_DELIVERY(pause_ends_by_itself)
{
	int cpu = pin_to_last_cpu();
	__u64 start = now_ns();
	struct ring *ring;

	set_setting(MAX_IRQ_RATE, LOW_RATE);
	ring = open_own_ring(USER_EVENT(HW(INSTRUCTIONS), .irq_period = 1000, .nmi = nmi,
					.disabled = 1), 16);
	control(ring->fd, ENABLE);
	while (ring->seen[RECORD(UNTHROTTLE)] < 3)
		total_samples(ring);
	CHECK_GT(total_samples(ring), 3);
	check_pauses(ring, cpu, start);
}

TEST_DELIVERY_IF(paused_counter_moves_to_another_cpu, has_cpus(2))
{
	struct ring *ring = open_own_ring(USER_EVENT(HW(INSTRUCTIONS), .irq_period = 1000,
						     .nmi = nmi, .disabled = 1,
						     .record_type = REC(CPU)), 16);

	set_setting(MAX_IRQ_RATE, LOW_RATE);
	control(ring->fd, ENABLE);
	for (int i = 0; i < 4; i++) {
		__u64 pauses = ring->seen[RECORD(THROTTLE)];

		pin_to_cpu(i % 2);
		while (ring->seen[RECORD(THROTTLE)] == pauses || ring->sample.cpu != i % 2U)
			total_samples(ring);
	}
	control(ring->fd, DISABLE);
	CHECK_EQ(total_overflows(ring), read_count(ring->fd) / 1000);
}

/* Past the limit, switching a counter off and on buys one interrupt and no more. */
TEST_DELIVERY(limit_holds_across_toggles)
{
	int fd = open_self(USER_EVENT(HW(INSTRUCTIONS), .irq_period = 100, .nmi = nmi,
				      .disabled = 1));
	long long interrupts = overflow_interrupts();
	__u64 start = now_ns();

	pin_to_last_cpu();
	set_setting(MAX_IRQ_RATE, LOW_RATE);
	for (int i = 0; i < 200; i++)
		spin_enabled(fd, 2000);
	CHECK_RANGE(overflow_interrupts() - interrupts, 1, 200 + most_interrupts(start));
	CHECK_EQ(read_count(fd), 200 * (4000 + SPIN_ENABLED_EXTRA));
}

TEST(clock_is_throttled)
{
	int cpu = pin_to_last_cpu();
	__u64 start = now_ns();
	struct ring *ring;

	set_setting(MAX_IRQ_RATE, LOW_RATE);
	ring = open_own_ring(EVENT(SW(TASK_CLOCK), .irq_period = 20000, .disabled = 1), 16);
	control(ring->fd, ENABLE);
	while (ring->seen[RECORD(UNTHROTTLE)] < 3)
		check_pauses(ring, cpu, start);
	control(ring->fd, DISABLE);
	CHECK_EQ(total_overflows(ring), read_count(ring->fd) / 20000);
	CHECK_LE(total_samples(ring), most_interrupts(start));
}

TEST_DELIVERY(period_1_in_the_kernel_on_every_cpu)
{
	int nr_cpus = machine()->nr_cpus;
	struct ring *rings[nr_cpus];

	for (int cpu = 0; cpu < nr_cpus; cpu++) {
		rings[cpu] = open_ring(EVENT(HW(CPU_CYCLES), .irq_period = 1, .exclude_user = 1,
					     .nmi = nmi, .disabled = 1, .read_format = WITH_GROUP |
					     WITH_TIMES, .record_type = REC(IP)), -1, cpu, 1);
		open_counter(EVENT(HW(CPU_CYCLES), .exclude_user = 1), -1, cpu, rings[cpu]->fd);
	}
	for (int cpu = 0; cpu < nr_cpus; cpu++)
		control(rings[cpu]->fd, ENABLE);

	/* Each CPU still gets work done, in the kernel too. */
	for (int cpu = 0; cpu < nr_cpus; cpu++) {
		pin_to_cpu(cpu);
		touch_pages(10);
	}

	for (int cpu = 0; cpu < nr_cpus; cpu++)
		control(rings[cpu]->fd, DISABLE);
	for (int cpu = 0; cpu < nr_cpus; cpu++) {
		struct group_reading group = read_group(rings[cpu]->fd);

		/* Where there is no global control, registers start and stop one by one. */
		context("CPU %d", cpu);
		CHECK_RANGE(group.counts[0], group.counts[1] * 9 / 10, group.counts[1] * 11 / 10);
		CHECK_GT(total_samples(rings[cpu]), 0);
		CHECK_EQ(total_overflows(rings[cpu]), group.counts[0]);
	}
}

TEST_IF(ordinary_user_with_period_1_everywhere, has_exact_pmu())
{
	int nr = machine()->general_counters, leader = -1;

	become_user(ORDINARY_UID);
	for (int i = 0; i < nr; i++) {
		int fd = open_member(USER_EVENT(HW(INSTRUCTIONS), .irq_period = 1, .disabled = !i),
				     leader);

		leader = i ? leader : fd;
	}
	open_self(USER_EVENT(SW(TASK_CLOCK), .irq_period = 1));
	spin_enabled(leader, 100000);
	CHECK_EQ(read_count(leader), 200000 + SPIN_ENABLED_EXTRA);
}
