// SPDX-License-Identifier: GPL-2.0
/*
 * Everything at once, on every CPU, while a witness must count exactly.
 *
 * Meddlers are threads that share one table of counters, and race to open,
 * close, read, control and map them. What they count is each other, the witness,
 * the CPUs, and victims, which fork, exec and exit until they are killed.
 * Meanwhile CPUs go offline, and perf_events tries to take the PMU.
 *
 * Rounds alternate. In one, every CPU samples by NMI, so the PMU stays ours. In
 * the next, hardware counters are brief, and the PMU keeps changing hands.
 */
#include <limits.h>

#include "chaos.h"
#include "test.h"

#define MEDDLERS	4
#define VICTIMS		2
#define SLOTS		16
#define FIRST_SLOT	100	/* a descriptor */

#define WITNESS_PERIOD	20011
#define NMI_PERIOD	100003
#define LONG_ROUND	15000000000ULL	/* ns */

/* A round goes on until each of these has been done often enough. */
enum deed { OPENED, MEDDLED, WITNESSED, KILLED, UNPLUGGED, PEER_COUNTED, NR_DEEDS };

static struct shared {
	bool contested, over;
	bool peers_turn;	/* it has been refused so often that the rest hold back */
	pid_t witness, victims[VICTIMS];
	unsigned long done[NR_DEEDS];
} *shared;

static void did(enum deed deed)
{
	__atomic_fetch_add(&shared->done[deed], 1, __ATOMIC_RELAXED);
}

static bool going_on(void)
{
	return !READ_ONCE(shared->over);
}

static pid_t start_role(void (*role)(void))
{
	__u64 seed = roll_bits();
	pid_t pid = fork_child();

	if (!pid) {
		seed_dice(seed);
		role();
		_exit(0);
	}
	return pid;
}

/* The witness */

/* It is pinned, and nobody pins more than the one sampler before it. */
static void witness_hardware(void)
{
	int fd = MAY_FAIL(try_open_self(USER_EVENT(HW(INSTRUCTIONS), .pinned = 1, .disabled = 1,
						   .irq_period = WITNESS_PERIOD, .nmi = one_in(2),
						   .record_type = REC(IP))),
			  shared->contested ? EBUSY : 0);
	struct ring *ring;
	__u64 expected = 0;

	if (fd < 0)
		return;

	ring = attach_ring(fd, REC(IP), 1, READ_WRITE);
	for (int i = shared->contested ? 1 : 8; i; i--) {
		unsigned long turns = 1 + roll(300000);

		spin_enabled(fd, turns);
		expected += 2 * turns + SPIN_ENABLED_EXTRA;
		CHECK_EQ(read_count(fd), expected);
		CHECK_EQ(page_count(ring->page), expected);
		while (next_sample(ring))
			CHECK(lies_in(ring->sample.ip, spin_enabled, spin_enabled_loop_end + 16));
		CHECK_EQ(total_overflows(ring), expected / WITNESS_PERIOD);
	}
	close_ring(ring);
	did(WITNESSED);
}

static void rename_thrice(void)
{
	rename_self(3);
}

static void be_the_witness(void)
{
	enum source source = BY_TRACEPOINT;
	struct ring *ring = open_own_ring(SOURCE(.inherit = 1, .record_type = REC_ALL), 1);
	__u64 renames = 0;

	while (going_on()) {
		pid_t child = start_role(rename_thrice);

		rename_thrice();
		wait_child(child);
		renames += 6;
		CHECK_EQ(read_count(ring->fd), renames);
		CHECK_EQ(total_overflows(ring), renames);

		if (!has_exact_pmu())
			did(WITNESSED);
		else if (!READ_ONCE(shared->peers_turn))
			witness_hardware();
		if (shared->contested)
			usleep(roll(20000));
	}
}

/* Victims */

static void *work_in_thread(void *seed)
{
	seed_dice((unsigned long)seed);
	for (int i = roll(5); i; i--)
		random_work();
	if (one_in(8))
		exec_program(SELF, "victim", roll(INT_MAX));
	return NULL;
}

