// SPDX-License-Identifier: GPL-2.0
/*
 * Threads that inherit counters and hand work to each other. The kernel may
 * take short cuts between them, and while they sleep; no count may show it.
 *
 * The runners of a team pass a token down a chain of pipes, each doing a known
 * number of instructions. Between laps all of them sleep, so counts are exact.
 */
#include "records.h"
#include "test.h"

#define RUNNERS		5
#define CAPTAIN		2	/* has the original; the others have copies */
#define PERIOD		1009

#define COUNTER(...)	USER_EVENT(__VA_ARGS__, .inherit = 1, \
				   .read_format = WITH_TIMES | WITH_GROUP)

enum member { INSNS, BRANCHES, CLOCK, SWITCHES, NR_MEMBERS };

static int members[NR_MEMBERS];

static struct team {
	bool of_processes;
	int aloof;		/* turns its counters off by prctl(), or is -1 */
	pid_t tids[RUNNERS];
	int pipes[RUNNERS + 1][2];
} *team;

static unsigned long turns_of(int runner)
{
	return 300 + 171 * runner;
}

static void *run(void *arg)
{
	long runner = (long)arg;

	if (runner == team->aloof)
		CHECK_SYS(prctl(PR_TASK_PERF_COUNTERS_DISABLE));
	WRITE_ONCE(team->tids[runner], gettid());
	relay(team->pipes[runner][0], team->pipes[runner + 1][1], turns_of(runner));
}

static void be_the_captain(unsigned long unused __maybe_unused)
{
	for (long runner = 0; runner < RUNNERS; runner++) {
		if (runner == CAPTAIN)
			continue;
		if (!team->of_processes)
			start_thread(run, (void *)runner);
		else if (!fork_child())
			run((void *)runner);
	}
	run((void *)CAPTAIN);
}

/* Runners @first and up do @laps each. */
static void run_laps_from(int first, int laps)
{
	char token = 0;

	while (laps--) {
		CHECK_SYS(write(team->pipes[first][1], &token, 1));
		CHECK_EQ(read(team->pipes[RUNNERS][0], &token, 1), 1);
	}
	for (int runner = first; runner < RUNNERS; runner++)
		await_read(team->tids[runner]);
}

static struct worker recruit_captain(bool of_processes)
{
	team = shared_memory(sizeof(*team));
	*team = (struct team){ .of_processes = of_processes, .aloof = -1 };
	for (int i = 0; i <= RUNNERS; i++)
		CHECK_SYS(pipe(team->pipes[i]));
	pin_to_cpu(0);
	return start_worker();
}

static void start_team(const struct worker *captain)
{
	worker_begin(captain, be_the_captain, 0);
	run_laps_from(0, 1);
}

static int open_group(pid_t pid)
{
	int leader = open_thread(COUNTER(HW(INSTRUCTIONS), .disabled = 1), pid);

	members[INSNS] = leader;
	members[BRANCHES] = open_counter(COUNTER(HW(BRANCH_INSTRUCTIONS)), pid, -1, leader);
	members[CLOCK] = open_counter(COUNTER(SW(TASK_CLOCK)), pid, -1, leader);
	members[SWITCHES] = open_counter(COUNTER(SW(CONTEXT_SWITCHES)), pid, -1, leader);
	return leader;
}

/* Returns the leader of its group, which is off. */
static int start_counted_team(bool of_processes)
{
	struct worker captain = recruit_captain(of_processes);
	int leader = open_group(captain.pid);

	start_team(&captain);
	return leader;
}

struct work {
	__u64 instructions, branches, legs;
};

static void add_laps(struct work *work, int first, int laps)
{
	for (int runner = first; runner < RUNNERS; runner++) {
		if (runner == team->aloof)
			continue;
		work->instructions += laps * RELAY_INSTRUCTIONS(turns_of(runner));
		work->branches += laps * RELAY_BRANCHES(turns_of(runner));
		work->legs += laps;
	}
}

static void check_group(int leader, const struct work *work)
{
	struct group_reading group = read_group(leader), again = read_group(leader);

	CHECK_EXACT(group.counts[INSNS], work->instructions);
	CHECK_EXACT(group.counts[BRANCHES], work->branches);
	CHECK_EQ(!group.counts[SWITCHES], !work->legs);
	CHECK_EQ(!group.enabled, !work->legs);
	CHECK_EQ(group.running, group.enabled);
	CHECK_EQ(group.counts[CLOCK], group.enabled);
	/* Nothing runs, so nothing moves. */
	CHECK(!memcmp(&group, &again, (3 + group.nr) * sizeof(__u64)));
}

static void check_laps(int leader, struct work *work, int first, int laps)
{
	run_laps_from(first, laps);
	add_laps(work, first, laps);
	check_group(leader, work);
}

