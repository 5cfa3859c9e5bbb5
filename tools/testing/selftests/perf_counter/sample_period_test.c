// SPDX-License-Identifier: GPL-2.0
/* When a counter overflows: periods, PERIOD and REFRESH, by vector and by NMI. */
#include <limits.h>

#include "records.h"
#include "test.h"

#define INSTRUCTIONS(period, ...) \
	EVENT(HW(INSTRUCTIONS), .exclude_kernel = 1, .irq_period = period, .nmi = nmi, __VA_ARGS__)

static __u64 spun(unsigned long turns)
{
	return 2ULL * turns + SPIN_ENABLED_EXTRA;
}

static void set_period(int fd, __u64 period)
{
	control_arg(fd, PERIOD, &period);
}

TEST_DELIVERY(samples_lie_in_the_loop)
{
	static const struct {
		unsigned long period, samples;
	} runs[] = { { 1000, 300 }, { 1001, 100 }, { 4096, 50 }, { 99991, 10 }, { 1000000, 3 } };

	lift_rate_limit();
	for (size_t i = 0; i < ARRAY_SIZE(runs); i++) {
		unsigned long period = runs[i].period;
		unsigned long turns = (runs[i].samples * period + period / 2) / 2;
		struct ring *ring = open_own_ring(INSTRUCTIONS(period, .disabled = 1,
							       .record_type = REC(IP)), 2);

		context("period %lu", period);
		spin_enabled(ring->fd, turns);
		while (next_sample(ring)) {
			CHECK(lies_in(ring->sample.ip, spin_enabled_loop, spin_enabled_loop_end));
			CHECK_EQ(ring->sample.flags, PERF_COUNTER_FLAG_USER);
		}
		CHECK_EQ(total_samples(ring), runs[i].samples);
		CHECK_EQ(total_lost(ring), 0);
		CHECK_EQ(read_count(ring->fd), spun(turns));
		close_ring(ring);
	}
}

/* Lateness must not add up: the k-th sample comes at k periods, not k skids later. */
TEST_DELIVERY(periods_do_not_drift)
{
	struct ring *ring = open_own_ring(INSTRUCTIONS(1000, .disabled = 1,
						       .record_type = REC(GROUP)), 2);

	lift_rate_limit();
	spin_enabled(ring->fd, 100250);
	for (int k = 1; k <= 200; k++) {
		CHECK(next_sample(ring));
		CHECK_RANGE(ring->sample.counts[0], k * 1000, k * 1000 + MAX_SKID);
	}
	CHECK(!next_sample(ring));
}

/* The interrupt of the very last event is still on its way when the counter stops. */
TEST_DELIVERY(last_event_overflows)
{
	for (int missing = 0; missing <= 1; missing++) {
		struct ring *ring = open_own_ring(INSTRUCTIONS(spun(5000) + missing,
							       .disabled = 1), 1);

		spin_enabled(ring->fd, 5000);
		CHECK_EQ(total_samples(ring), !missing);
		spin_enabled(ring->fd, 100);
		CHECK_EQ(total_samples(ring), 1);
		CHECK_EQ(total_lost(ring), 0);
		close_ring(ring);
	}
}

TEST_DELIVERY(periods_shorter_than_the_skid)
{
	static const int periods[] = { 1, 2, 3, 31, 127 };

	for (size_t i = 0; i < ARRAY_SIZE(periods); i++) {
		struct ring *ring = open_own_ring(INSTRUCTIONS(periods[i], .disabled = 1), 1);

		context("period %d", periods[i]);
		spin_enabled(ring->fd, 150);
		CHECK_EQ(read_count(ring->fd), spun(150));
		CHECK_EQ(total_overflows(ring), spun(150) / periods[i]);
		CHECK_GT(total_samples(ring), 0);
		close_ring(ring);
	}
}

TEST_DELIVERY(disable_keeps_the_rest_of_the_period)
{
	struct ring *ring = open_own_ring(INSTRUCTIONS(1000, .disabled = 1), 1);

	for (int i = 1; i <= 100; i++) {
		spin_enabled(ring->fd, 152);
		CHECK_EQ(total_samples(ring), i * spun(152) / 1000);
	}
}

TEST_DELIVERY(setting_the_count_leaves_the_period)
{
	struct ring *ring = open_own_ring(INSTRUCTIONS(10000, .disabled = 1), 1);

	spin_enabled(ring->fd, 2000);
	control(ring->fd, RESET);
	spin_enabled(ring->fd, 2000);
	control_arg(ring->fd, SET_COUNT, &(__u64){ 1ULL << 50 });
	CHECK_EQ(total_overflows(ring), 0);
	spin_enabled(ring->fd, 2000);
	CHECK_EQ(total_overflows(ring), 1);
	CHECK_EQ(read_count(ring->fd), (1ULL << 50) + spun(2000));
}