static void be_a_victim(void)
{
	/* Nobody waits for its children, which are short-lived. */
	signal(SIGCHLD, SIG_IGN);
	for (int i = roll(40); i; i--) {
		random_work();
		if (one_in(10) && !MAY_FAIL(fork(), EAGAIN)) {
			random_work();
			_exit(0);
		}
		if (one_in(10))
			spawn_thread(work_in_thread);
		if (one_in(8))
			CHECK_SYS(prctl(PR_TASK_PERF_COUNTERS_DISABLE + roll(2)));
	}
	if (one_in(2))
		exec_program(SELF, "victim", roll(INT_MAX));
}

PROGRAM(victim)
{
	seed_dice(arg);
	for (int i = roll(10); i; i--)
		random_work();
	return 0;
}

static void be_the_killer(void)
{
	pid_t *victims = shared->victims;

	/* The victims' orphans come here. */
	CHECK_SYS(prctl(PR_SET_CHILD_SUBREAPER, 1));
	while (going_on()) {
		int i = roll(VICTIMS);
		pid_t old = victims[i];

		WRITE_ONCE(victims[i], start_role(be_a_victim));
		if (old) {
			CHECK_SYS(kill(old, SIGKILL));
			did(KILLED);
		}
		usleep(roll(60000));

		for (;;) {
			siginfo_t info = {};

			/* A victim stays a zombie for as long as its pid is in use here. */
			CHECK_SYS(waitid(P_ALL, 0, &info, WEXITED | WNOHANG | WNOWAIT));
			if (!info.si_pid || info.si_pid == victims[0] || info.si_pid == victims[1])
				break;
			CHECK_SYS(waitpid(info.si_pid, NULL, 0));
		}
	}
	for (int i = 0; i < VICTIMS; i++)
		if (victims[i])
			CHECK_SYS(kill(victims[i], SIGKILL));
	while (wait(NULL) > 0)
		;
}

/* Meddlers. Any slot may be closed or replaced under any of these. */

static pid_t meddlers[MEDDLERS];

static pid_t random_thread(void)
{
	if (one_in(2))
		return READ_ONCE(pick(shared->victims));
	return one_in(3) ? shared->witness : READ_ONCE(pick(meddlers));
}

static int try_open_tamely(struct perf_counter_hw_event *event, pid_t pid, int cpu, int leader)
{
	bool victim = pid && (pid == shared->victims[0] || pid == shared->victims[1]);

	/* Leave the witness its register, and stop only those who will be killed. */
	event->pinned &= victim;
	event->block &= victim;
	event->sole_owner = 0;
	return MAY_FAIL(try_open(event, pid, cpu, leader), ENOENT, ENODEV, EBUSY, ENOSPC, ESRCH,
			leader == -1 ? 0 : EINVAL);
}

static void meddle_open(int slot)
{
	pid_t pid = one_in(5) ? -1 : random_thread();
	int cpu = pid == -1 || one_in(8) ? (int)roll(machine()->nr_cpus) : -1;
	bool hardware = one_in(shared->contested ? 4 : 2) && !READ_ONCE(shared->peers_turn);
	struct perf_counter_hw_event event = random_event(pid == -1, hardware);
	int fd = try_open_tamely(&event, pid, cpu, -1);

	if (fd < 0)
		return;
	did(OPENED);
	while (one_in(3)) {
		struct perf_counter_hw_event member;
		int member_fd;

		member = random_event(pid == -1, !shared->contested && one_in(2));
		make_member(&member, &event);
		member_fd = try_open_tamely(&member, pid, cpu, fd);
		if (member_fd < 0)
			break;
		CHECK_SYS(dup2(member_fd, FIRST_SLOT + roll(SLOTS)));
		close(member_fd);
	}

	if (hardware && shared->contested)
		random_work();
	else
		CHECK_SYS(dup2(fd, slot));
	close(fd);
}

static void meddle_close(int slot)
{
	MAY_FAIL(close(slot), EBADF);
}

static void meddle_read(int slot)
{
	struct group_reading any;

	MAY_FAIL(read(slot, &any, sizeof(any)), EBADF);
}

static void meddle_control(int slot)
{
	static const unsigned long requests[] = {
		PERF_COUNTER_IOC_ENABLE, PERF_COUNTER_IOC_ENABLE, PERF_COUNTER_IOC_DISABLE,
		PERF_COUNTER_IOC_RESET, PERF_COUNTER_IOC_RESTART, PERF_COUNTER_IOC_RESTART,
	};

	MAY_FAIL(ioctl(slot, pick(requests), 0), EBADF);
}

