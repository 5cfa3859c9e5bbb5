// SPDX-License-Identifier: GPL-2.0
/* What records hold: the fields of a sample, call chains, and the track records. */
#include <limits.h>
#include <sys/stat.h>
#include <sys/sysmacros.h>

#include "records.h"

#define USER_MARK	PERF_COUNTER_CONTEXT_USER
#define KERNEL_MARK	PERF_COUNTER_CONTEXT_KERNEL

static const struct sample *only_sample(struct ring *ring)
{
	CHECK(next_sample(ring));
	CHECK(!next_sample(ring));
	return &ring->sample;
}

/* The reader checks each record's size against the fields that were asked for. */
TEST_ONE_SOURCE(each_field_alone_and_left_out)
{
	open_self(SOURCE(.disabled = 1));	/* saves setting up the source each time */
	for (__u64 field = 1; field <= REC_ALL; field *= 2) {
		struct ring *alone = open_own_ring(SOURCE(.record_type = field), 1);
		struct ring *rest = open_own_ring(SOURCE(.record_type = REC_ALL & ~field), 1);

		context("field %#llx", field);
		overflow(1);
		only_sample(alone);
		only_sample(rest);
		close_ring(alone);
		close_ring(rest);
	}
}

static void *sample_own_fields(void *arg)
{
	enum source source = (long)arg;
	struct perf_counter_hw_event *event = SOURCE(.record_type = REC_ALL);
	struct ring *ring = open_own_ring(event, 1);

	for (int cpu = 0; cpu < machine()->nr_cpus && cpu < 4; cpu++) {
		const struct sample *sample;
		__u64 start = now_ns();

		pin_to_cpu(cpu);
		overflow(1);
		sample = only_sample(ring);
		CHECK_RANGE(sample->time, start, now_ns());
		CHECK_EQ(sample->pid, getpid());
		CHECK_EQ(sample->tid, gettid());
		CHECK_EQ(sample->cpu, cpu);
		CHECK_EQ(sample->period, event->irq_period);
		CHECK_EQ(sample->addr, 0);
		CHECK_EQ(sample->nr_counts, 1);
		if (source == BY_TRACEPOINT) {
			CHECK_EQ(sample->flags, PERF_COUNTER_FLAG_KERNEL);
			CHECK(is_kernel_address(sample->ip));
		} else {
			CHECK_EQ(sample->flags, PERF_COUNTER_FLAG_USER);
			CHECK(lies_in(sample->ip, spin_loop, spin_loop_end));
		}
	}
	return NULL;
}

TEST_SOURCES(fields)
{
	machine();
	join_thread(start_thread(sample_own_fields, (void *)source));
}

TEST_DELIVERY(group_holds_every_member)
{
	int leader = open_self(EVENT(tracepoint("task", "task_rename")));
	int fd = open_member(USER_EVENT(HW(INSTRUCTIONS), .irq_period = SOURCE_PERIOD, .nmi = nmi,
					.record_type = REC(GROUP), .disabled = 1), leader);
	int branches = open_member(USER_EVENT(HW(BRANCH_INSTRUCTIONS), .disabled = 1), leader);
	int off = open_member(EVENT(SW(PAGE_FAULTS), .disabled = 1), leader);
	struct ring *ring = attach_ring(fd, REC(GROUP), 1, READ_WRITE);
	__u64 clock = 0;

	open_member(EVENT(SW(TASK_CLOCK)), leader);
	control_arg(off, SET_COUNT, &(__u64){ 77 });
	control(branches, ENABLE);
	for (int k = 1; k <= 3; k++) {
		const struct sample *sample;

		rename_self(5);
		spin_enabled(fd, SOURCE_PERIOD / 2 + MAX_SKID);
		sample = only_sample(ring);
		CHECK_EQ(sample->nr_counts, 5);
		CHECK_EQ(sample->counts[0], 5 * k);
		CHECK_RANGE(sample->counts[1], k * SOURCE_PERIOD, k * SOURCE_PERIOD + MAX_SKID);
		CHECK_RANGE(sample->counts[2], k * SOURCE_PERIOD / 2, k * SOURCE_PERIOD * 51 / 100);
		CHECK_EQ(sample->counts[3], 77);
		CHECK_GT(sample->counts[4], clock);
		clock = sample->counts[4];
	}
}