TEST_DELIVERY_IF(period_follows_the_thread, has_cpus(2))
{
	struct ring *ring = open_own_ring(INSTRUCTIONS(1009, .disabled = 1), 1);

	control(ring->fd, ENABLE);
	for (int i = 0; i < 20; i++) {
		pin_to_cpu(i % 2);
		spin(300 + 17 * i);
	}
	control(ring->fd, DISABLE);
	CHECK_GT(total_samples(ring), 20 * 600 / 1009);
	CHECK_EQ(total_samples(ring), read_count(ring->fd) / 1009);
}

TEST_DELIVERY(periods_survive_turn_taking)
{
	int nr = machine()->counters + 2;
	struct ring *rings[nr];

	lift_rate_limit();
	for (int i = 0; i < nr; i++)
		rings[i] = open_own_ring(INSTRUCTIONS(100003 + i, .disabled = 1), 1);

	CHECK_SYS(prctl(PR_TASK_PERF_COUNTERS_ENABLE));
	for (int i = 0; i < nr; i++)
		while (total_samples(rings[i]) < 5)
			spin(50000);
	CHECK_SYS(prctl(PR_TASK_PERF_COUNTERS_DISABLE));

	for (int i = 0; i < nr; i++)
		CHECK_EQ(total_overflows(rings[i]), read_count(rings[i]->fd) / (100003 + i));
}

/*
 * One interrupt serves several registers, and with the periods apart, one
 * overflows while another's interrupt is under way: the source of late NMIs.
 */
TEST_DELIVERY(all_registers_overflow_together)
{
	int nr = machine()->general_counters;
	struct ring *rings[nr];

	lift_rate_limit();
	for (int apart = 0; apart <= 1; apart++) {
		for (int i = 0; i < nr; i++) {
			int fd = open_member(INSTRUCTIONS(2000 + apart * i, .disabled = !i),
					     i ? rings[0]->fd : -1);

			rings[i] = attach_ring(fd, 0, 1, READ_WRITE);
		}
		spin_enabled(rings[0]->fd, 60500);
		for (int i = nr - 1; i >= 0; i--) {
			context("member %d, periods %d apart", i, apart);
			CHECK_EQ(read_count(rings[i]->fd), spun(60500));
			CHECK_EQ(total_samples(rings[i]), 60);
			close_ring(rings[i]);
		}
	}
}

TEST_IF(vector_and_nmi_share_a_cpu, has_exact_pmu())
{
	struct ring *plain = open_own_ring(USER_EVENT(HW(INSTRUCTIONS), .irq_period = 1000,
						      .disabled = 1), 1);
	int fd = open_member(USER_EVENT(HW(BRANCH_INSTRUCTIONS), .irq_period = 700, .nmi = 1),
			     plain->fd);
	struct ring *nmi = attach_ring(fd, 0, 1, READ_WRITE);

	spin_enabled(plain->fd, 35200);
	CHECK_EQ(total_samples(plain), 70);
	CHECK_EQ(total_samples(nmi), 50);

	close_ring(nmi);
	spin_enabled(plain->fd, 5000);
	CHECK_EQ(total_samples(plain), 80);
}

/* Leap through each stretch that the register can hold, and spin across its end. */
static void check_long_period(__u64 period, bool nmi)
{
	struct ring *ring = open_own_ring(INSTRUCTIONS(period, .record_type = REC(GROUP)), 1);

	context("period %#llx", period);
	for (int k = 1; k <= 2; k++) {
		while (!next_sample(ring)) {
			CHECK_LT(read_count(ring->fd), k * period + 100000);
			move_register(ring->page, 20000);
			spin(10000);
		}
		CHECK_RANGE(ring->sample.counts[0], k * period, k * period + MAX_SKID);
	}
	CHECK_EQ(total_overflows(ring), 2);
	close_ring(ring);
}

TEST_DELIVERY(periods_longer_than_the_register)
{
	pin_to_cpu(0);
	check_long_period((1ULL << 31) + 1000003, nmi);
	check_long_period((1ULL << 32) + 1000003, nmi);
	check_long_period((1ULL << machine()->width) + 100000007, nmi);
}

TEST_DELIVERY(longest_period_only_counts)
{
	struct ring *ring = open_own_ring(INSTRUCTIONS(LLONG_MAX, .disabled = 1), 1);

	spin_enabled(ring->fd, 100000);
	CHECK_EQ(read_count(ring->fd), spun(100000));
	CHECK_EQ(total_overflows(ring), 0);
}