static void meddle_values(int slot)
{
	__u64 value = random_period();

	if (one_in(3))
		MAY_FAIL(ioctl(slot, PERF_COUNTER_IOC_SET_COUNT, &value), EBADF);
	else if (one_in(2))
		MAY_FAIL(ioctl(slot, PERF_COUNTER_IOC_PERIOD, &value), EBADF, EINVAL);
	else
		MAY_FAIL(ioctl(slot, PERF_COUNTER_IOC_REFRESH, roll(4)), EBADF, EINVAL);
}

static void meddle_attach(int slot)
{
	pid_t pid = READ_ONCE(pick(shared->victims));
	struct perf_counter_status status;

	/* Only victims, as the counter may be one that stops its threads. */
	if (pid)
		MAY_FAIL(ioctl(slot, PERF_COUNTER_IOC_ATTACH, pid), EBADF, EINVAL, ESRCH, ENOSPC);
	MAY_FAIL(ioctl(slot, PERF_COUNTER_IOC_STATUS, &status), EBADF);
}

static void meddle_output(int slot)
{
	MAY_FAIL(ioctl(slot, PERF_COUNTER_IOC_SET_OUTPUT, FIRST_SLOT + roll(SLOTS)), EBADF, EINVAL,
		 EBUSY);
}

static void meddle_map(int slot)
{
	size_t size = (one_in(4) ? 1 : 2) * PAGE_BYTES;
	int prot = one_in(3) ? PROT_READ : READ_WRITE;
	struct perf_counter_mmap_page *page;

	page = (void *)MAY_FAIL(mmap(NULL, size, prot, MAP_SHARED, slot, 0), EBADF, EINVAL);
	if (page == MAP_FAILED)
		return;
	random_work();
	if (prot & PROT_WRITE)
		WRITE_ONCE(page->data_tail, one_in(8) ? roll_bits() : READ_ONCE(page->data_head));
	CHECK_SYS(munmap(page, size));
}

static void meddle_notify(int slot)
{
	request_random_signal(slot);
	CHECK_SYS(poll(&(struct pollfd){ slot, POLLIN, 0 }, 1, roll(2)));
	discard_signals();
}

static void meddle_migrate(int slot __maybe_unused)
{
	cpu_set_t set;

	CPU_ZERO(&set);
	CPU_SET(roll(machine()->nr_cpus), &set);
	MAY_FAIL(sched_setaffinity(random_thread(), sizeof(set), &set), EINVAL, ESRCH);
}

static void meddle_self(int slot __maybe_unused)
{
	CHECK_SYS(prctl(PR_TASK_PERF_COUNTERS_DISABLE + !one_in(3)));
	random_work();
}

/* The first few ways wait for the whole machine, so every other meddler leaves them alone. */
#define SLOW_WAYS	5

static void *meddle(void *seed)
{
	static void (*const ways[])(int slot) = {
		meddle_open, meddle_open, meddle_open, meddle_open, meddle_close, meddle_read,
		meddle_read, meddle_control, meddle_control, meddle_control, meddle_values,
		meddle_values, meddle_map, meddle_notify, meddle_migrate, meddle_self,
		meddle_attach, meddle_output,
	};
	static int nr_meddlers;
	int nr = __atomic_fetch_add(&nr_meddlers, 1, __ATOMIC_RELAXED);
	int first = nr % 2 * SLOW_WAYS;

	WRITE_ONCE(meddlers[nr], gettid());
	seed_dice((unsigned long)seed);
	while (going_on()) {
		ways[first + roll(ARRAY_SIZE(ways) - first)](FIRST_SLOT + roll(SLOTS));
		did(MEDDLED);
	}
	return NULL;
}

static void be_the_meddlers(void)
{
	pthread_t threads[MEDDLERS];

	for (int i = 0; i < MEDDLERS; i++)
		threads[i] = start_thread(meddle, (void *)(long)roll(~0U));
	for (int i = 0; i < MEDDLERS; i++)
		CHECK_EQ(pthread_join(threads[i], NULL), 0);
}

/* The rest of the machine */

static void be_the_unplugger(void)
{
	while (going_on()) {
		int cpu = 1 + roll(machine()->nr_cpus - 1);

		set_cpu_online(cpu, false);
		usleep(roll(20000));
		set_cpu_online(cpu, true);
		did(UNPLUGGED);
		usleep(roll(stress_seconds() ? 2000000 : 400000));
	}
}

