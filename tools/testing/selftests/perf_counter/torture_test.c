// SPDX-License-Identifier: GPL-2.0
/*
 * Everything at once, on every CPU, while a witness must count exactly.
 *
 * Meddlers are threads that share one table of counters, and race to open,
 * close, read, control and map them. What they count is each other, the witness,
 * the CPUs, cgroups, and victims, which fork, exec and exit until they are killed.
 * Meanwhile CPUs go offline, cgroups come and go, and perf_events has a witness and
 * a meddler of its own.
 *
 * In every other round, each CPU also samples by NMI.
 */
#include <limits.h>

#include "cgroups.h"
#include "chaos.h"
#include "peer.h"
#include "test.h"

#define MEDDLERS	4
#define VICTIMS		2
#define SLOTS		16
#define FIRST_SLOT	100	/* a descriptor */

#define WITNESS_PERIOD	20011
#define NMI_PERIOD	100003
#define LONG_ROUND	15000000000ULL	/* ns */

/* A round goes on until each of these has been done often enough. */
enum deed { OPENED, MEDDLED, WITNESSED, KILLED, UNPLUGGED, PEER_WITNESSED, NR_DEEDS };

static struct shared {
	bool over;
	pid_t witness, victims[VICTIMS];
	unsigned long done[NR_DEEDS];
} *shared;

/* The witness and its children move between two cgroups, below a third. */
static int witness_cgroup, witness_sides[2];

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