TEST(largest_group_in_a_sample)
{
	struct ring *ring = open_own_ring(from_source(BY_TRACEPOINT,
						      EVENT(0, .record_type = REC(GROUP))), 1);
	int fds[PERF_COUNTER_MAX_MEMBERS];

	for (int i = 1; i < PERF_COUNTER_MAX_MEMBERS; i++) {
		fds[i] = open_member(EVENT(SW(PAGE_FAULTS), .disabled = 1), ring->fd);
		control_arg(fds[i], SET_COUNT, &(__u64){ 100 + i });
	}
	rename_self(1);
	CHECK_EQ(only_sample(ring)->nr_counts, PERF_COUNTER_MAX_MEMBERS);
	for (int i = 1; i < PERF_COUNTER_MAX_MEMBERS; i++)
		CHECK_EQ(ring->sample.counts[i], 100 + i);

	close(fds[1]);
	rename_self(1);
	CHECK_EQ(only_sample(ring)->nr_counts, PERF_COUNTER_MAX_MEMBERS - 1);
	CHECK_EQ(ring->sample.counts[0], 2);
	CHECK_EQ(ring->sample.counts[1], 102);
}

#define MAX_DEPTH	200

/* Where each level of descend() returns to; level 0 is the innermost. */
static unsigned long returns[MAX_DEPTH + 1];

static noinline void descend(int depth, void (*fn)(unsigned long), unsigned long arg)
{
	returns[depth] = (unsigned long)__builtin_return_address(0);
	if (depth)
		descend(depth - 1, fn, arg);
	else
		fn(arg);
	barrier();
}

/* The user part is a marker, the ip, and the return into descend(0); then come these. */
static void check_returns(const __u64 *user, int depth)
{
	CHECK_EQ(user[0], USER_MARK);
	for (int level = 0; level <= depth; level++)
		CHECK_EQ(user[3 + level], returns[level]);
}

TEST_DELIVERY(user_call_chain)
{
	enum source source = nmi ? BY_NMI : BY_VECTOR;
	struct ring *ring = open_own_ring(SOURCE(.record_type = REC(IP) | REC(CALLCHAIN)), 1);
	const struct sample *sample;

	descend(9, spin, SOURCE_PERIOD / 2 + MAX_SKID);
	sample = only_sample(ring);
	CHECK_GE(sample->nr_ips, 3 + 10);
	CHECK_EQ(sample->ips[1], sample->ip);
	check_returns(sample->ips, 9);
}

static char *fresh_page;

static noinline void touch_fresh_page(unsigned long offset)
{
	WRITE_ONCE(fresh_page[offset], 1);
	CHECK_SYS(madvise(fresh_page, PAGE_BYTES, MADV_DONTNEED));
}

static struct ring *sample_faults(void)
{
	fresh_page = (char *)CHECK_SYS(mmap(NULL, PAGE_BYTES, READ_WRITE,
					    MAP_PRIVATE | MAP_ANONYMOUS, -1, 0));
	return open_own_ring(USER_EVENT(SW(PAGE_FAULTS), .irq_period = 1,
					.record_type = REC(ADDR) | REC(CALLCHAIN)), 16);
}

static const struct sample *fault_on_fresh_page(struct ring *ring)
{
	do {
		CHECK(next_sample(ring));
	} while (ring->sample.addr != (unsigned long)fresh_page);
	return &ring->sample;
}

TEST(call_chain_stops_at_its_limit)
{
	struct ring *ring;
	const struct sample *sample;

	become_user(ORDINARY_UID);
	ring = sample_faults();
	descend(MAX_DEPTH, touch_fresh_page, 0);
	sample = fault_on_fresh_page(ring);
	CHECK_EQ(sample->nr_ips, 1 + PERF_COUNTER_MAX_FRAMES);
	check_returns(sample->ips, PERF_COUNTER_MAX_FRAMES - 3);
}