/* The two ABIs have the same ENABLE and DISABLE, so the peer can be exact too. */
static void be_the_peer(void)
{
	for (int refusals = 0; going_on();) {
		int fd = MAY_FAIL(try_open_peer(HW(INSTRUCTIONS), 0, -1, false), EBUSY);

		refusals = fd < 0 ? refusals + 1 : 0;
		WRITE_ONCE(shared->peers_turn, shared->contested && refusals > 20);
		if (fd >= 0) {
			CHECK(shared->contested);
			control(fd, DISABLE);
			control(fd, RESET);
			spin_enabled(fd, LOOP);
			CHECK_EXACT(read_count(fd), 2 * LOOP + SPIN_ENABLED_EXTRA);
			close(fd);
			did(PEER_COUNTED);
		}
		usleep(roll(20000));
	}
}

/* Rounds */

static bool round_is_complete(__u64 end)
{
	const unsigned long wanted[NR_DEEDS] = {
		[OPENED]	= 10,
		[MEDDLED]	= 100,
		[WITNESSED]	= 2,
		[KILLED]	= 2,
		[UNPLUGGED]	= has_cpus(2),
		[PEER_COUNTED]	= shared->contested && has_pmu(),
	};

	for (int deed = 0; deed < NR_DEEDS; deed++) {
		context("waiting for deed %d, done %lu times", deed, shared->done[deed]);
		if (READ_ONCE(shared->done[deed]) < wanted[deed])
			return false;
	}
	context("ending the round");
	return now_ns() >= end;
}

static void run_round(__u64 seed)
{
	int nr_samplers = seed % 2 && has_pmu() ? machine()->nr_cpus : 0, nr_roles = 0;
	struct ring *samplers[nr_samplers + 1];
	__u64 end = now_ns() + (stress_seconds() ? LONG_ROUND : 0);
	pid_t roles[5];

	begin_seed(seed);
	seed_dice(seed);
	*shared = (struct shared){ .contested = !nr_samplers };
	for (int cpu = 0; cpu < nr_samplers; cpu++)
		samplers[cpu] = open_ring(EVENT(HW(CPU_CYCLES), .irq_period = NMI_PERIOD, .nmi = 1,
						.pinned = 1, .track = 1, .record_type = REC_ALL),
					  -1, cpu, 4);

	shared->witness = start_role(be_the_witness);
	roles[nr_roles++] = start_role(be_the_meddlers);
	roles[nr_roles++] = start_role(be_the_killer);
	roles[nr_roles++] = shared->witness;
	if (has_cpus(2))
		roles[nr_roles++] = start_role(be_the_unplugger);
	if (has_pmu())
		roles[nr_roles++] = start_role(be_the_peer);

	for (; !round_is_complete(end); usleep(20000))
		for (int cpu = 0; cpu < nr_samplers; cpu++)
			for (int i = 0; i < 50 && next_sample(samplers[cpu]); i++)
				CHECK_EQ(samplers[cpu]->sample.cpu, cpu);

	WRITE_ONCE(shared->over, true);
	for (int i = 0; i < nr_roles; i++)
		wait_child(roles[i]);

	for (int cpu = 0; cpu < nr_samplers; cpu++) {
		struct ring *ring = samplers[cpu];

		control(ring->fd, DISABLE);
		CHECK_GT(total_samples(ring), 0);
		CHECK_EQ(total_overflows(ring), read_count(ring->fd) / NMI_PERIOD);
		close_ring(ring);
	}
}

TEST_DEADLINE(rounds, true, NO_DEADLINE)
{
	__u64 end = now_ns() + stress_seconds() * 1000000000ULL, seed = first_seed();
	unsigned long total[NR_DEEDS] = {};

	prepare_chaos();
	shared = shared_memory(sizeof(*shared));

	for (int i = 0; i < 2 || now_ns() < end; i++) {
		run_round(seed + i);
		for (int deed = 0; deed < NR_DEEDS; deed++)
			total[deed] += shared->done[deed];
	}
	note("%lu opens in %lu calls, %lu kills, %lu unplugs, %lu turns of perf_events",
	     total[OPENED], total[MEDDLED], total[KILLED], total[UNPLUGGED], total[PEER_COUNTED]);
	note("the witness was exact all %lu times", total[WITNESSED]);
}