/* It is pinned, and root pins nothing before it but the one sampler. */
static void witness_hardware(void)
{
	int fd = open_self(USER_EVENT(HW(INSTRUCTIONS), .pinned = 1, .disabled = 1,
				      .irq_period = WITNESS_PERIOD, .nmi = one_in(2),
				      .record_type = REC(IP)));
	struct ring *ring = attach_ring(fd, REC(IP), 1, READ_WRITE);
	__u64 expected = 0;

	for (int i = 1 + roll(8); i; i--) {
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
	int whole, sides[2];
	__u64 renames = 0;

	move_to_cgroup(witness_sides[0], 0);
	whole = open_cgroup(SOURCE(), witness_cgroup);
	for (int i = 0; i < 2; i++)
		sides[i] = open_cgroup(EVENT(SOURCE()->config), witness_sides[i]);

	while (going_on()) {
		pid_t child = start_role(rename_thrice);

		move_to_cgroup(pick(witness_sides), child);
		rename_thrice();
		wait_child(child);
		renames += 6;
		CHECK_EQ(read_count(ring->fd), renames);
		CHECK_EQ(total_overflows(ring), renames);
		CHECK_EQ(read_count(whole), renames);
		CHECK_EQ(read_count(sides[0]) + read_count(sides[1]), renames);

		if (has_exact_pmu())
			witness_hardware();
		else
			did(WITNESSED);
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

static int try_open_tamely(struct perf_counter_hw_event *event, pid_t pid, int cpu, int leader,
			   unsigned long flags)
{
	bool victim = !flags && pid && (pid == shared->victims[0] || pid == shared->victims[1]);

	/* Leave the witness its register, and stop only those who will be killed. */
	event->pinned &= victim;
	event->block &= victim;
	event->sole_owner = 0;
	return MAY_FAIL(perf_counter_open(event, pid, cpu, leader, flags), ENOENT, ENODEV, ENOSPC,
			ESRCH, leader == -1 ? 0 : EINVAL);
}

static void open_random_group(int slot, pid_t pid, int cpu, unsigned long flags)
{
	bool wide = pid == -1 || flags;
	struct perf_counter_hw_event event = random_event(wide, one_in(2));
	int fd = try_open_tamely(&event, pid, cpu, -1, flags);

	if (fd < 0)
		return;
	did(OPENED);
	while (one_in(3)) {
		struct perf_counter_hw_event member;
		int member_fd;

		member = random_event(wide, one_in(2));
		make_member(&member, &event);
		member_fd = try_open_tamely(&member, pid, cpu, fd, flags);
		if (member_fd < 0)
			break;
		CHECK_SYS(dup2(member_fd, FIRST_SLOT + roll(SLOTS)));
		close(member_fd);
	}

	CHECK_SYS(dup2(fd, slot));
	close(fd);
}

static int random_cpu(void)
{
	return roll(machine()->nr_cpus);
}

static void meddle_open(int slot)
{
	pid_t pid = one_in(5) ? -1 : random_thread();

	open_random_group(slot, pid, pid == -1 || one_in(8) ? random_cpu() : -1, 0);
}

static void meddle_open_cgroup(int slot)
{
	int cgroup = one_in(4) ? dup(pick(witness_sides)) : open_random_cgroup();

	if (cgroup < 0)
		return;
	open_random_group(slot, cgroup, one_in(8) ? random_cpu() : -1, PERF_COUNTER_OPEN_CGROUP);
	close(cgroup);
}

static void meddle_cgroups(int slot __maybe_unused)
{
	shuffle_cgroups(one_in(2) ? READ_ONCE(pick(shared->victims)) : 0);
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

static void meddle_flush(int slot)
{
	MAY_FAIL(ioctl(slot, PERF_COUNTER_IOC_SEND_STACKS), EBADF, EAGAIN);
	MAY_FAIL(ioctl(slot, PERF_COUNTER_IOC_FLUSH), EBADF, EAGAIN);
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
	CPU_SET(random_cpu(), &set);
	MAY_FAIL(sched_setaffinity(random_thread(), sizeof(set), &set), EINVAL, ESRCH);
}

static void meddle_self(int slot __maybe_unused)
{
	CHECK_SYS(prctl(PR_TASK_PERF_COUNTERS_DISABLE + !one_in(3)));
	random_work();
}

/* The first few ways wait for the whole machine, so every other meddler leaves them alone. */
#define SLOW_WAYS	8

static void *meddle(void *seed)
{
	static void (*const ways[])(int slot) = {
		meddle_open, meddle_open, meddle_open, meddle_open, meddle_open_cgroup,
		meddle_open_cgroup, meddle_cgroups, meddle_close, meddle_read,
		meddle_read, meddle_control, meddle_control, meddle_control, meddle_values,
		meddle_values, meddle_map, meddle_notify, meddle_migrate, meddle_self,
		meddle_attach, meddle_output, meddle_flush,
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

/*
 * With PREEMPT_RT, Linux 6.12 warns in affine_move_task() if a CPU leaves while threads'
 * affinities change, even with no counter open.
 */
static bool bears_unplugging(void)
{
	return has_cpus(2) && !machine()->preempt_rt;
}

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

/* perf_events drops a sample that skids into the kernel, but must get none of ours. */
static void be_the_peers_witness(void)
{
	/* Its events keep to one kind of core, and CPU 0 is never unplugged. */
	if (has_file(PMU_DIR "efficiency"))
		pin_to_cpu(0);

	while (going_on()) {
		struct peer_ring ring = open_peer_ring(PEER(INSTRUCTIONS, .pinned = 1,
							    .disabled = 1,
							    .sample_period = NMI_PERIOD));
		__u64 expected = 0;

		for (int i = 1 + roll(4); i; i--) {
			unsigned long turns = 1 + roll(300000);

			spin_enabled(ring.fd, turns);
			expected += 2 * turns + SPIN_ENABLED_EXTRA;
			CHECK_EXACT(read_count(ring.fd), expected);
		}
		CHECK_LE(close_peer_ring(ring, NULL, (void *)-1), expected / NMI_PERIOD);
		did(PEER_WITNESSED);
		usleep(roll(20000));
	}
}

/* Of any rank but the witnesses': an ordinary user pins, and on its own thread alone. */
static int open_random_peer(void)
{
	static const __u64 ids[] = {
		PERF_COUNT_HW_CPU_CYCLES, PERF_COUNT_HW_INSTRUCTIONS,
		PERF_COUNT_HW_BRANCH_INSTRUCTIONS, PERF_COUNT_HW_CACHE_MISSES,
	};
	bool ordinary = one_in(4);
	struct perf_event_attr attr = {
		.size		= sizeof(attr),
		.config		= pick(ids),
		.sample_period	= one_in(2) ? 0 : 3 * NMI_PERIOD + roll(NMI_PERIOD),
		.pinned		= ordinary && one_in(2),
		.exclude_kernel	= ordinary || one_in(2),
	};
	pid_t pid = one_in(3) ? READ_ONCE(shared->witness) : READ_ONCE(pick(shared->victims));
	int cpu = !ordinary && one_in(2) ? (int)roll(machine()->nr_cpus) : -1, fd;

	CHECK_SYS(seteuid(ordinary ? ORDINARY_UID : 0));
	fd = MAY_FAIL(syscall(SYS_perf_event_open, &attr, ordinary ? 0 : cpu < 0 ? pid : -1, cpu,
			      -1, 0), ENOENT, ENODEV, ESRCH);
	CHECK_SYS(seteuid(0));
	return fd;
}

static void be_the_peers_meddler(void)
{
	while (going_on()) {
		int slot = FIRST_SLOT + roll(SLOTS), fd = one_in(3) ? -1 : open_random_peer();

		if (fd >= 0) {
			CHECK_SYS(dup2(fd, slot));
			close(fd);
		} else if (one_in(2)) {
			meddle_close(slot);
		} else {
			MAY_FAIL(ioctl(slot, PERF_EVENT_IOC_ENABLE + roll(2), 0), EBADF);
		}
		spin(1 + roll(LOOP));
		usleep(roll(10000));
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
		[UNPLUGGED]	= bears_unplugging(),
		[PEER_WITNESSED]	= 2 * has_pmu(),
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
	pid_t roles[6];

	begin_seed(seed);
	seed_dice(seed);
	*shared = (struct shared){};
	for (int cpu = 0; cpu < nr_samplers; cpu++)
		samplers[cpu] = open_ring(EVENT(HW(CPU_CYCLES), .irq_period = NMI_PERIOD, .nmi = 1,
						.pinned = 1, .track = 1, .record_type = REC_ALL),
					  -1, cpu, 4);

	shared->witness = start_role(be_the_witness);
	roles[nr_roles++] = start_role(be_the_meddlers);
	roles[nr_roles++] = start_role(be_the_killer);
	roles[nr_roles++] = shared->witness;
	if (bears_unplugging())
		roles[nr_roles++] = start_role(be_the_unplugger);
	if (has_pmu()) {
		roles[nr_roles++] = start_role(be_the_peers_witness);
		roles[nr_roles++] = start_role(be_the_peers_meddler);
	}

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

	witness_cgroup = make_cgroup(prepare_chaos(), "witness");
	witness_sides[0] = make_cgroup(witness_cgroup, "left");
	witness_sides[1] = make_cgroup(witness_cgroup, "right");
	stop_throttling_peer();
	shared = shared_memory(sizeof(*shared));

	for (int i = 0; i < 2 || now_ns() < end; i++) {
		run_round(seed + i);
		for (int deed = 0; deed < NR_DEEDS; deed++)
			total[deed] += shared->done[deed];

		/* Let the CPUs leave the PMU, so that they must join perf_events again. */
		if (stress_seconds())
			usleep(1100000);
	}
	note("%lu opens in %lu calls, %lu kills, %lu unplugs", total[OPENED], total[MEDDLED],
	     total[KILLED], total[UNPLUGGED]);
	note("the witness was exact all %lu times, and that of perf_events all %lu",
	     total[WITNESSED], total[PEER_WITNESSED]);
}
