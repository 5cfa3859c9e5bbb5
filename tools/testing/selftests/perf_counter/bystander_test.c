// SPDX-License-Identifier: GPL-2.0
/*
 * An ordinary user samples as hard as they can. Others on the same CPU must keep
 * their share of it, be charged only for their own work, and get their samples.
 * Under --icount a nanosecond is an instruction, so the bounds are not flaky.
 */
#include <time.h>
#include <sys/resource.h>

#include "records.h"
#include "test.h"

#define MS		1000000LL
#define WORK		(20 * MS)
#define SLICES		200
#define PROFILE_PERIOD	(MS / 2)

struct hog {
	const char *name;
	__u64 config, period;
	int counters;
	void (*activity)(void);
};

static void nap(void)
{
	usleep(20);
}

static void fault(void)
{
	touch_pages(4);
}

static void compute(void)
{
	spin(2000);
}

static const struct hog hogs[] = {
	{ "clocks",			SW(TASK_CLOCK),		10000,	32,	compute },
	{ "clocks that nap",		SW(TASK_CLOCK),		10000,	32,	nap },
	{ "instructions",		HW(INSTRUCTIONS),	100,	2,	compute },
	{ "instructions that nap",	HW(INSTRUCTIONS),	1,	2,	nap },
	{ "faults",			SW(PAGE_FAULTS),	1,	32,	fault },
	{ "switches",			SW(CONTEXT_SWITCHES),	1,	32,	nap },
};

static pid_t *hog_pid;

/* From deep in a stack, so that call chains are at their longest. */
static noinline void keep_hogging(const struct hog *hog, int depth, int ready)
{
	if (depth) {
		keep_hogging(hog, depth - 1, ready);
		barrier();
		return;
	}
	CHECK_SYS(prctl(PR_TASK_PERF_COUNTERS_ENABLE));
	CHECK_SYS(write(ready, "", 1));
	while (getppid() > 0)
		hog->activity();
}

static void start_hog(const struct hog *hog)
{
	int ready[2];
	char byte;

	pin_to_cpu(0);
	CHECK_SYS(pipe(ready));
	if (fork_child()) {
		CHECK_EQ(read(ready[0], &byte, 1), 1);
		return;
	}
	*hog_pid = getpid();
	become_user(ORDINARY_UID);
	/* A ring that overwrites itself never fills. */
	for (int i = 0; i < hog->counters; i++)
		map_counter(open_self(USER_EVENT(hog->config, .irq_period = hog->period,
						 .record_type = REC(IP) | REC(CALLCHAIN),
						 .disabled = 1)), 1, PROT_READ);
	keep_hogging(hog, PERF_COUNTER_MAX_FRAMES, ready[1]);
}

static long long cpu_time(void)
{
	struct timespec time;

	CHECK_SYS(clock_gettime(CLOCK_THREAD_CPUTIME_ID, &time));
	return time.tv_sec * 1000 * MS + time.tv_nsec;
}

/* Two threads share a CPU, so this should take twice as long as it does alone. Returns that. */
static long long do_work(void)
{
	__u64 start = now_ns();

	for (int slice = 0; slice < SLICES; slice++) {
		spin(WORK / 2 / SLICES);
		CHECK_LE(now_ns() - start, 3 * WORK);
	}
	return now_ns() - start;
}

static long long times_preempted(void)
{
	struct rusage usage;

	CHECK_SYS(getrusage(RUSAGE_THREAD, &usage));
	return usage.ru_nivcsw;
}

/*
 * Beyond our work, we may be charged for three things:
 *
 * - The hog's samples at a switch, for 1/32 of the time.
 * - Those that it takes before that limit bites. Each cycle adds 31 to a debt that
 *   may reach 2^25, which makes 1.08 ms.
 * - Each time that it preempts us, its timer and the switch back. These are 2,200
 *   instructions with no counter, and up to 6,000 with 32 that are past their limit.
 *
 * A nap lasts 70 us with the timer's slack, so there may be 20 ms / 70 us = 286 of
 * them, or 1.7 ms. The last two can thus come to 2.8 ms, and WORK / 8 is no bound.
 */