/* Fault on the fresh page with @frame for a frame pointer. */
static void fault_with_frame(unsigned long frame)
{
#ifdef __x86_64__
	asm volatile("xchg %0, %%rbp; movb $1, (%1); xchg %0, %%rbp"
		     : "+c" (frame) : "a" (fresh_page) : "memory");
#else
	asm volatile("xchg %0, %%ebp; movb $1, (%1); xchg %0, %%ebp"
		     : "+c" (frame) : "a" (fresh_page) : "memory");
#endif
	CHECK_SYS(madvise(fresh_page, PAGE_BYTES, MADV_DONTNEED));
}

TEST(broken_frame_pointers_end_the_chain)
{
	char *unreadable = (char *)CHECK_SYS(mmap(NULL, PAGE_BYTES, PROT_NONE,
						  MAP_PRIVATE | MAP_ANONYMOUS, -1, 0));
	unsigned long kernel = kernel_function("_stext").start;
	unsigned long bad[] = { 0, 1, (unsigned long)unreadable, kernel, LONG_MAX, ULONG_MAX };
	unsigned long cycle[2] = { (unsigned long)cycle, 0x1234 };
	const struct sample *sample;
	struct ring *ring;

	become_user(ORDINARY_UID);
	ring = sample_faults();
	for (size_t i = 0; i < ARRAY_SIZE(bad); i++) {
		context("frame pointer %#lx", bad[i]);
		fault_with_frame(bad[i]);
		CHECK_EQ(fault_on_fresh_page(ring)->nr_ips, 2);
	}

	context("a frame that points to itself");
	fault_with_frame((unsigned long)cycle);
	sample = fault_on_fresh_page(ring);
	CHECK_RANGE(sample->nr_ips, 3, 1 + PERF_COUNTER_MAX_FRAMES);
	CHECK_EQ(sample->ips[2], 0x1234);
}

static bool chain_passes(const struct sample *sample, struct range code)
{
	for (__u64 i = 0; i < sample->nr_ips; i++)
		if (sample->ips[i] >= code.start && sample->ips[i] < code.end)
			return true;
	return false;
}

/* Gives the index of the user part, which an NMI on the way in or out may not find. */
static __u64 check_kernel_part(const struct sample *sample)
{
	__u64 i = 1;

	CHECK_EQ(sample->flags, PERF_COUNTER_FLAG_KERNEL);
	CHECK_EQ(sample->ips[0], KERNEL_MARK);
	CHECK_EQ(sample->ips[1], sample->ip);
	for (; i < sample->nr_ips && sample->ips[i] != USER_MARK; i++)
		CHECK(is_kernel_address(sample->ips[i]));
	if (i < sample->nr_ips) {
		CHECK_LT(i + 1, sample->nr_ips);
		CHECK(!is_kernel_address(sample->ips[i + 1]));
	}
	return i;
}

TEST(kernel_frames_come_before_user_frames)
{
	struct range caller = kernel_function("__set_task_comm");
	struct ring *ring = open_own_ring(EVENT(tracepoint("task", "task_rename"), .irq_period = 1,
						.record_type = REC(IP) | REC(CALLCHAIN)), 1);

	descend(MAX_DEPTH, rename_self, 1);
	only_sample(ring);
	CHECK_RANGE(check_kernel_part(&ring->sample), 3, ring->sample.nr_ips - 2);
	CHECK(chain_passes(&ring->sample, caller));
	CHECK_LE(ring->sample.nr_ips, 2 + PERF_COUNTER_MAX_FRAMES);
}

