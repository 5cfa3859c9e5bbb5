// SPDX-License-Identifier: GPL-2.0
/* Call chains, and the kernel addresses that a sample may show. */
#include <limits.h>
#include <sys/socket.h>

#include "records.h"
#include "test.h"

#define USER_MARK	PERF_COUNTER_CONTEXT_USER
#define KERNEL_MARK	PERF_COUNTER_CONTEXT_KERNEL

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
		if (in_range(sample->ips[i], code))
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

/* A walk from inside an NMI must not trip over a switch of stacks that is half made. */
TEST_IF(call_chain_in_nmi_during_switches, has_exact_pmu())
{
	struct worker worker;
	struct ring *ring;
	int nmis;

	pin_to_cpu(0);
	worker = start_worker();
	ring = open_ring(EVENT(tracepoint("nmi", "nmi_handler"), .irq_period = 1,
			       .record_type = REC(IP) | REC(CALLCHAIN)), -1, 0, 16);
	nmis = open_cpu(EVENT(HW(INSTRUCTIONS), .irq_period = 10007, .nmi = 1, .disabled = 1), 0);

	while (ring->seen[RECORD(SAMPLE)] < 2000) {
		control(nmis, ENABLE);
		for (int i = 0; i < 10; i++)
			worker_run(&worker, spin, 1);
		control(nmis, DISABLE);
		while (next_sample(ring))
			CHECK_EQ(ring->sample.ips[1], ring->sample.ip);
	}
}

/* Lockdep adds so much code that an NMI takes minutes to hit a few instructions of the rest. */
static bool can_hit_by_chance(void)
{
	return has_exact_pmu() && !has_file("/proc/lockdep");
}

/* Repeat @work until an NMI has taken a call chain in @function, with no complaint. */
static void walk_from(const char *function, void (*work)(void))
{
	int nr_cpus = machine()->nr_cpus;
	struct range code = kernel_function(function);
	struct ring **rings = calloc(nr_cpus, sizeof(*rings));
	bool hit = false;

	check_kernel_log();
	lift_rate_limit();
	for (int cpu = 0; cpu < nr_cpus; cpu++)
		rings[cpu] = open_ring(EVENT(HW(INSTRUCTIONS), .irq_period = 10007, .nmi = 1,
					     .record_type = REC(IP) | REC(CALLCHAIN)), -1, cpu, 16);

	for (int cpu = 0; !hit; cpu = (cpu + 1) % nr_cpus) {
		work();
		while (next_sample(rings[cpu]))
			hit |= in_range(rings[cpu]->sample.ip, code);
	}

	/* The unwinder's warnings are stored at once, though printed later. */
	check_kernel_log();
}

#define MODPROBE	"/proc/sys/kernel/modprobe"

/* The kernel starts a thread to look for the protocol's module. */
static void ask_for_a_module(void)
{
	CHECK_LT(socket(AF_DECnet, SOCK_SEQPACKET, 0), 0);
}

/*
 * Such a thread has at first no frame, only saved registers that are all zero. It takes
 * thousands of them to hit that, and with bad luck on a busy host, minutes.
 */
TEST_DEADLINE(call_chain_of_a_new_kernel_thread, can_hit_by_chance() && has_file(MODPROBE), 600)
{
	set_setting(MODPROBE, 0);	/* no such program, so the thread ends at once */
	walk_from("ret_from_fork_asm", ask_for_a_module);
}

#ifdef __x86_64__
/* The stack on which CPU 0 enters the kernel, unless addresses are randomised */
#define ENTRY_STACK	0xfffffe0000002000

static void call_with_a_kernel_frame(void)
{
	unsigned long frame = ENTRY_STACK;

	for (int i = 0; i < 100; i++) {
		long nr = SYS_getppid;

		asm volatile("xchg %0, %%rbp; syscall; xchg %0, %%rbp"
			     : "+d" (frame), "+a" (nr) : : "rcx", "r11", "memory");
	}
}

/* Early in a system call, the frame pointer is still whatever the program chose. */
TEST_IF(call_chain_from_a_programs_frame_pointer, can_hit_by_chance())
{
	pin_to_cpu(0);
	walk_from("entry_SYSCALL_64", call_with_a_kernel_frame);
}
#endif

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
