// SPDX-License-Identifier: GPL-2.0
/* What capturing user stacks may cost: it causes no more of itself, and has a share of the time. */
#include <alloca.h>
#include <poll.h>

#include "records.h"
#include "test.h"

#define WITH_STACKS(size)	.record_type = REC(IP) | REC(USER_STACK), .stack_size = (size)
#define ROUNDS			10
#define MS			1000000ULL

static bool has_tracepoint(const char *path)
{
	char id[96];

	mount_once("tracefs", TRACEFS);
	snprintf(id, sizeof(id), TRACEFS "/events/%s/id", path);
	return has_file(id);
}

/* A ring that overwrites itself never fills, which would end a loop. */
static int open_endless(struct perf_counter_hw_event *event, pid_t pid, int cpu)
{
	int fd;

	event->disabled = 1;
	fd = open_counter(event, pid, cpu, -1);
	map_counter(fd, 64, PROT_READ);
	return fd;
}

/*
 * A poll of this many has its list from kmalloc(). That is charged to no cgroup, so a new
 * slab needs no allocation of its own, as one for files does.
 */
static void allocate(void)
{
	struct pollfd unused[64];

	for (size_t i = 0; i < ARRAY_SIZE(unused); i++)
		unused[i] = (struct pollfd){ .fd = -1 };
	for (int i = 0; i < ROUNDS; i++)
		CHECK_SYS(poll(unused, ARRAY_SIZE(unused), 0));
}

/* The fewest of some tries, since soft interrupts pass most tracepoints too. */
static __u64 hits_in(void (*work)(void), struct perf_counter_hw_event *event, pid_t pid)
{
	__u64 least = -1;
	int fd;

	event->exclude_irq = 1;
	fd = open_endless(event, pid, 0);
	for (int try = 0; try < 10; try++) {
		control(fd, RESET);
		control(fd, ENABLE);
		work();
		control(fd, DISABLE);
		if (read_count(fd) < least)
			least = read_count(fd);
	}
	return least;
}

TEST(what_a_capture_does_is_not_counted)
{
	static const char *const names[][2] = {
		{ "kmem", "kfree" }, { "kmem", "kmalloc" }, { "mmap_lock", "mmap_lock_released" },
	};

	pin_to_cpu(0);
	for (size_t i = 0; i < ARRAY_SIZE(names); i++) {
		/* This asks for a capture in each system call, so there are many. */
		int cause = open_endless(EVENT(tracepoint("raw_syscalls", "sys_enter"),
					       .irq_period = 1, WITH_STACKS(8192)), 0, -1);
		__u64 config = tracepoint(names[i][0], names[i][1]);
		__u64 plain = hits_in(allocate, EVENT(config), 0);

		context("%s", names[i][1]);
		CHECK_EQ(plain, strcmp(names[i][0], "kmem") ? 0 : ROUNDS);
		CHECK_EQ(hits_in(allocate, EVENT(config, .irq_period = 1, WITH_STACKS(8192)), 0),
			 plain);
		control(cause, ENABLE);
		CHECK_EQ(hits_in(allocate, EVENT(config), 0), plain);
		control(cause, DISABLE);
	}
}

/* With no counter of its own, a thread has its image from the output, or allocates one. */
TEST(nor_is_it_under_a_counter_of_the_cpu)
{
	__u64 config = tracepoint("kmem", "kfree"), plain;

	pin_to_cpu(0);
	plain = hits_in(allocate, EVENT(config), -1);
	CHECK_LE(hits_in(allocate, EVENT(config, .irq_period = 1, WITH_STACKS(8192)), -1), plain);
}

static void sleep_often(void)
{
	for (int i = 0; i < ROUNDS; i++)
		usleep(1000);
}

/* Linux passes this one whenever a thread has work to do on its way to user mode. */
TEST_IF(the_way_to_user_mode_has_an_end, has_tracepoint("rseq/rseq_update"))
{
	__u64 config = tracepoint("rseq", "rseq_update");

	pin_to_cpu(0);
	CHECK_LE(hits_in(sleep_often, EVENT(config, .irq_period = 1, WITH_STACKS(8192)), 0),
		 3 * ROUNDS);
}

TEST(each_call_gets_its_stack)
{
	struct ring *ring = open_own_ring(EVENT(tracepoint("task", "task_rename"), .irq_period = 1,
						WITH_STACKS(PAGE_BYTES)), 64);

	rename_self(ROUNDS);
	CHECK_EQ(total_samples(ring), ROUNDS);
	CHECK_EQ(ring->seen[RECORD(USER_STATE)], ROUNDS);
}

/* Under --icount, this is @ms milliseconds of work. Returns how long it took. */
static noinline __u64 work_above(size_t depth, int fd, __u64 ms)
{
	char *below = memset(alloca(depth), 1, depth);
	__u64 start = now_ns();

	asm volatile("" : : "r" (below) : "memory");
	control(fd, ENABLE);
	for (__u64 i = 0; i < 100 * ms && now_ns() - start < 10 * ms * MS; i++)
		spin(MS / 200);
	control(fd, DISABLE);
	return now_ns() - start;
}

/* A quarter of the time makes it a third longer, and the first captures come on credit. */
TEST_IF(stacks_have_a_share_of_the_time, has_exact_pmu() && has_steady_time())
{
	static const struct {
		size_t depth;
		__u64 period;
	} cases[] = { { 5 << 20, MS }, { 512 << 10, MS / 10 }, { 60 << 10, MS / 50 } };

	pin_to_cpu(0);
	for (size_t i = 0; i < ARRAY_SIZE(cases); i++) {
		int fd = open_endless(EVENT(SW(CPU_CLOCK), .irq_period = cases[i].period,
					    WITH_STACKS(PERF_COUNTER_MAX_STACK_SIZE)), -1, 0);

		context("%zu bytes", cases[i].depth);
		CHECK_LE(work_above(cases[i].depth, fd, 100), 200 * MS);
	}
}

TEST_IF(a_stack_that_is_cut_for_time_says_so, has_exact_pmu() && has_steady_time())
{
	const __u16 both = PERF_COUNTER_FLAG_CUT | PERF_COUNTER_FLAG_THROTTLED;
	const size_t depth = 2 << 20;
	int whole = 0, cut = 0;
	struct ring *ring;

	pin_to_cpu(0);
	ring = open_ring(EVENT(SW(CPU_CLOCK), .irq_period = MS / 2, .disabled = 1,
			       WITH_STACKS(PERF_COUNTER_MAX_STACK_SIZE)), -1, 0, 32768);
	work_above(depth, ring->fd, 20);
	while (next_of_type(ring, RECORD(USER_STATE))) {
		const struct perf_counter_state_event *state = &ring->record.state;
		__u64 size = state->stacks[0].end - state->stacks[0].start;

		CHECK_EQ(state->header.flags & both, size < depth ? both : 0);
		CHECK_GE(size, 8 << 10);
		whole += size >= depth;
		cut += size < depth;
	}
	CHECK_GT(whole, 0);
	CHECK_GT(cut, 0);
	CHECK_EQ(total_lost(ring), 0);
}