#define TEST_TEAMS_IF(id, condition)						\
	static void id##_of(bool processes);					\
	static bool id##_can(void) { return has_pmu() && (condition); }		\
	TEST_IF(id##_threads, id##_can()) { id##_of(false); }			\
	TEST_IF(id##_processes, id##_can()) { id##_of(true); }			\
	static void id##_of(bool processes)

#define TEST_TEAMS(id)	TEST_TEAMS_IF(id, true)

/* Whatever is done to them while they sleep, and wherever they then wake. */
TEST_TEAMS(random_control)
{
	int leader = start_counted_team(processes);
	struct work work = {};
	bool on = false;

	for (int step = 0; step < 60; step++) {
		int what = random_below(8), first = random_below(RUNNERS);

		context("step %d, of kind %d", step, what);
		if (what < 3) {
			on = what;
			CHECK_SYS(ioctl(leader, on ? PERF_COUNTER_IOC_ENABLE :
						     PERF_COUNTER_IOC_DISABLE, 0));
		} else if (what == 3 && !random_below(2)) {
			control(leader, RESET);
			work = (struct work){};
		} else if (what == 4) {
			pin_thread(team->tids[first], random_below(machine()->nr_cpus));
		} else {
			run_laps_from(first, 2);
			add_laps(&work, first, 2 * on);
		}
		/* A read may itself bring the sleepers up to date. */
		if (random_below(2))
			check_group(leader, &work);
	}
	check_group(leader, &work);
}

TEST_TEAMS(member_toggled_and_count_set)
{
	int leader = start_counted_team(processes), branches = members[BRANCHES];
	struct work work = {}, unseen = {};

	control(leader, ENABLE);
	check_laps(leader, &work, 0, 3);

	control(branches, DISABLE);
	add_laps(&unseen, 1, 2);
	work.branches -= unseen.branches;
	check_laps(leader, &work, 1, 2);

	/* The first runner has slept through both. */
	control(branches, ENABLE);
	work.instructions = 1ULL << 40;
	control_arg(leader, SET_COUNT, &work.instructions);
	check_laps(leader, &work, 0, 2);
}

TEST_TEAMS(exit_keeps_what_was_counted)
{
	struct work work = {};
	int leader;

	/* The captain's orphans then stay zombies. */
	CHECK_SYS(prctl(PR_SET_CHILD_SUBREAPER, 1));
	leader = start_counted_team(processes);
	control(leader, ENABLE);
	check_laps(leader, &work, 0, 3);
	for (int first = 1; processes && first < RUNNERS; first++) {
		/* Each dies with a toggle that it has not yet seen. */
		control(leader, DISABLE);
		CHECK_SYS(kill(team->tids[first - 1], SIGKILL));
		await_states(team->tids[first - 1], "Z");
		control(leader, ENABLE);
		check_laps(leader, &work, first, 2);
	}
	CHECK_SYS(kill(team->tids[RUNNERS - 1], SIGKILL));
	while (!(poll_wait(leader) & POLLHUP))
		;
	CHECK_EXACT(read_group(leader).counts[INSNS], work.instructions);
}

/* Its copies look like its neighbours', but are off. */
TEST_TEAMS(one_turns_its_own_off)
{
	struct worker captain = recruit_captain(processes);
	int leader = open_group(captain.pid);
	struct work work = {};

	team->aloof = 3;
	control(leader, ENABLE);
	start_team(&captain);
	control(leader, RESET);
	check_laps(leader, &work, 0, 5);

	team->aloof = -1;
	for (int i = 0; i < NR_MEMBERS; i++)
		control(members[i], ENABLE);
	check_laps(leader, &work, 0, 5);
}

TEST_TEAMS_IF(one_has_a_counter_more, machine()->counters > 2)
{
	int leader = start_counted_team(processes), own[RUNNERS];
	struct work work = {};

	control(leader, ENABLE);
	for (int runner = 0; runner < RUNNERS; runner++) {
		own[runner] = open_thread(USER_EVENT(HW(INSTRUCTIONS)), team->tids[runner]);
		check_laps(leader, &work, 0, 2);
	}
	for (int runner = 0; runner < RUNNERS; runner++) {
		context("runner %d", runner);
		CHECK_EXACT(read_count(own[runner]),
			    2 * (RUNNERS - runner) * RELAY_INSTRUCTIONS(turns_of(runner)));
		close(own[runner]);
		check_laps(leader, &work, 0, 0);
	}
	check_laps(leader, &work, 0, 2);
}

/* Under --icount a leg takes at least a nanosecond for each instruction. */
TEST_TEAMS_IF(times_lie_within_the_laps, has_steady_time() && machine()->emulated)
{
	int leader = start_counted_team(processes);
	struct work work = {};
	__u64 took;

	control(leader, ENABLE);
	usleep(20000);
	took = now_ns();
	check_laps(leader, &work, 0, 20);
	took = now_ns() - took;
	usleep(20000);
	CHECK_RANGE(read_group(leader).enabled, work.instructions, took);
	CHECK_GE(read_group(leader).counts[SWITCHES], work.legs);
}

/* Each copy has a period of its own, which a neighbour must neither use up nor renew. */
TEST_TEAMS_IF(each_is_sampled_for_its_own_work, machine()->emulated)
{
	struct worker captain = recruit_captain(processes);
	struct ring *ring = open_ring(USER_EVENT(HW(INSTRUCTIONS), .inherit = 1, .disabled = 1,
						 .irq_period = PERIOD, .record_type = REC(TID)),
				      captain.pid, -1, 4);
	__u64 samples[RUNNERS] = {};

	lift_rate_limit();
	start_team(&captain);
	for (int i = 0; i < 4; i++) {
		control(ring->fd, ENABLE);
		run_laps_from(0, 5);
		control(ring->fd, DISABLE);
		run_laps_from(0, 1);
	}
	while (next_sample(ring))
		for (int runner = 0; runner < RUNNERS; runner++)
			samples[runner] += ring->sample.tid == (__u32)team->tids[runner];

	for (int runner = 0, lost = total_lost(ring); runner < RUNNERS; runner++) {
		long long due = 20 * RELAY_INSTRUCTIONS(turns_of(runner)) / PERIOD;

		context("runner %d", runner);
		CHECK_RANGE(samples[runner], due - lost, due);
		lost -= due - samples[runner];
		CHECK(runner < RUNNERS - 1 || !lost);
	}
}