TEST_DELIVERY(new_period_starts_at_once)
{
	struct ring *ring = open_own_ring(INSTRUCTIONS(100000, .record_type = REC(PERIOD)), 1);

	/* What had passed of the old period is forgotten, whichever is longer. */
	spin(40000);
	set_period(ring->fd, 30000);
	spin(10000);
	CHECK_EQ(total_overflows(ring), 0);
	spin(10000);
	CHECK(next_sample(ring));
	CHECK_EQ(ring->sample.period, 30000);

	set_period(ring->fd, 200000);
	spin(95000);
	CHECK_EQ(total_overflows(ring), 1);
	spin(10000);
	CHECK(next_sample(ring));
	CHECK_EQ(ring->sample.period, 200000);

	control(ring->fd, DISABLE);
	set_period(ring->fd, 1000);
	spin_enabled(ring->fd, 2400);
	CHECK_EQ(total_overflows(ring), 2 + 4);
}

TEST_DELIVERY(new_period_reaches_inherited_copies)
{
	struct ring *ring = open_own_ring(INSTRUCTIONS(1ULL << 40, .inherit = 1), 1);
	struct worker before = start_worker(), after;

	set_period(ring->fd, SOURCE_PERIOD);
	after = start_worker();
	worker_run(&before, spin, 3 * SOURCE_PERIOD / 2 + MAX_SKID);
	CHECK_EQ(total_samples(ring), 3);
	worker_run(&after, spin, 2 * SOURCE_PERIOD / 2 + MAX_SKID);
	CHECK_EQ(total_samples(ring), 5);
}

TEST(bad_periods_change_nothing)
{
	struct ring *ring = open_own_ring(EVENT(tracepoint("task", "task_rename"),
						.irq_period = 4), 1);
	int counting = open_self(EVENT(SW(PAGE_FAULTS)));

	rename_self(3);
	CHECK_ERRNO(ioctl(ring->fd, PERF_COUNTER_IOC_PERIOD, &(__u64){ 0 }), EINVAL);
	CHECK_ERRNO(ioctl(ring->fd, PERF_COUNTER_IOC_PERIOD, &(__u64){ 1ULL << 63 }), EINVAL);
	CHECK_ERRNO(ioctl(ring->fd, PERF_COUNTER_IOC_PERIOD, NULL), EFAULT);
	CHECK_ERRNO(ioctl(counting, PERF_COUNTER_IOC_PERIOD, &(__u64){ 4 }), EINVAL);
	rename_self(1);
	CHECK_EQ(total_samples(ring), 1);

	rename_self(3);
	set_period(ring->fd, 2);
	rename_self(1);
	CHECK_EQ(total_samples(ring), 1);
	rename_self(1);
	CHECK_EQ(total_samples(ring), 2);
}

TEST_SOURCES(refresh_gives_exactly_n)
{
	struct perf_counter_hw_event *event = SOURCE(.disabled = 1);
	struct ring *ring = open_own_ring(event, 1);
	int total = 0;

	for (int n = 1; n <= 7; n += 3) {
		__u64 before = read_count(ring->fd);

		control_arg(ring->fd, REFRESH, n);
		overflow(n + 3);
		total += n;
		CHECK_EQ(total_samples(ring), total);
		CHECK_EQ(total_lost(ring), 0);
		CHECK_RANGE(read_count(ring->fd), total * event->irq_period,
			    before + n * event->irq_period +
			    (source == BY_TRACEPOINT ? 0 : MAX_SKID));
	}
}

/* Several periods pass before one interrupt arrives. */
TEST_DELIVERY(refresh_is_exact_at_short_periods)
{
	struct ring *ring = open_own_ring(INSTRUCTIONS(3, .disabled = 1), 1);

	control_arg(ring->fd, REFRESH, 5);
	spin(1000);
	CHECK_EQ(total_samples(ring), 5);
	CHECK_EQ(total_lost(ring), 0);
}

TEST_ONE_SOURCE(refresh_adds_to_the_allowance)
{
	struct ring *ring = open_own_ring(SOURCE(.disabled = 1), 1);

	control_arg(ring->fd, REFRESH, 2);
	overflow(1);
	control_arg(ring->fd, REFRESH, 3);
	control(ring->fd, DISABLE);
	control_arg(ring->fd, REFRESH, 0);
	overflow(8);
	CHECK_EQ(total_overflows(ring), 5);

	/* With no allowance left, there is no limit. */
	control_arg(ring->fd, REFRESH, 0);
	overflow(8);
	CHECK_EQ(total_overflows(ring), 13);
}