#define FIRST_DEBT	((1 << 25) / 31)
#define PREEMPTION	8000

static void check_share(unsigned long hog)
{
	long long took, charged, preempted;

	start_hog(&hogs[hog]);
	become_user(OTHER_UID);
	preempted = -times_preempted();
	charged = -cpu_time();
	took = do_work();
	charged += cpu_time();
	preempted += times_preempted();

	CHECK_LE(charged, WORK + took / 32 + FIRST_DEBT + preempted * PREEMPTION);
}

static void check_samples(unsigned long hog, __u64 config, pid_t pid)
{
	struct ring *ring = open_ring(EVENT(config, .irq_period = PROFILE_PERIOD, .disabled = 1),
				      pid, 0, 4);

	start_hog(&hogs[hog]);
	control(ring->fd, ENABLE);
	do_work();
	control(ring->fd, DISABLE);
	CHECK_GE(total_overflows(ring), WORK / PROFILE_PERIOD);
	CHECK_EQ(total_lost(ring), 0);
	CHECK_EQ(ring->seen[RECORD(THROTTLE)], 0);
}

static void beside_each_hog(void (*check)(unsigned long hog))
{
	/* Each hog is then ours to kill, and its counters are gone before the next starts. */
	CHECK_SYS(prctl(PR_SET_CHILD_SUBREAPER, 1));
	hog_pid = shared_memory(sizeof(*hog_pid));
	for (size_t i = 0; i < ARRAY_SIZE(hogs); i++) {
		context("%s", hogs[i].name);
		run_child(check, i);
		CHECK_SYS(kill(*hog_pid, SIGKILL));
		CHECK_SYS(waitpid(*hog_pid, NULL, 0));
	}
}

static void check_profile_by_clock(unsigned long hog)
{
	check_samples(hog, SW(CPU_CLOCK), -1);
}

static void check_profile_by_pmu(unsigned long hog)
{
	check_samples(hog, HW(INSTRUCTIONS), -1);
}

static void check_own_samples(unsigned long hog)
{
	check_samples(hog, SW(TASK_CLOCK), 0);
}

#define TEST_BESIDE_HOGS(id) \
	TEST_IF(keeps_##id, has_exact_pmu() && has_steady_time()) { beside_each_hog(check_##id); }

TEST_BESIDE_HOGS(share)
TEST_BESIDE_HOGS(profile_by_clock)
TEST_BESIDE_HOGS(profile_by_pmu)
TEST_BESIDE_HOGS(own_samples)

/* Hooks that one user's counters turn on */

static int kernel_instructions;

static void map_a_program(void)
{
	static int file;

	file = file ?: CHECK_SYS(open(SELF, O_RDONLY));
	munmap(mmap(NULL, PAGE_BYTES, PROT_READ | PROT_EXEC, MAP_PRIVATE, file, 0), PAGE_BYTES);
}

static void take_a_name(void)
{
	rename_self(1);
}

static __u64 least_cost(void (*work)(void))
{
	__u64 least = -1;

	for (int i = 0; i < 100; i++) {
		__u64 cost = -read_count(kernel_instructions);

		work();
		cost += read_count(kernel_instructions);
		least = cost < least ? cost : least;
	}
	return least;
}

static void track_self(unsigned long unused __maybe_unused)
{
	become_user(ORDINARY_UID);
	open_self(USER_EVENT(SW(TASK_CLOCK), .track = 1));
}

TEST_IF(tracking_costs_others_only_a_test, has_exact_pmu() && has_steady_time())
{
	struct worker worker = start_worker();
	__u64 mapping, naming;

	/* A hook stays on for a second after its last use. */
	usleep(1200000);
	kernel_instructions = open_self(EVENT(HW(INSTRUCTIONS)));
	mapping = least_cost(map_a_program);
	naming = least_cost(take_a_name);

	worker_run(&worker, track_self, 0);
	close(open_self(EVENT(SW(TASK_CLOCK), .track = 1)));
	CHECK_LE(least_cost(map_a_program), mapping + 100);
	CHECK_LE(least_cost(take_a_name), naming + 100);
}
