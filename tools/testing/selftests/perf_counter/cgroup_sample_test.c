// SPDX-License-Identifier: GPL-2.0
/* Sampling by cgroup, and naming the cgroups of samples. */
#include "cgroups.h"
#include "peer.h"
#include "records.h"
#include "test.h"

#define TURNS	10000
#define PERIOD	7001
#define FIELDS	(REC(IP) | REC(TID) | REC(CPU) | REC(CGROUP))

static struct ring *open_cgroup_ring(const struct perf_counter_hw_event *event, int cgroup)
{
	return attach_ring(open_cgroup(event, cgroup), event->record_type, 16, READ_WRITE);
}

/* The two take turns on one CPU, with nobody in between. */
static void run_in_turn(const struct runner *one, const struct runner *two, int cpu, int laps)
{
	pin_thread(one->pid, cpu);
	pin_thread(two->pid, cpu);
	while (laps--) {
		begin_lap(one);
		begin_lap(two);
		end_lap(one);
		end_lap(two);
	}
}

TEST_DELIVERY(each_cpu_has_exact_periods)
{
	int top = top_cgroup(), ours = make_cgroup(top, "ours"), child = make_cgroup(ours, "child");
	struct runner inside = start_runner(child, TURNS);
	struct runner outside = start_runner(make_cgroup(top, "other"), TURNS);
	struct ring *ring = open_cgroup_ring(USER_EVENT(HW(INSTRUCTIONS), .irq_period = PERIOD,
							.nmi = nmi, .record_type = FIELDS), ours);
	const __u64 on_each = 5 * RELAY_INSTRUCTIONS(TURNS);

	lift_rate_limit();
	for (int cpu = 0; cpu < machine()->nr_cpus; cpu++) {
		run_in_turn(&inside, &outside, cpu, 5);
		while (next_sample(ring)) {
			CHECK_EQ(ring->sample.tid, inside.pid);
			CHECK_EQ(ring->sample.cpu, cpu);
			CHECK_EQ(ring->sample.cgroup, cgroup_id(child));
		}
		CHECK_EQ(total_samples(ring), (cpu + 1) * (on_each / PERIOD));
	}
	CHECK_EQ(read_count(ring->fd), machine()->nr_cpus * on_each);
}

/* These fall due in the switch itself. */
static void check_no_sample_of_others(struct perf_counter_hw_event *event)
{
	int top = top_cgroup(), ours = make_cgroup(top, "ours");
	struct runner inside = start_runner(ours, 10);
	struct runner outside = start_runner(make_cgroup(top, "other"), 10);
	struct ring *ring;

	event->record_type = FIELDS;
	ring = open_cgroup_ring(event, ours);
	while (ring->seen[RECORD(SAMPLE)] < 200) {
		run_in_turn(&inside, &outside, 0, 1);
		while (next_sample(ring))
			CHECK_EQ(ring->sample.tid, inside.pid);
	}
}

TEST(clock_samples_no_other_thread)
{
	check_no_sample_of_others(EVENT(SW(CPU_CLOCK), .irq_period = 20000));
}

TEST(switch_samples_no_other_thread)
{
	check_no_sample_of_others(EVENT(SW(CONTEXT_SWITCHES), .irq_period = 1));
}

TEST_DELIVERY(kernel_samples_no_other_thread)
{
	check_no_sample_of_others(EVENT(HW(INSTRUCTIONS), .irq_period = 3001, .nmi = nmi));
}

TEST_IF(more_cgroups_than_registers, has_exact_pmu())
{
	enum { NR = 12 };
	struct runner runners[NR];
	struct ring *rings[NR];
	int top = top_cgroup();

	lift_rate_limit();
	for (int i = 0; i < NR; i++) {
		int cgroup = make_cgroup(top, (char []){ 'a' + i, 0 });

		runners[i] = start_runner(cgroup, TURNS);
		pin_thread(runners[i].pid, 0);
		rings[i] = open_cgroup_ring(USER_EVENT(HW(BRANCH_INSTRUCTIONS),
						       .irq_period = PERIOD + i), cgroup);
	}
	for (int lap = 0; lap < 3 * NR; lap++)
		run_laps(&runners[lap % NR], 1);
	for (int i = 0; i < NR; i++)
		CHECK_EQ(total_samples(rings[i]), 3 * RELAY_BRANCHES(TURNS) / (PERIOD + i));
}

TEST(sample_names_the_cgroup_of_that_moment)
{
	int top = top_cgroup(), child = make_cgroup(top, "child");
	enum source source = BY_TRACEPOINT;
	struct ring *ring = open_own_ring(SOURCE(.record_type = REC_ALL | REC(CGROUP)), 4);

	move_to_cgroup(top, 0);
	overflow(1);
	CHECK_EQ(only_sample(ring)->cgroup, cgroup_id(top));
	move_to_cgroup(child, 0);
	overflow(1);
	CHECK_EQ(only_sample(ring)->cgroup, cgroup_id(child));
}

TEST(new_cgroups_are_tracked_for_those_who_ask)
{
	const char *name = "a name, \"of\" more than sixteen bytes";
	int top = top_cgroup(), child;
	struct ring *asked = open_own_ring(EVENT(SW(CPU_CLOCK), .track = 1,
						 .record_type = REC(CGROUP)), 1);
	struct ring *other = open_own_ring(EVENT(SW(CPU_CLOCK), .track = 1), 1);
	const struct perf_counter_cgroup_event *record = &asked->record.cgroup;
	__u64 start = now_ns();

	child = make_cgroup(top, name);
	CHECK(next_of_type(asked, RECORD(CGROUP)));
	CHECK_EQ(record->id, cgroup_id(child));
	CHECK_EQ(record->parent_id, cgroup_id(top));
	CHECK_EQ(record->tid, gettid());
	CHECK_RANGE(record->time, start, now_ns());
	CHECK(!strcmp(record->name, name));
	CHECK(!next_of_type(other, RECORD(CGROUP)));
}

TEST(tracks_threads_that_may_yet_move_in)
{
	struct ring *ring = open_cgroup_ring(EVENT(SW(CPU_CLOCK), .track = 1), top_cgroup());

	rename_self(1);
	do
		CHECK(next_of_type(ring, RECORD(COMM)));
	while (ring->record.comm.tid != (__u32)gettid());

	control(ring->fd, DISABLE);
	total_samples(ring);
	rename_self(1);
	CHECK(!next_of_type(ring, RECORD(COMM)));
}
