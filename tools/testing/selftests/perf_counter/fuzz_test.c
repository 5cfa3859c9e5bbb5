// SPDX-License-Identifier: GPL-2.0
/*
 * A fuzzer of the ABI. A seed stands for one program: a series of calls, good
 * and bad, by root or by an ordinary user. Each answer is checked against what
 * the ABI allows. Programs run for SEED, SEED + 1 and so on; to repeat one that
 * failed, set SEED to its number, and TRACE to see its calls.
 */
#include <limits.h>

#include "cgroups.h"
#include "chaos.h"
#include "test.h"

#define SHORT_RUN	3	/* programs */
#define STEPS		250
#define SLOTS		12
#define CHILDREN	3

struct slot {
	int fd;				/* 0 while the slot is free */
	struct perf_counter_hw_event event;
	pid_t pid;			/* -1 for a CPU or a cgroup */
	int cpu;
	bool member;
	int cgroup;			/* a descriptor of its own, or 0 */

	struct ring *ring;
	void *page;			/* a mapping with no ring */
	bool scribbled;
	bool redirected, shared;	/* it writes another's ring; others write its ring */
	__u64 last_count;
	bool can_go_back;
};

static struct slot slots[SLOTS];
static pid_t children[CHILDREN];

PROGRAM(worker)
{
	seed_dice(arg);
	for (int i = 0; i < 10; i++)
		random_work();
	return 0;
}

static void *work_in_thread(void *seed)
{
	seed_dice((unsigned long)seed);
	random_work();
	return NULL;
}

static void __noreturn be_a_child(__u64 seed)
{
	seed_dice(seed);
	if (one_in(2))
		CHECK_SYS(close_range(3, ~0U, 0));
	for (int i = roll(30); i; i--) {
		random_work();
		if (one_in(20))
			spawn_thread(work_in_thread);
		if (one_in(20))
			prctl(PR_TASK_PERF_COUNTERS_DISABLE + roll(2));
	}
	if (one_in(3))
		exec_program(SELF, "worker", roll(INT_MAX));
	if (one_in(2))
		pause();
	_exit(0);
}

static void end_child(pid_t *child)
{
	if (!*child)
		return;
	CHECK_SYS(kill(*child, SIGKILL));
	CHECK_SYS(waitpid(*child, NULL, 0));
	*child = 0;
}

static void step_fork(struct slot *slot __maybe_unused)
{
	pid_t *child = &pick(children);
	__u64 seed = roll_bits();

	end_child(child);
	*child = fork_child();
	if (!*child)
		be_a_child(seed);
}

static void step_kill(struct slot *slot __maybe_unused)
{
	end_child(&pick(children));
}

static void step_close(struct slot *slot)
{
	if (slot->page)
		CHECK_SYS(munmap(slot->page, PAGE_BYTES));
	if (slot->ring)
		close_ring(slot->ring);
	else
		CHECK_SYS(close(slot->fd));
	if (slot->cgroup)
		CHECK_SYS(close(slot->cgroup));
	*slot = (struct slot){};
}

static long try_open_allowed(const void *event, pid_t pid, int cpu, int group_fd,
			     unsigned long flags, bool any_invalid)
{
	/* A member may be refused for a leader that has since been closed, or has exited. */
	return MAY_FAIL(perf_counter_open(event, pid, cpu, group_fd, flags), ENOENT, ENODEV, EBUSY,
			ENOSPC, ESRCH, EACCES, any_invalid || group_fd != -1 ? EINVAL : 0, E2BIG,
			EBADF);
}

