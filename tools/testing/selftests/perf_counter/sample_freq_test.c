// SPDX-License-Identifier: GPL-2.0
/* Sampling by frequency: the rate is near the one asked for, and the weights make the count. */
#include "records.h"
#include "test.h"

#define HZ		2000
#define WINDOW_NS	50000000
#define PER_WINDOW	(HZ * (WINDOW_NS / 1000000) / 1000)

#define BY_FREQ(...)	USER_EVENT(__VA_ARGS__, .freq = 1, .irq_period = HZ, .disabled = 1, \
				   .record_type = REC(PERIOD))

struct weights {
	__u64 sum, largest;
};

static int drain(struct ring *ring, struct weights *weights)
{
	int nr = 0;

	for (; next_sample(ring); nr++) {
		CHECK_GT(ring->sample.period, 0);
		weights->sum += ring->sample.period;
		if (ring->sample.period > weights->largest)
			weights->largest = ring->sample.period;
	}
	return nr;
}

static void keep_busy(void (*work)(void))
{
	for (__u64 end = now_ns() + WINDOW_NS; now_ns() < end;)
		work();
}

static void in_user_mode(void)
{
	spin(10000);
}

/* About a twentieth as many user-mode instructions a second. */
static void in_the_kernel(void)
{
	touch_pages(8);
}

/* The first window is for finding the period. */
static void check_rate(struct ring *ring, void (*work)(void))
{
	struct weights weights = {};

	keep_busy(work);
	drain(ring, &weights);
	keep_busy(work);
	CHECK_RANGE(drain(ring, &weights), PER_WINDOW * 3 / 4, PER_WINDOW * 5 / 4);
}

TEST_DELIVERY_IF(rate_follows_the_program, has_steady_time())
{
	struct ring *ring = open_own_ring(BY_FREQ(HW(INSTRUCTIONS), .nmi = nmi), 16);

	control(ring->fd, ENABLE);
	check_rate(ring, in_user_mode);
	check_rate(ring, in_the_kernel);
	check_rate(ring, in_user_mode);
}

static int being_reset;

static void reset_and_spin(void)
{
	control(being_reset, RESET);
	spin(1000000);
}

TEST_IF(reset_leaves_the_rate_alone, has_exact_pmu() && has_steady_time())
{
	struct ring *ring = open_own_ring(BY_FREQ(HW(INSTRUCTIONS)), 16);

	being_reset = ring->fd;
	control(ring->fd, ENABLE);
	check_rate(ring, reset_and_spin);
}

TEST_IF(rate_of_a_software_event, has_steady_time())
{
	struct ring *ring = open_own_ring(BY_FREQ(SW(PAGE_FAULTS)), 16);

	control(ring->fd, ENABLE);
	check_rate(ring, in_the_kernel);
}

TEST(period_of_a_clock_is_known)
{
	struct ring *ring = open_own_ring(BY_FREQ(SW(TASK_CLOCK)), 16);

	CHECK_ERRNO(ioctl(ring->fd, PERF_COUNTER_IOC_PERIOD, &(__u64){ HZ }), EINVAL);
	control(ring->fd, ENABLE);
	for (int i = 0; i < 5; i++) {
		while (!next_sample(ring))
			in_user_mode();
		CHECK_EQ(ring->sample.period, 1000000000 / HZ);
	}
}

/* All that is missing is the part of a period that each of @threads had begun. */
static void check_weights(struct ring *ring, struct weights *weights, int threads)
{
	control(ring->fd, DISABLE);
	drain(ring, weights);
	CHECK_EQ(read_status(ring->fd).lost, total_lost(ring));
	CHECK_RANGE(read_count(ring->fd) - weights->sum - read_status(ring->fd).lost_weight, 0,
		    threads * 4 * weights->largest);
}

static void both_kinds_of_work(unsigned long unused __maybe_unused)
{
	keep_busy(in_user_mode);
	keep_busy(in_the_kernel);
	keep_busy(in_user_mode);
}

TEST_IF(weights_make_the_count, has_pmu())
{
	struct ring *ring = open_own_ring(BY_FREQ(HW(INSTRUCTIONS), .inherit = 1), 64);
	struct weights weights = {};

	control(ring->fd, ENABLE);
	both_kinds_of_work(0);
	run_child(both_kinds_of_work, 0);
	check_weights(ring, &weights, 2);
}

TEST_IF(what_is_lost_keeps_its_weight, has_pmu())
{
	struct ring *ring = open_own_ring(BY_FREQ(HW(INSTRUCTIONS)), 1);
	struct weights weights = {};

	control(ring->fd, ENABLE);
	while (total_lost(ring) < PER_WINDOW)
		both_kinds_of_work(0);
	drain(ring, &weights);
	keep_busy(in_user_mode);
	check_weights(ring, &weights, 1);
}

/* Each thread lasts for about two thirds of the time between samples. */
TEST_IF(short_threads_get_their_weight, has_exact_pmu() && has_steady_time())
{
	struct ring *ring = open_own_ring(BY_FREQ(HW(INSTRUCTIONS), .inherit = 1, .stagger = 1),
					  16);
	struct weights weights = {};

	control(ring->fd, ENABLE);
	for (int i = 0; i < 600; i++)
		run_thread(spin, 1000000000 / HZ / 3);
	control(ring->fd, DISABLE);
	drain(ring, &weights);
	CHECK_RANGE(weights.sum, read_count(ring->fd) * 80 / 100, read_count(ring->fd) * 120 / 100);
}
