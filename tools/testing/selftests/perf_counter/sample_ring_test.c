// SPDX-License-Identifier: GPL-2.0
/* The ring: how it is mapped, what it is charged to, and what happens when it fills. */
#include <sys/resource.h>
#include <sys/stat.h>

#include "records.h"
#include "test.h"

/* Samples of 56 bytes, which do not divide a page. */
#define FIXED_FIELDS	(REC_ALL & ~(REC(GROUP) | REC(CALLCHAIN)))
#define FIXED_SIZE	56
#define PER_PAGE	(PAGE_BYTES / FIXED_SIZE)

#define WRITERS		4

static int open_sampler(void)
{
	return open_self(USER_EVENT(SW(PAGE_FAULTS), .irq_period = 1, .disabled = 1));
}

static void *try_map(int fd, size_t pages, int prot)
{
	return mmap(NULL, pages * PAGE_BYTES, prot, MAP_SHARED, fd, 0);
}

TEST(shapes)
{
	static const int bad[] = { 4, 6, 7, 8, 10, 16, 18 };
	int fd = open_sampler();

	for (size_t i = 0; i < ARRAY_SIZE(bad); i++) {
		context("%d pages", bad[i]);
		CHECK_ERRNO(try_map(fd, bad[i], READ_WRITE), EINVAL);
	}
	CHECK_ERRNO(mmap(NULL, 2 * PAGE_BYTES, READ_WRITE, MAP_PRIVATE, fd, 0), EINVAL);
	CHECK_ERRNO(mmap(NULL, 2 * PAGE_BYTES, READ_WRITE, MAP_SHARED, fd, PAGE_BYTES), EINVAL);

	for (size_t pages = 1; pages <= 256; pages *= 4) {
		struct ring *ring = attach_ring(fd, 0, pages, READ_WRITE);
		const char *data = (const char *)ring->page + PAGE_BYTES;

		CHECK_EQ(ring->page->data_head, 0);
		for (size_t at = 0; at < ring->size; at += 509)
			CHECK_EQ(data[at], 0);
		close_ring(ring);
		fd = open_sampler();
	}
}

TEST_ONE_SOURCE(second_mapping_is_the_same_ring)
{
	struct ring *first = open_own_ring(SOURCE(), 2), *second;
	int fd = first->fd;

	CHECK_ERRNO(try_map(fd, 1 + 1, READ_WRITE), EINVAL);
	CHECK_ERRNO(try_map(fd, 1 + 4, READ_WRITE), EINVAL);
	CHECK_ERRNO(try_map(fd, 1, READ_WRITE), EINVAL);

	second = attach_ring(fd, 0, 2, READ_WRITE);
	overflow(3);
	CHECK_EQ(total_samples(second), 3);
	CHECK_EQ(first->page->data_tail, second->tail);

	/* The ring belongs to the counter, and fills while nobody maps it. */
	CHECK_SYS(munmap(first->page, 3 * PAGE_BYTES));
	CHECK_SYS(munmap(second->page, 3 * PAGE_BYTES));
	overflow(2);
	CHECK_ERRNO(try_map(fd, 1 + 1, READ_WRITE), EINVAL);
	CHECK_EQ(total_samples(attach_ring(fd, 0, 2, READ_WRITE)), 2);
}

TEST_ONE_SOURCE(mapping_keeps_the_counter_open)
{
	struct ring *ring = open_own_ring(SOURCE(), 1);

	CHECK_SYS(close(ring->fd));
	overflow(3);
	CHECK_EQ(total_samples(ring), 3);
}