static void step_open(struct slot *slot)
{
	struct slot leader = pick(slots), new = { .member = one_in(3) };
	int fd;

	new.member &= leader.fd && leader.fd != slot->fd;
	if (new.member) {
		new.pid = leader.pid;
		new.cpu = leader.cpu;
		new.cgroup = leader.cgroup ? CHECK_SYS(dup(leader.cgroup)) : 0;
	} else if (one_in(5)) {
		new.pid = -1;
		new.cpu = roll(machine()->nr_cpus);
	} else {
		new.pid = one_in(3) ? pick(children) : 0;
		new.cpu = one_in(6) ? (int)roll(machine()->nr_cpus) : -1;
		if (one_in(4)) {
			new.pid = -1;
			new.cgroup = open_random_cgroup();
			if (new.cgroup < 0)
				return;
		}
	}
	new.event = random_event(new.pid == -1, one_in(2));
	new.event.sole_owner &= !new.cgroup;
	if (new.member)
		make_member(&new.event, &leader.event);
	if (getuid() && !one_in(8)) {
		new.event.exclude_user = 0;
		new.event.exclude_kernel = 1;
		new.event.nmi = 0;
	}

	if (slot->fd)
		step_close(slot);
	fd = try_open_allowed(&new.event, new.cgroup ?: new.pid, new.cpu,
			      new.member ? leader.fd : -1,
			      new.cgroup ? PERF_COUNTER_OPEN_CGROUP : 0, false);
	if (getenv("TRACE"))
		note("  %d: config %#llx, period %llu, bits %#llx, pid %d, cpu %d, leader %d", fd,
		     new.event.config, new.event.irq_period, (&new.event.read_format)[1], new.pid,
		     new.cpu, new.member ? leader.fd : -1);
	if (fd < 0) {
		if (new.cgroup)
			close(new.cgroup);
		return;
	}

	CHECK(!getuid() || (new.event.exclude_kernel && !new.event.nmi && new.pid != -1));
	new.fd = fd;
	*slot = new;
}

/* A good request with a few bits flipped, and arguments from the edges. */
static void step_open_mutant(struct slot *slot __maybe_unused)
{
	static const int pids[] = { 0, 0, 0, 0, -1, -1, -2, INT_MAX, INT_MIN };
	static const int cpus[] = { -1, -1, -1, -1, 0, 0, -2, 63, 8192, INT_MAX, INT_MIN };
	static const int groups[] = { -1, -1, -1, -1, -1, -1, -2, 1, 3, 4, 999, INT_MAX };
	static union {
		struct perf_counter_hw_event event;
		__u8 bytes[2 * PAGE_BYTES];
	} request;
	int fd;

	memset(&request, 0, 2 * sizeof(request.event));
	request.event = random_event(one_in(5), one_in(2));
	request.event.explain = one_in(2);
	request.event.size = one_in(3) ? roll(2 * sizeof(request.event)) : 0;
	for (int flips = roll(4); flips; flips--)
		request.bytes[roll(sizeof(request.event) + 4)] ^= 1 << roll(8);

	if (one_in(5))
		fd = try_open_allowed(&request, one_in(2) ? pick(slots).cgroup : pick(groups),
				      pick(cpus), pick(groups), PERF_COUNTER_OPEN_CGROUP, true);
	else
		fd = try_open_allowed(&request, pick(pids), pick(cpus), pick(groups), 0, true);
	random_work();
	if (fd < 0)
		return;
	CHECK(!request.event.__reserved_1 && !request.event.__reserved_2);
	CHECK(request.event.record_type < 2 * REC(CGROUP) && request.event.read_format <= 3);
	CHECK_SYS(close(fd));
}

static void step_read(struct slot *slot)
{
	bool group = slot->event.read_format & WITH_GROUP;
	bool times = slot->event.read_format & WITH_TIMES;
	__u64 words[3 + PERF_COUNTER_MAX_MEMBERS];
	long size = CHECK_SYS(read(slot->fd, words, sizeof(words)));

	/* Only the error state gives nothing. */
	if (!size) {
		CHECK(slot->event.pinned || slot->member);
		return;
	}
	CHECK_EQ(size, (1 + 2 * times + (group ? words[0] : 0)) * sizeof(*words));
	if (times)
		CHECK(words[2] <= words[1] && words[1] < now_ns() * 64);
	if (group)
		return;

	if (!slot->can_go_back)
		CHECK_RANGE(words[0] - slot->last_count, 0, 1ULL << 44);
	slot->last_count = words[0];
	slot->can_go_back = false;
}

static void step_bad_read(struct slot *slot)
{
	char buffer[8];
	long size;

	size = MAY_FAIL(read(slot->fd, buffer, roll(8)), EINVAL);
	CHECK_LE(size, 0);
	size = MAY_FAIL(syscall(SYS_read, slot->fd, NULL, PAGE_BYTES), EFAULT);
	CHECK_LE(size, 0);
	CHECK_EQ(write(slot->fd, "12345678", 8), -1);
}