TEST_DELIVERY(kernel_call_chain_of_an_interrupt)
{
	struct range caller = kernel_function("handle_mm_fault");
	struct ring *ring = open_own_ring(EVENT(HW(INSTRUCTIONS), .irq_period = 100003, .nmi = nmi,
						.record_type = REC(IP) | REC(CALLCHAIN)), 16);
	int hits = 0;

	while (hits < 5) {
		control(ring->fd, ENABLE);
		touch_pages(16);
		control(ring->fd, DISABLE);
		while (next_sample(ring)) {
			if (ring->sample.flags == PERF_COUNTER_FLAG_USER)
				continue;
			check_kernel_part(&ring->sample);
			hits += chain_passes(&ring->sample, caller);
		}
		CHECK_LT(ring->seen[RECORD(SAMPLE)], 1000);
	}
}

static struct range kernel_text;

static void find_kernel_text(void)
{
	kernel_text.start = kernel_function("_stext").start;
	kernel_text.end = kernel_text.start + (64 << 20);
}

static void check_no_kernel_address(struct ring *ring)
{
	const struct sample *sample = &ring->sample;

	while (next_sample(ring)) {
		CHECK_EQ(sample->flags, PERF_COUNTER_FLAG_USER);
		CHECK(!is_kernel_address(sample->ip));
		CHECK(!is_kernel_address(sample->addr));
		CHECK(sample->ip ? sample->ips[0] == USER_MARK && sample->ips[1] == sample->ip :
				   !sample->nr_ips);

		/* Past a function with no frame pointer, a chain holds what was on the stack. */
		CHECK(!chain_passes(sample, kernel_text));
	}
}

/* The last instruction of a period is a system call, so the interrupt lands in the kernel. */
TEST_DELIVERY(overflow_in_the_kernel_shows_user_registers)
{
	struct ring *ring;

	find_kernel_text();
	if (!nmi)
		become_user(ORDINARY_UID);
	ring = open_own_ring(USER_EVENT(HW(INSTRUCTIONS), .irq_period = 200 + SPIN_ENABLED_EXTRA,
					.nmi = nmi, .disabled = 1, .record_type = REC_ALL), 1);
	for (int i = 1; i <= 10; i++) {
		spin_enabled(ring->fd, 100);
		check_no_kernel_address(ring);
		CHECK_EQ(total_samples(ring), i);

		/* An NMI can come before the registers are saved, and find old ones or none. */
		CHECK(nmi || lies_in(ring->sample.ip, spin_enabled_loop_end,
				     spin_enabled_loop_end + 16));
	}
}

TEST(ordinary_user_sees_no_kernel_address)
{
	static const struct {
		__u64 config, period;
	} events[] = {
		{ SW(CPU_CLOCK), 200000 }, { SW(TASK_CLOCK), 200000 }, { SW(PAGE_FAULTS), 1 },
		{ SW(CONTEXT_SWITCHES), 1 }, { HW(INSTRUCTIONS), 97 },
	};
	size_t nr = ARRAY_SIZE(events) - !has_pmu();

	find_kernel_text();
	become_user(ORDINARY_UID);
	for (size_t i = 0; i < nr; i++) {
		struct ring *ring = open_own_ring(USER_EVENT(events[i].config,
							     .irq_period = events[i].period,
							     .record_type = REC_ALL), 4);

		context("event %#llx", events[i].config);
		while (ring->seen[RECORD(SAMPLE)] < 20) {
			touch_pages(2);
			spin(events[i].period);
			usleep(100);
			control(ring->fd, DISABLE);
			check_no_kernel_address(ring);
			control(ring->fd, ENABLE);
		}
		close_ring(ring);
	}
}

/* Runs @fn in the first process of a new pid namespace, and gives its pid outside. */
static pid_t in_pid_namespace(void (*fn)(void))
{
	pid_t pid;

	CHECK_SYS(unshare(CLONE_NEWPID));
	pid = fork_child();
	if (!pid) {
		fn();
		_exit(0);
	}
	wait_child(pid);
	return pid;
}

static void sample_as_pid_1(void)
{
	struct ring *ring;
	pid_t child;

	become_user(ORDINARY_UID);
	ring = open_own_ring(USER_EVENT(SW(PAGE_FAULTS), .irq_period = 1, .inherit = 1, .track = 1,
					.record_type = REC(TID)), 4);
	touch_pages(1);
	CHECK(next_sample(ring));
	CHECK_EQ(ring->sample.pid, 1);
	CHECK_EQ(ring->sample.tid, 1);

	child = fork_child();
	if (!child)
		_exit(0);
	wait_child(child);
	CHECK(next_of_type(ring, RECORD(FORK)));
	CHECK_EQ(ring->record.task.pid, 2);
	CHECK_EQ(ring->record.task.ppid, 1);
}

