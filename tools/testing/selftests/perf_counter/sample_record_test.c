// SPDX-License-Identifier: GPL-2.0
/* What records hold: the fields of a sample, and the track records. */
#include <limits.h>
#include <link.h>
#include <sys/auxv.h>
#include <sys/param.h>
#include <sys/sendfile.h>
#include <sys/stat.h>
#include <sys/sysmacros.h>

#include "records.h"
#include "test.h"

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

#define SEGMENT	ElfW(Phdr)

/* From our own ELF notes, which the linker wrote. */
static struct perf_counter_build_id own_build_id(void)
{
	const SEGMENT *segment = (void *)getauxval(AT_PHDR);
	struct perf_counter_build_id id = {};

	for (int left = getauxval(AT_PHNUM); left--; segment++) {
		const char *at = (void *)segment->p_vaddr, *end = at + segment->p_memsz;

		while (segment->p_type == PT_NOTE && at < end) {
			const Elf32_Nhdr *note = (void *)at;

			at += sizeof(*note) + roundup(note->n_namesz, 4);
			if (note->n_type == NT_GNU_BUILD_ID) {
				id.size = note->n_descsz;
				memcpy(id.bytes, at, id.size);
			}
			at += roundup(note->n_descsz, 4);
		}
	}
	CHECK_EQ(id.size, sizeof(id.bytes));
	return id;
}

/* Returns the build ID in the record of a mapping of @fd, or NULL if it has none. */
static const void *map_code(struct ring *ring, int fd, off_t offset)
{
	const union record *record;

	CHECK_SYS(mmap(NULL, PAGE_BYTES, PROT_READ | PROT_EXEC, MAP_PRIVATE, fd, offset));
	record = expect_record(ring, RECORD(MMAP));
	if (!(record->header.flags & PERF_COUNTER_FLAG_BUILD_ID))
		return NULL;
	return (char *)record + record->header.size - sizeof(struct perf_counter_build_id);
}

TEST(track_gives_build_ids_on_request)
{
	struct ring *ring = open_own_ring(EVENT(SW(PAGE_FAULTS), .track = 1, .build_id = 1), 4);
	const struct perf_counter_build_id wanted = own_build_id();
	struct ring *without = track(0, -1, false);
	int self = CHECK_SYS(open(SELF, O_RDONLY)), fd;
	const void *id;

	/* A deleted copy, mapped away from its notes. */
	mount_private_tmp();
	fd = CHECK_SYS(open("copy", O_RDWR | O_CREAT, 0700));
	CHECK_EQ(sendfile(fd, self, NULL, 4 * PAGE_BYTES), 4 * PAGE_BYTES);
	CHECK_SYS(unlink("copy"));
	id = map_code(ring, fd, 2 * PAGE_BYTES);
	CHECK(id && !memcmp(id, &wanted, sizeof(wanted)));
	CHECK(!strncmp(ring->record.mmap.filename, "/tmp/copy", strlen("/tmp/copy")));
	CHECK_EQ(expect_record(without, RECORD(MMAP))->header.flags, 0);
	CHECK_EQ(without->record.header.size, ring->record.header.size - sizeof(wanted));

	/* The same file, rewritten: cut short within its headers, and then no ELF file. */
	CHECK_SYS(ftruncate(fd, 80));
	CHECK(!map_code(ring, fd, 0));
	CHECK_SYS(pwrite(fd, "#!/bin/sh\n", 10, 0));
	CHECK(!map_code(ring, fd, 0));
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