TEST_ONE_SOURCE(spent_counter_is_off)
{
	int leader = open_self(SOURCE(.disabled = 1, .read_format = WITH_TIMES | WITH_GROUP));
	struct group_reading spent, later;

	open_member(EVENT(SW(TASK_CLOCK)), leader);
	control_arg(leader, REFRESH, 1);
	overflow(2);
	spent = read_group(leader);
	overflow(2);
	later = read_group(leader);

	CHECK_GT(spent.counts[1], 0);
	CHECK_EQ(later.counts[0], spent.counts[0]);
	CHECK_EQ(later.counts[1], spent.counts[1]);
	CHECK_EQ(later.enabled, spent.enabled);
	CHECK_EQ(later.running, spent.running);

	control(leader, ENABLE);
	overflow(2);
	CHECK_GT(read_group(leader).counts[0], spent.counts[0]);
}

TEST_DELIVERY(spent_member_leaves_its_group_on)
{
	int leader = open_self(USER_EVENT(HW(INSTRUCTIONS), .disabled = 1));
	int member = open_member(INSTRUCTIONS(1000, .disabled = 1), leader);

	control_arg(member, REFRESH, 2);
	spin_enabled(leader, 10000);
	CHECK_EQ(read_count(leader), spun(10000));
	CHECK_RANGE(read_count(member), 2000, 2000 + MAX_SKID);
}

/* The member overflows in the very interrupt that stops the group, and is owed its sample. */
TEST_DELIVERY(spent_leader_takes_its_members_along)
{
	struct ring *leader = open_own_ring(INSTRUCTIONS(1000, .disabled = 1), 1);
	struct ring *member = attach_ring(open_member(INSTRUCTIONS(1000), leader->fd), 0, 1,
					  READ_WRITE);

	control_arg(leader->fd, REFRESH, 3);
	spin(10000);
	CHECK_EQ(total_samples(leader), 3);
	CHECK_EQ(total_samples(member), 3);
	CHECK_EQ(read_count(member->fd), read_count(leader->fd));
}

TEST(refresh_refusals)
{
	int counting = open_self(EVENT(SW(PAGE_FAULTS), .disabled = 1));
	int inherited = open_self(EVENT(SW(PAGE_FAULTS), .irq_period = 1, .inherit = 1,
					.disabled = 1));
	int fd = open_self(EVENT(SW(PAGE_FAULTS), .irq_period = 1ULL << 40));

	CHECK_ERRNO(ioctl(counting, PERF_COUNTER_IOC_REFRESH, 1), EINVAL);
	CHECK_ERRNO(ioctl(inherited, PERF_COUNTER_IOC_REFRESH, 1), EINVAL);
	touch_pages(1);
	CHECK_EQ(read_count(counting), 0);
	CHECK_EQ(read_count(inherited), 0);

	CHECK_ERRNO(ioctl(fd, PERF_COUNTER_IOC_REFRESH, INT_MAX + 1U), EINVAL);
	CHECK_ERRNO(ioctl(fd, PERF_COUNTER_IOC_REFRESH, UINT_MAX), EINVAL);
	control_arg(fd, REFRESH, INT_MAX - 1);
	CHECK_ERRNO(ioctl(fd, PERF_COUNTER_IOC_REFRESH, 2), EINVAL);
	control_arg(fd, REFRESH, 1);
	CHECK_ERRNO(ioctl(fd, PERF_COUNTER_IOC_REFRESH, 1), EINVAL);
}

TEST_SOURCES(restart_period_comes_first)
{
	struct perf_counter_hw_event *event = SOURCE(.disabled = 1, .record_type = REC(PERIOD));
	__u64 unit = event->irq_period;
	struct ring *ring;

	event->irq_period = 3 * unit;
	event->restart_period = unit;
	ring = open_own_ring(event, 1);

	for (int round = 0; round < 2; round++) {
		control_arg(ring->fd, REFRESH, 2);
		overflow(1);
		CHECK(next_sample(ring));
		CHECK_EQ(ring->sample.period, unit);
		overflow(2);
		CHECK(!next_sample(ring));
		overflow(1);
		CHECK(next_sample(ring));
		CHECK_EQ(ring->sample.period, 3 * unit);
	}
}

TEST_DELIVERY(proc_interrupts_counts_overflows)
{
	int fd = open_self(INSTRUCTIONS(1000, .disabled = 1));
	long long before = overflow_interrupts();

	spin_enabled(fd, 25250);
	CHECK_EQ(overflow_interrupts() - before, 50);
}