static void forget_counts(void)
{
	for (int i = 0; i < SLOTS; i++)
		slots[i].can_go_back = true;
}

static void step_control(struct slot *slot)
{
	static const unsigned long requests[] = {
		PERF_COUNTER_IOC_ENABLE, PERF_COUNTER_IOC_ENABLE, PERF_COUNTER_IOC_DISABLE,
		PERF_COUNTER_IOC_RESET, PERF_COUNTER_IOC_RESTART,
	};
	unsigned long request = pick(requests);

	CHECK_SYS(ioctl(slot->fd, request, 0));
	if (one_in(4))
		MAY_FAIL(ioctl(slot->fd, PERF_COUNTER_IOC_FLUSH), EAGAIN);
	if (one_in(4))
		MAY_FAIL(ioctl(slot->fd, PERF_COUNTER_IOC_SEND_STACKS), EAGAIN);
	if (request == PERF_COUNTER_IOC_RESET)
		forget_counts();
}

static void step_set_count(struct slot *slot)
{
	__u64 count = one_in(2) ? roll_bits() : -(__u64)roll(1000);

	control_arg(slot->fd, SET_COUNT, &count);
	slot->can_go_back = true;
}

static void step_period(struct slot *slot)
{
	__u64 period = one_in(6) ? roll_bits() << roll(64) : random_period();

	if (slot->event.irq_period && !slot->event.freq && (__s64)period > 0)
		control_arg(slot->fd, PERIOD, &period);
	else
		CHECK_ERRNO(ioctl(slot->fd, PERF_COUNTER_IOC_PERIOD, &period), EINVAL);
}

static void step_refresh(struct slot *slot)
{
	__u32 n = one_in(8) ? roll(~0U) : roll(5);

	if (slot->event.irq_period && !inherits(&slot->event) && !slot->cgroup && n <= INT_MAX)
		MAY_FAIL(ioctl(slot->fd, PERF_COUNTER_IOC_REFRESH, n), EINVAL);
	else
		CHECK_ERRNO(ioctl(slot->fd, PERF_COUNTER_IOC_REFRESH, n), EINVAL);
}

static void step_bad_ioctl(struct slot *slot)
{
	unsigned long request = _IOC(roll(4), '$', 5 + roll(59), 1 << roll(4));

	CHECK_ERRNO(ioctl(slot->fd, request, NULL), ENOTTY);
	CHECK_ERRNO(ioctl(slot->fd, PERF_COUNTER_IOC_SET_COUNT, -8L), EFAULT);
}

static void step_status(struct slot *slot)
{
	struct perf_counter_status status = read_status(slot->fd);

	CHECK_EQ(status.flags, 0);
	CHECK(slot->event.irq_period || !status.lost);
	CHECK_EQ(!status.lost, !status.lost_weight);
}

static void step_attach(struct slot *slot)
{
	bool may = (slot->event.inherit || slot->event.inherit_thread) && !slot->event.inherit_once;
	int ret = ioctl(slot->fd, PERF_COUNTER_IOC_ATTACH, one_in(4) ? 0 : pick(children));

	if (may)
		MAY_FAIL(ret, ESRCH, EACCES, ENOSPC, slot->member ? EINVAL : 0);
	else
		CHECK_ERRNO(ret, EINVAL);
}

/* Counters with the same fields are rare, so a ring that is shared is no longer read. */
static void step_set_output(struct slot *slot)
{
	struct slot *to = &pick(slots);
	bool may = to->ring && to != slot && !slot->ring && !slot->redirected &&
		   slot->event.record_type & to->event.record_type & REC(ID);

	if (MAY_FAIL(ioctl(slot->fd, PERF_COUNTER_IOC_SET_OUTPUT, to->fd), EBADF, EINVAL, EBUSY)) {
		CHECK(!may);
		return;
	}
	CHECK(may);
	slot->redirected = true;
	to->shared = true;
}

static void step_prctl(struct slot *slot __maybe_unused)
{
	CHECK_SYS(prctl(one_in(3) ? PR_TASK_PERF_COUNTERS_DISABLE : PR_TASK_PERF_COUNTERS_ENABLE));
}