TEST(pids_are_in_the_openers_namespace)
{
	struct ring *ring = open_own_ring(EVENT(SW(PAGE_FAULTS), .irq_period = 1,
						.inherit_once = 1, .record_type = REC(TID)), 4);
	__u32 self = getpid(), inner = in_pid_namespace(sample_as_pid_1);
	int hits = 0;

	while (next_sample(ring)) {
		CHECK(ring->sample.pid == self || ring->sample.pid == inner);
		hits += ring->sample.tid == inner;
	}
	CHECK_GT(hits, 0);
}

static struct ring *track(pid_t pid, int cpu, bool inherit)
{
	return open_ring(EVENT(SW(PAGE_FAULTS), .track = 1, .inherit = inherit), pid, cpu, 8);
}

static const union record *expect_record(struct ring *ring, __u32 type)
{
	CHECK(next_record(ring));
	CHECK_EQ(ring->record.header.type, type);
	return &ring->record;
}

static void *rename_thread(void *tid)
{
	*(pid_t *)tid = gettid();
	CHECK_SYS(prctl(PR_SET_NAME, "fifteen \"chars\""));
	return NULL;
}

TEST(track_follows_a_thread)
{
	struct ring *ring = track(0, -1, true);
	const union record *record;
	__u64 time = now_ns();
	pid_t tid;

	join_thread(start_thread(rename_thread, &tid));

	record = expect_record(ring, RECORD(FORK));
	CHECK_EQ(record->task.pid, getpid());
	CHECK_EQ(record->task.tid, tid);
	CHECK_EQ(record->task.ppid, getpid());
	CHECK_EQ(record->task.ptid, gettid());
	CHECK_RANGE(record->task.time, time, now_ns());
	time = record->task.time;

	record = expect_record(ring, RECORD(COMM));
	CHECK_EQ(record->header.flags, 0);
	CHECK_EQ(record->comm.pid, getpid());
	CHECK_EQ(record->comm.tid, tid);
	CHECK(!strcmp(record->comm.comm, "fifteen \"chars\""));
	CHECK_RANGE(record->comm.time, time, now_ns());
	time = record->comm.time;

	record = expect_record(ring, RECORD(EXIT));
	CHECK_EQ(record->task.pid, getpid());
	CHECK_EQ(record->task.tid, tid);
	CHECK_RANGE(record->task.time, time, now_ns());
	CHECK(!next_record(ring));
}

TEST(track_needs_its_bit_and_an_enabled_counter)
{
	struct ring *without = open_own_ring(EVENT(SW(PAGE_FAULTS)), 1);
	struct ring *off = track(0, -1, false), *on = track(0, -1, false);

	/* One with no ring has nowhere to write. */
	open_self(EVENT(SW(PAGE_FAULTS), .track = 1));
	control(off->fd, DISABLE);
	rename_self(1);
	expect_record(on, RECORD(COMM));
	CHECK(!next_record(without));
	CHECK(!next_record(off));
}

/* A short name must not bring along what was in memory after it. */
TEST(track_pads_with_zeros)
{
	struct ring *ring = track(0, -1, false);
	static const char padded[16] = "x";
	const union record *record;

	CHECK_SYS(prctl(PR_SET_NAME, "a longer name"));
	CHECK_SYS(prctl(PR_SET_NAME, "x"));
	expect_record(ring, RECORD(COMM));
	record = expect_record(ring, RECORD(COMM));
	CHECK(!memcmp(record->comm.comm, padded, 16));

	CHECK_SYS(mmap(NULL, PAGE_BYTES, PROT_EXEC, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0));
	record = expect_record(ring, RECORD(MMAP));
	CHECK_EQ(record->header.size, sizeof(record->mmap) + 8);
	CHECK(!memcmp(record->mmap.filename, "//anon\0", 8));
}