TEST(mapping_keeps_its_shape)
{
	int fd = open_sampler();
	char *map = (char *)map_counter(fd, 2, PROT_READ);
	pid_t child;

	CHECK_ERRNO(try_map(fd, 1 + 2, READ_WRITE), EINVAL);
	CHECK_ERRNO(mprotect(map, 3 * PAGE_BYTES, READ_WRITE), EACCES);
	CHECK_ERRNO(mremap(map, 3 * PAGE_BYTES, 5 * PAGE_BYTES, MREMAP_MAYMOVE), EFAULT);
	CHECK_ERRNO(munmap(map + PAGE_BYTES, PAGE_BYTES), EINVAL);

	/* It may move as a whole. */
	map = (char *)CHECK_SYS(mremap(map, 3 * PAGE_BYTES, 3 * PAGE_BYTES,
				       MREMAP_MAYMOVE | MREMAP_FIXED,
				       shared_memory(3 * PAGE_BYTES)));

	/* Whether or not this is allowed, the pages must still be there. */
	madvise(map, 3 * PAGE_BYTES, MADV_DONTNEED);
	CHECK_EQ(((struct perf_counter_mmap_page *)map)->data_size, 2 * PAGE_BYTES);

	child = fork_child();
	if (!child) {
		CHECK_ERRNO(msync(map, PAGE_BYTES, MS_ASYNC), ENOMEM);
		_exit(0);
	}
	wait_child(child);
}

TEST(size_limit)
{
	size_t too_many = 1 + 2 * (PERF_COUNTER_MAX_RING_SIZE / PAGE_BYTES);
	int fd = open_sampler();

	/* A 32-bit program may not have the addresses to ask with. */
	CHECK(try_map(fd, too_many, READ_WRITE) == MAP_FAILED);
	CHECK(errno == EINVAL || (sizeof(long) == 4 && errno == ENOMEM));

	/* The largest ring has a valid shape, and is refused before it is allocated. */
	become_user(ORDINARY_UID);
	CHECK_ERRNO(try_map(fd, 1 + PERF_COUNTER_MAX_RING_SIZE / PAGE_BYTES, READ_WRITE), EPERM);
	map_counter(fd, 1, READ_WRITE);
}

static void limit_locked_pages(size_t pages)
{
	struct rlimit limit = { pages * PAGE_BYTES, pages * PAGE_BYTES };

	CHECK_SYS(setrlimit(RLIMIT_MEMLOCK, &limit));
}

TEST(memory_lock_limit)
{
	struct ring *big;
	int fd;

	limit_locked_pages(12);
	become_user(ORDINARY_UID);
	fd = open_sampler();
	CHECK_ERRNO(try_map(fd, 1 + 16, READ_WRITE), EPERM);

	big = attach_ring(open_sampler(), 0, 8, READ_WRITE);
	CHECK_ERRNO(try_map(fd, 1 + 8, READ_WRITE), EPERM);
	map_counter(open_sampler(), 4, PROT_READ);
	CHECK_ERRNO(try_map(fd, 1 + 1, READ_WRITE), EPERM);

	/* Neither a control page nor a second view of a ring costs anything. */
	map_counter(open_sampler(), 0, PROT_READ);
	CHECK_SYS(munmap(map_counter(big->fd, 8, READ_WRITE), 9 * PAGE_BYTES));
	CHECK_ERRNO(try_map(fd, 1 + 1, READ_WRITE), EPERM);

	close_ring(big);
	map_counter(fd, 8, READ_WRITE);
}

static void map_as_user(unsigned long uid)
{
	become_user(uid);
	map_counter(open_sampler(), 8, READ_WRITE);
}

TEST(memory_lock_limit_is_for_each_user)
{
	struct worker same, other;

	limit_locked_pages(8);
	same = start_worker();
	other = start_worker();
	worker_run(&same, map_as_user, ORDINARY_UID);
	worker_run(&other, map_as_user, OTHER_UID);

	/* With CAP_IPC_LOCK there is no limit. */
	map_counter(open_sampler(), 64, READ_WRITE);

	become_user(ORDINARY_UID);
	CHECK_ERRNO(try_map(open_sampler(), 1 + 1, READ_WRITE), EPERM);
	stop_worker(&same);
	map_counter(open_sampler(), 8, READ_WRITE);
}