static void step_map(struct slot *slot)
{
	size_t pages = 1 << roll(3);
	int prot = one_in(3) ? PROT_READ : READ_WRITE;
	bool ring = !one_in(4) && !slot->redirected;

	if (slot->ring || slot->page)
		return;
	if (ring)
		slot->ring = attach_ring(slot->fd, slot->event.record_type, pages, prot);
	else
		slot->page = map_counter(slot->fd, 0, PROT_READ);
}

/* Map it again in any shape, and do to the mapping what can be done to memory. */
static void step_abuse_mapping(struct slot *slot)
{
	static const int advice[] = {
		MADV_DONTNEED, MADV_DOFORK, MADV_REMOVE, MADV_DODUMP, MADV_WILLNEED, MADV_PAGEOUT,
	};
	size_t size = (one_in(2) && slot->ring ? 1 + slot->ring->size / PAGE_BYTES : 1 + roll(6)) *
		      PAGE_BYTES;
	int prot = roll(8), flags = one_in(8) ? MAP_PRIVATE : MAP_SHARED;
	off_t offset = one_in(8) ? (off_t)PAGE_BYTES << roll(30) : 0;
	char *map, *moved;

	if (!slot->ring && !slot->page)
		return;
	map = (char *)MAY_FAIL(mmap(NULL, size, prot, flags, slot->fd, offset), EINVAL, EACCES,
			       EPERM);
	if (map == MAP_FAILED)
		return;
	CHECK(flags == MAP_SHARED && !offset);

	madvise(map, size, pick(advice));
	mprotect(map, PAGE_BYTES, roll(8));
	mlock(map, size);
	moved = mremap(map, size, size + roll(2) * PAGE_BYTES, MREMAP_MAYMOVE);
	map = moved == MAP_FAILED ? map : moved;
	munmap(map + size - PAGE_BYTES, PAGE_BYTES);
	CHECK_SYS(munmap(map, size));
}

static void check_sample(const struct slot *slot, const struct sample *sample)
{
	__u16 states = slot->event.config == SW(WALL_CLOCK) ? PERF_COUNTER_FLAGS_OF_WAIT : 0;

	CHECK_LE(__builtin_popcount(sample->flags & states), 1);
	if (slot->event.exclude_kernel) {
		CHECK_EQ(sample->flags & ~states, PERF_COUNTER_FLAG_USER);
		CHECK(!is_kernel_address(sample->ip));
		CHECK(!sample->nr_ips || sample->ips[0] == PERF_COUNTER_CONTEXT_USER);
	}
	if (slot->event.record_type & REC(CPU) && slot->cpu >= 0)
		CHECK_EQ(sample->cpu, slot->cpu);
	CHECK_EQ(sample->id, slot->event.id);
	CHECK_LE(sample->time, now_ns());
}

static void step_drain(struct slot *slot)
{
	struct ring *ring = slot->ring;

	poll_now(slot->fd);
	if (!ring || slot->scribbled || slot->shared)
		return;

	/* Reading may cause records faster than it takes them. */
	for (int i = 0; i < 100 && next_record(ring); i++)
		if (ring->record.header.type == RECORD(SAMPLE))
			check_sample(slot, &ring->sample);
	CHECK(slot->event.irq_period || !ring->seen[RECORD(SAMPLE)]);
	CHECK(slot->event.track || !ring->seen[RECORD(COMM)]);
	CHECK_LE(ring->reported_lost, total_lost(ring));
}

static void step_scribble(struct slot *slot)
{
	__u64 *words = slot->ring ? (__u64 *)slot->ring->page : NULL;

	if (!words || slot->ring->overwrites)
		return;
	slot->scribbled = true;
	slot->ring->page->data_tail = one_in(2) ? roll_bits() : roll(4 * PAGE_BYTES);
	for (int i = 0; i < 100; i++)
		words[roll(2 * PAGE_BYTES / sizeof(*words))] = roll_bits();
}