TEST(track_shows_executable_mappings)
{
	struct ring *ring = track(0, -1, false);
	const struct perf_counter_mmap_event *map = &ring->record.mmap;
	char path[PATH_MAX];
	struct stat file;
	void *start;
	int fd;

	mount_private_tmp();
	fd = CHECK_SYS(open("a name, \"odd\"", O_RDWR | O_CREAT, 0700));
	CHECK(realpath("a name, \"odd\"", path));
	CHECK_SYS(fstat(fd, &file));

	start = (void *)CHECK_SYS(mmap(NULL, 2 * PAGE_BYTES, PROT_READ, MAP_SHARED, fd, 0));
	CHECK(!next_record(ring));
	CHECK_SYS(mprotect(start, PAGE_BYTES, PROT_READ | PROT_EXEC));
	expect_record(ring, RECORD(MMAP));
	CHECK_EQ(map->start, (unsigned long)start);
	CHECK_EQ(map->len, PAGE_BYTES);
	CHECK_EQ(map->flags, MAP_SHARED);

	start = (void *)CHECK_SYS(mmap(NULL, 3 * PAGE_BYTES, READ_WRITE | PROT_EXEC, MAP_PRIVATE,
				       fd, 5LL << 30));
	expect_record(ring, RECORD(MMAP));
	CHECK_EQ(map->pid, getpid());
	CHECK_EQ(map->tid, gettid());
	CHECK_EQ(map->start, (unsigned long)start);
	CHECK_EQ(map->len, 3 * PAGE_BYTES);
	CHECK_EQ(map->file_offset, 5LL << 30);
	CHECK_EQ(map->inode, file.st_ino);
	CHECK_EQ(makedev(map->major, map->minor), file.st_dev);
	CHECK_EQ(map->prot, READ_WRITE | PROT_EXEC);
	CHECK_EQ(map->flags, MAP_PRIVATE);
	CHECK(!strcmp(map->filename, path));
	CHECK(!next_record(ring));
}

PROGRAM(nothing)
{
	return 0;
}

static void exec_nothing(unsigned long unused __maybe_unused)
{
	exec_program(SELF, "nothing", 0);
}

TEST(track_sees_all_of_the_exec_that_enables_it)
{
	struct worker worker = start_worker();
	struct ring *ring = open_ring(EVENT(SW(PAGE_FAULTS), .track = 1, .disabled = 1,
					    .enable_on_exec = 1), worker.pid, -1, 4);
	const struct perf_counter_mmap_event *map = &ring->record.mmap;
	bool text = false, vdso = false;

	worker_begin(&worker, exec_nothing, 0);
	wait_child(worker.pid);

	CHECK_EQ(expect_record(ring, RECORD(COMM))->header.flags, PERF_COUNTER_FLAG_EXEC);
	CHECK(!strcmp(ring->record.comm.comm, "exe"));
	while (next_of_type(ring, RECORD(MMAP))) {
		CHECK_EQ(map->pid, worker.pid);
		if ((unsigned long)spin - map->start < map->len)
			text = strstr(map->filename, "sample_record_test");
		vdso |= !strcmp(map->filename, "[vdso]");
	}
	CHECK(text);
	CHECK(vdso);
	CHECK_EQ(ring->seen[RECORD(EXIT)], 1);
}

TEST(track_on_a_cpu)
{
	struct ring *ring;
	__u32 seen = 0;
	pid_t child;

	pin_to_cpu(0);
	ring = track(-1, 0, false);
	child = fork_child();
	if (!child)
		exec_nothing(0);
	wait_child(child);

	/* Every track record starts with the same two ids. */
	while (next_record(ring))
		if (ring->record.task.pid == (__u32)child)
			seen |= 1 << ring->record.header.type;
	CHECK_EQ(seen, 1 << RECORD(FORK) | 1 << RECORD(COMM) | 1 << RECORD(MMAP) |
		       1 << RECORD(EXIT));
}