TEST_SOURCES(full_ring_counts_what_it_drops)
{
	struct ring *ring = open_own_ring(SOURCE(.record_type = FIXED_FIELDS), 1);
	__u64 filled;

	overflow(PER_PAGE);
	filled = now_ns();
	overflow(10);
	control(ring->fd, DISABLE);
	CHECK_EQ(ring->page->data_head, PER_PAGE * FIXED_SIZE);
	CHECK_EQ(total_lost(ring), 10);

	/* The oldest are the ones kept. */
	while (next_sample(ring))
		CHECK_LE(ring->sample.time, filled);
	CHECK_EQ(total_samples(ring), PER_PAGE);

	/* The gap is reported where it is, once. */
	control(ring->fd, ENABLE);
	overflow(2);
	control(ring->fd, DISABLE);
	CHECK(next_record(ring));
	CHECK_EQ(ring->record.header.type, RECORD(LOST));
	CHECK_EQ(total_samples(ring), PER_PAGE + 2);
	CHECK_EQ(ring->reported_lost, 10);
	CHECK_EQ(ring->reported_lost_other, 0);
	CHECK_EQ(total_lost(ring), 10);
}

TEST(ring_fills_to_its_last_byte)
{
	struct ring *ring = open_own_ring(from_source(BY_TRACEPOINT,
						      EVENT(0, .record_type = REC(IP))), 1);

	rename_self(PAGE_BYTES / 16 + 1);
	CHECK_EQ(ring->page->data_head, PAGE_BYTES);
	CHECK_EQ(total_lost(ring), 1);

	/* Room for a sample is not room for the LOST record that must come first. */
	CHECK(next_sample(ring));
	rename_self(1);
	CHECK_EQ(ring->page->data_head, PAGE_BYTES);
	CHECK_EQ(total_lost(ring), 2);
}

TEST(other_records_are_lost_apart)
{
	struct ring *ring = open_own_ring(EVENT(SW(PAGE_FAULTS), .track = 1), 1);
	const int fit = PAGE_BYTES / sizeof(struct perf_counter_comm_event);

	rename_self(fit + 5);
	CHECK_EQ(total_overflows(ring), 0);
	CHECK_EQ(ring->seen[RECORD(COMM)], fit);
	CHECK_EQ(ring->page->lost_other, 5);

	rename_self(1);
	CHECK(next_of_type(ring, RECORD(COMM)));
	CHECK_EQ(ring->reported_lost_other, 5);
	CHECK_EQ(ring->reported_lost, 0);
}

/* Call chains of every length make records of every size. */
static noinline void overflow_at_depth(enum source source, int depth)
{
	if (depth)
		overflow_at_depth(source, depth - 1);
	else
		overflow(1);
	barrier();
}

TEST_SOURCES(mixed_sizes_cross_the_end)
{
	struct perf_counter_hw_event *event = SOURCE(.record_type = REC_ALL, .track = 1);
	struct ring *ring = open_own_ring(event, 1);
	__u32 self = getpid();
	__u64 nr = 0;

	while (ring->split < 5) {
		overflow_at_depth(source, nr % 23);
		while (next_sample(ring)) {
			CHECK_EQ(ring->sample.tid, self);
			CHECK_EQ(ring->sample.counts[0] / event->irq_period, ++nr);
			CHECK_GE(ring->sample.nr_ips, 2);
		}
	}
	CHECK_EQ(total_lost(ring), 0);
}

TEST_SOURCES(overwriting_keeps_the_newest)
{
	struct perf_counter_hw_event *event = SOURCE(.record_type = REC(GROUP) | REC(CALLCHAIN));
	struct ring *ring = attach_ring(open_self(event), event->record_type, 1, PROT_READ);
	__u64 head, oldest, nr;

	for (int i = 0; i < 60; i++)
		overflow_at_depth(source, i % 23);
	control(ring->fd, DISABLE);

	head = ring->page->data_head;
	oldest = ring->page->data_tail;
	CHECK_GT(head, PAGE_BYTES + 512);
	CHECK_RANGE(head - oldest, PAGE_BYTES - 512, PAGE_BYTES);

	CHECK(next_sample(ring));
	CHECK_EQ(ring->tail - ring->record.header.size, oldest);
	for (nr = ring->sample.counts[0] / event->irq_period; next_sample(ring); nr++)
		CHECK_EQ(ring->sample.counts[0] / event->irq_period, nr + 1);
	CHECK_EQ(nr, 60);
	CHECK_EQ(total_lost(ring), 0);
}