/* The scheduler calls this through a pointer, with interrupts off. */
#define IRQS_OFF_FUNCTION	"yield_task_fair"

/*
 * Sample sched_yield() until there are @most samples, or @enough of them in @code.
 * The period is far more than an interrupt costs, on a debugging kernel too.
 */
static int sample_yields(bool nmi, struct range code, __u64 *most, int enough)
{
	struct ring *ring = open_own_ring(EVENT(HW(INSTRUCTIONS), .irq_period = 60013, .nmi = nmi,
						.exclude_user = 1, .record_type = REC(IP)), 4);
	int hits = 0;

	while (ring->seen[RECORD(SAMPLE)] < *most && hits < enough) {
		sched_yield();
		while (next_sample(ring))
			hits += in_range(ring->sample.ip, code);
	}
	*most = ring->seen[RECORD(SAMPLE)];
	close_ring(ring);
	return hits;
}

TEST_DEADLINE(only_nmi_samples_with_interrupts_off, has_exact_pmu(), 600)
{
	struct range code = kernel_function(IRQS_OFF_FUNCTION);
	__u64 samples = 100000;

	CHECK_GE(sample_yields(true, code, &samples, 2), 2);
	/* Ten times as many, unless this is a slow kernel that spends little time there. */
	samples = samples < 200 ? 10 * samples : 2000;
	CHECK_EQ(sample_yields(false, code, &samples, 1), 0);
}

TEST_DELIVERY_IF(cpu_wide_samples, has_cpus(2))
{
	struct worker worker = start_worker();
	struct ring *ring;
	int hits = 0;

	pin_thread(worker.pid, 1);
	ring = open_ring(INSTRUCTIONS(10000, .record_type = REC(IP) | REC(TID) | REC(CPU)),
			 -1, 1, 4);
	worker_run(&worker, spin, 250000);
	control(ring->fd, DISABLE);

	while (next_sample(ring)) {
		CHECK_EQ(ring->sample.cpu, 1);
		hits += ring->sample.tid == (__u32)worker.pid &&
			lies_in(ring->sample.ip, spin_loop, spin_loop_end);
	}
	CHECK_RANGE(hits, 49, 51);
	CHECK_EQ(total_overflows(ring), read_count(ring->fd) / 10000);
}

TEST_DELIVERY_IF(sampling_resumes_with_its_cpu, has_cpus(2) && thorough())
{
	struct ring *ring = open_ring(INSTRUCTIONS(10000), -1, 1, 4);

	for (int round = 1; round <= 2; round++) {
		pin_to_cpu(1);
		spin(102500);
		pin_to_cpu(0);
		set_cpu_online(1, false);
		CHECK_GE(total_samples(ring), 20 * round);
		CHECK_EQ(total_overflows(ring), read_count(ring->fd) / 10000);
		set_cpu_online(1, true);
	}
}

#define SHORT_THREADS	400
#define SHORT_PERIOD	100

/* Each thread has @events of them, fewer than a period. Gives the samples. */
static __u64 sample_short_threads(bool stagger, unsigned long events)
{
	struct ring *ring = open_own_ring(EVENT(tracepoint("task", "task_rename"), .inherit = 1,
						.irq_period = SHORT_PERIOD, .stagger = stagger,
						.record_type = REC(PERIOD)), 4);

	for (int i = 0; i < SHORT_THREADS; i++)
		run_thread(rename_self, events);
	CHECK_EQ(read_count(ring->fd), SHORT_THREADS * events);
	while (next_sample(ring))
		CHECK_EQ(ring->sample.period, SHORT_PERIOD);
	control(ring->fd, DISABLE);
	return total_overflows(ring);
}

/* A binomial with a deviation of 8.7, of which this allows more than five. */
TEST_IF(stagger_gives_short_threads_their_share, thorough())
{
	CHECK_EQ(sample_short_threads(false, SHORT_PERIOD / 4), 0);
	CHECK_RANGE(sample_short_threads(true, SHORT_PERIOD / 4), SHORT_THREADS / 4 - 48,
		    SHORT_THREADS / 4 + 48);
}

TEST(stagger_keeps_whole_periods_exact)
{
	struct ring *ring = open_own_ring(EVENT(tracepoint("task", "task_rename"), .inherit = 1,
						.irq_period = 5, .stagger = 1), 1);

	rename_self(4);
	for (int i = 1; i <= 20; i++) {
		run_thread(rename_self, 10);
		CHECK_EQ(total_overflows(ring), 2 * i);
	}
	CHECK_SELF_REFUSED(EVENT(SW(PAGE_FAULTS), .stagger = 1), EINVAL, NEEDS_PERIOD);
}