/* What the page says lies between two calls of read(). */
static void step_read_page(struct slot *slot)
{
	struct perf_counter_mmap_page *page = slot->ring ? slot->ring->page : slot->page;
	struct group_reading group;
	__u64 before, count;

	if (!page || slot->scribbled || slot->pid || slot->member ||
	    slot->event.read_format & WITH_GROUP || in_error_state(slot->fd))
		return;

	before = read_count(slot->fd);
	if (!try_read_page(page, &group))
		return;
	count = group.counts[0];
	if (read(slot->fd, &group, sizeof(group)) > 0 && page->index != PERF_COUNTER_INDEX_CLOCK)
		CHECK_RANGE(count - before, 0, group.nr - before);
}

static void step_signal(struct slot *slot)
{
	request_random_signal(slot->fd);
	discard_signals();
}

static void step_work(struct slot *slot __maybe_unused)
{
	random_work();
}

static void step_cgroups(struct slot *slot __maybe_unused)
{
	shuffle_cgroups(one_in(2) ? pick(children) : 0);
}

static void step_peer(struct slot *slot __maybe_unused)
{
	int fd = MAY_FAIL(try_open_peer(HW(INSTRUCTIONS), 0, -1, false), ENOENT, EACCES);

	if (fd < 0)
		return;
	random_work();
	close(fd);
}

#define STEP(name, weight, needs_counter)	{ #name, step_##name, weight, needs_counter }

static const struct step {
	const char *name;
	void (*run)(struct slot *slot);
	unsigned int weight;
	bool needs_counter;
} steps[] = {
	STEP(open, 12, false),	  STEP(open_mutant, 6, false),	STEP(close, 2, true),
	STEP(read, 10, true),	  STEP(bad_read, 1, true),	STEP(read_page, 5, true),
	STEP(control, 10, true),  STEP(set_count, 2, true),	STEP(period, 4, true),
	STEP(refresh, 4, true),	  STEP(bad_ioctl, 1, true),	STEP(prctl, 3, false),
	STEP(map, 10, true),	  STEP(abuse_mapping, 3, true),	STEP(drain, 10, true),
	STEP(scribble, 1, true),  STEP(signal, 3, true),	STEP(work, 12, false),
	STEP(fork, 2, false),	  STEP(kill, 1, false),		STEP(peer, 1, false),
	STEP(status, 2, true),	  STEP(attach, 3, true),	STEP(set_output, 10, true),
	STEP(cgroups, 4, false),
};

static const struct step *random_step(void)
{
	const struct step *step;

	do {
		step = &pick(steps);
	} while (roll(12) >= step->weight);
	return step;
}

static void run_program(__u64 seed)
{
	seed_dice(seed);
	if (one_in(3))
		become_user(ORDINARY_UID);

	for (int nr = 0; nr < STEPS; nr++) {
		const struct step *step;
		struct slot *slot;

		/* Each step has dice of its own, so that a race cannot change the later ones. */
		seed_dice(seed << 16 | nr);
		step = random_step();
		slot = &pick(slots);
		if (step->needs_counter && !slot->fd)
			continue;

		context("SEED=%llu, step %d: %s on %d", seed, nr, step->name, slot->fd);
		if (getenv("TRACE"))
			note("step %d: %s on %d", nr, step->name, slot->fd);
		step->run(slot);
	}
	for (int i = 0; i < CHILDREN; i++)
		end_child(&children[i]);
}

static void fuzz(__u64 seed)
{
	pid_t pid;

	begin_seed(seed);
	pid = fork_child();
	if (!pid) {
		run_program(seed);
		_exit(0);
	}
	wait_child(pid);

	/* Whatever it did, it has left the PMU free and in order. */
	if (has_pmu()) {
		int fd = CHECK_SYS(try_open_peer(HW(INSTRUCTIONS), 0, -1, false));

		close(fd);
		fd = open_self(USER_EVENT(HW(INSTRUCTIONS), .disabled = 1, .exclusive = 1));
		check_counts_loop(fd);
		close(fd);
	}
}

TEST_DEADLINE(programs, true, NO_DEADLINE)
{
	__u64 end = now_ns() + stress_seconds() * 1000000000ULL, seed = first_seed();

	prepare_chaos();
	for (int i = 0; stress_seconds() ? now_ns() < end : i < SHORT_RUN; i++)
		fuzz(seed + i);
}