TEST(record_larger_than_the_ring)
{
	char name[251] = {};
	struct ring *ring;
	int fd;

	mount_private_tmp();
	memset(name, 'x', sizeof(name) - 1);
	for (int i = 0; i < 16; i++) {
		CHECK_SYS(mkdir(name, 0700));
		CHECK_SYS(chdir(name));
	}
	fd = CHECK_SYS(open(name + 200, O_RDWR | O_CREAT, 0700));

	ring = attach_ring(open_self(EVENT(SW(PAGE_FAULTS), .track = 1)), 0, 1, PROT_READ);
	CHECK_SYS(mmap(NULL, PAGE_BYTES, PROT_READ | PROT_EXEC, MAP_PRIVATE, fd, 0));
	rename_self(1);
	CHECK(next_of_type(ring, RECORD(COMM)));
	CHECK_EQ(ring->seen[RECORD(MMAP)], 0);
	CHECK_EQ(ring->page->lost_other, 1);
}

/* One process on each CPU makes @each overflows, while the caller reads slowly. */
static void write_from_all_cpus(enum source source, struct ring *ring, int each)
{
	__u64 last[WRITERS] = {}, period = SOURCE()->irq_period;
	pid_t pids[WRITERS];
	int running = WRITERS, cpus = 0;

	for (int cpu = 0; cpu < WRITERS; cpu++) {
		pids[cpu] = fork_child();
		if (pids[cpu])
			continue;
		pin_to_cpu(cpu);
		for (int i = 0; i < each; i++)
			overflow_at_depth(source, i % 7);
		_exit(0);
	}

	/* The reader's own overflows would spoil the sum. */
	CHECK_SYS(prctl(PR_TASK_PERF_COUNTERS_DISABLE));
	while (running) {
		usleep(500);
		while (running && waitpid(-1, NULL, WNOHANG) > 0)
			running--;
		for (int i = 0; (i < 8 || !running) && next_sample(ring); i++) {
			const struct sample *sample = &ring->sample;

			CHECK_LT(sample->cpu, WRITERS);
			CHECK_EQ(sample->tid, pids[sample->cpu]);
			CHECK_GT(sample->counts[0] / period, last[sample->cpu]);
			last[sample->cpu] = sample->counts[0] / period;
			cpus |= 1 << sample->cpu;
		}
	}
	CHECK(cpus);
}

TEST_SOURCES_IF(four_cpus_and_a_slow_reader, has_cpus(WRITERS))
{
	struct ring *ring = open_own_ring(SOURCE(.record_type = REC_ALL, .inherit = 1), 1);

	write_from_all_cpus(source, ring, 40);
	CHECK_EQ(total_overflows(ring), WRITERS * 40);
	CHECK_LE(ring->reported_lost, total_lost(ring));
}

TEST_SOURCES_IF(four_cpus_overwrite_under_a_reader, has_cpus(WRITERS))
{
	int fd = open_self(SOURCE(.record_type = REC_ALL, .inherit = 1));
	struct ring *ring = attach_ring(fd, REC_ALL, 1, PROT_READ);
	__u64 lost, head;

	write_from_all_cpus(source, ring, 40);
	head = ring->page->data_head;
	CHECK_EQ(ring->tail, head);

	/* While a host stalls one CPU in the middle of a record, the others cannot pass it. */
	lost = total_lost(ring);
	CHECK_LT(lost, (WRITERS - 1) * 40);

	CHECK_SYS(prctl(PR_TASK_PERF_COUNTERS_ENABLE));
	for (int i = 0; i < 80; i++)
		overflow_at_depth(source, i % 7);
	CHECK_GT(ring->page->data_head - head, PAGE_BYTES);
	CHECK_EQ(total_lost(ring), lost);
}

/* Long records and little else, so that writers are often in the ring together. */
TEST_IF(four_cpus_write_at_once, has_cpus(WRITERS))
{
	const enum source source = BY_TRACEPOINT;
	struct ring *ring = open_own_ring(SOURCE(.record_type = REC(GROUP), .inherit = 1), 2048);
	int *ready = shared_memory(sizeof(*ready));
	const int each = 5000;

	for (int i = 1; i < PERF_COUNTER_MAX_MEMBERS; i++)
		open_member(EVENT(SW(PAGE_FAULTS_MAJ), .inherit = 1), ring->fd);

	for (int cpu = 0; cpu < WRITERS; cpu++) {
		if (fork_child())
			continue;
		pin_to_cpu(cpu);
		__atomic_add_fetch(ready, 1, __ATOMIC_SEQ_CST);
		while (READ_ONCE(*ready) < WRITERS)
			sched_yield();
		rename_self(each);
		_exit(0);
	}
	while (wait(NULL) > 0)
		continue;

	CHECK_EQ(total_samples(ring), WRITERS * each);
	CHECK_EQ(total_lost(ring), 0);
}

/* Overflows land in the middle of the records that the same thread's tracking writes. */
TEST_DELIVERY(overflow_inside_a_write)
{
	for (int inherit = 0; inherit <= 1; inherit++) {
		struct ring *ring = open_own_ring(EVENT(HW(INSTRUCTIONS), .irq_period = 4999,
							.nmi = nmi, .track = 1, .inherit = inherit,
							.record_type = REC_ALL, .disabled = 1), 16);
		__u64 renames = 0;

		for (; total_overflows(ring) < 300; renames += 10) {
			control(ring->fd, ENABLE);
			rename_self(10);
			control(ring->fd, DISABLE);
		}
		CHECK_EQ(total_overflows(ring), read_count(ring->fd) / 4999);

		/* On a slow kernel the samples can fill the ring, and THROTTLE be lost too. */
		CHECK_RANGE(renames - ring->seen[RECORD(COMM)], 0, ring->page->lost_other);
		close_ring(ring);
	}
}

static void scribble(void *start, size_t size)
{
	for (__u32 *word = start; size; size -= sizeof(*word))
		*word++ = random_below(3) ? random_below(~0U) : -random_below(2);
}

TEST_SOURCES(rubbish_harms_only_its_writer)
{
	struct perf_counter_hw_event *event = SOURCE(.record_type = REC_ALL, .disabled = 1);
	struct ring *victim = open_own_ring(event, 1);
	struct ring *bystander = attach_ring(open_member(SOURCE(), victim->fd), 0, 1, READ_WRITE);
	__u64 head;

	for (int round = 0; round < 20; round++) {
		scribble(victim->page, 2 * PAGE_BYTES);
		if (round % 2)
			victim->page->data_tail = random_below(4 * PAGE_BYTES);
		control(victim->fd, ENABLE);
		overflow(3);
		control(victim->fd, DISABLE);
		poll_now(victim->fd);
	}
	CHECK_EQ(read_count(victim->fd) / event->irq_period, 60);
	CHECK_EQ(total_samples(bystander), 60);

	/* A reader that comes to its senses finds the kernel's own head again. */
	for (head = 0; head <= 60 * MAX_RECORD; head += PAGE_BYTES / 2) {
		victim->page->data_head = 1;
		victim->page->data_tail = head;
		control(victim->fd, ENABLE);
		overflow(1);
		control(victim->fd, DISABLE);
		if (victim->page->data_head != 1)
			break;
	}
	victim->tail = victim->page->data_head;
	victim->page->data_tail = victim->tail;
	CHECK_RANGE(victim->tail, head, head + PAGE_BYTES);
	control(victim->fd, ENABLE);
	overflow(2);
	CHECK_EQ(total_samples(victim), 2);
}
