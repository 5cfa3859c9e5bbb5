// SPDX-License-Identifier: GPL-2.0
/* Who may use rdpmc, and what it shows them. */
#include "counting.h"
#include "peer.h"
#include "test.h"

#define MAX_REGISTERS	32

/* The rest only tell a register that is in use from one that is not. */
#define COUNT_BITS	0x7fffffff

static void check_faults(unsigned long expected)
{
	CHECK_EQ(rdpmc_faults(), expected);
}

TEST_IF(needs_a_mapping, has_pmu())
{
	void *first, *second;
	int fd;

	become_user(ORDINARY_UID);
	check_faults(true);
	fd = open_self(INSTRUCTIONS());
	check_faults(true);

	first = map_counter(fd, 0, PROT_READ);
	check_faults(false);
	second = map_counter(fd, 0, PROT_READ);
	CHECK_SYS(munmap(first, PAGE_BYTES));
	switch_out(1);
	check_faults(false);
	CHECK_SYS(munmap(second, PAGE_BYTES));
	check_faults(true);
}

TEST_IF(follows_a_mapping_that_moves, has_pmu())
{
	void *page, *target = shared_memory(PAGE_BYTES);

	become_user(ORDINARY_UID);
	page = map_counter(open_self(INSTRUCTIONS()), 0, PROT_READ);
	CHECK_SYS(mremap(page, PAGE_BYTES, PAGE_BYTES, MREMAP_MAYMOVE | MREMAP_FIXED, target));
	CHECK_GT(page_count(target), 0);
	CHECK_SYS(munmap(target, PAGE_BYTES));
	check_faults(true);
}

TEST_IF(is_not_for_software_counters, has_pmu())
{
	int leader;

	become_user(ORDINARY_UID);
	open_self(INSTRUCTIONS());
	map_counter(open_self(FAULTS()), 0, PROT_READ);
	check_faults(true);

	leader = open_self(FAULTS());
	open_member(INSTRUCTIONS(), leader);
	CHECK_GT(map_counter(leader, 0, PROT_READ)->members[1].index, 0);
	check_faults(false);
}

static void set_rdpmc(int value)
{
	const char *path = "/sys/bus/event_source/devices/cpu/rdpmc";

	set_setting(has_file(path) ? path : "/sys/bus/event_source/devices/cpu_core/rdpmc", value);
}

TEST_IF(the_administrator_can_forbid_it, has_pmu())
{
	int fd = open_self(INSTRUCTIONS());
	const struct perf_counter_mmap_page *page = map_counter(fd, 0, PROT_READ);

	CHECK_GT(page->index, 0);
	set_rdpmc(0);
	check_faults(true);
	CHECK_EQ(page->index, PERF_COUNTER_INDEX_READ);
	CHECK_EQ(map_counter(open_self(BRANCHES()), 0, PROT_READ)->index, PERF_COUNTER_INDEX_READ);
	check_faults(true);
	check_counts_loop(fd);

	control(fd, ENABLE);
	set_rdpmc(1);
	CHECK_GT(page->index, 0);
	CHECK_GE(page_count(page), 2 * LOOP);
}

/* When it lets a process use rdpmc, perf_events zeroes the registers that it once used. */
TEST_IF(perf_events_wipes_none_of_our_registers, has_pmu())
{
	int fd;

	pin_to_cpu(0);
	close(open_peer(PEER(INSTRUCTIONS), 0, -1, -1));
	fd = open_cpu(INSTRUCTIONS(), 0);
	spin(LOOP);
	map_counter(open_peer(PEER(BRANCH_INSTRUCTIONS), 0, -1, -1), 0, PROT_READ);
	spin(LOOP);
	CHECK_WITHIN(read_count(fd), 4 * LOOP, 10 * OVERHEAD);
}

PROGRAM(check_faults)
{
	check_faults(arg);
	return 0;
}

static void map_and_exec(unsigned long expected)
{
	map_counter(open_self(INSTRUCTIONS()), 0, PROT_READ);
	exec_program(SELF, "check_faults", expected);
}

TEST_IF(is_for_that_process_alone, has_pmu())
{
	struct worker neighbour;

	pin_to_cpu(0);
	run_child(map_and_exec, true);

	become_user(ORDINARY_UID);
	neighbour = start_worker();
	map_counter(open_self(INSTRUCTIONS()), 0, PROT_READ);
	worker_run(&neighbour, check_faults, true);
	run_child(check_faults, true);
	run_thread(check_faults, false);
}

enum { BUSY, MAPPED, SAW_MAPPED, UNMAPPED };

/* Never leaves its CPU, so that only an interrupt can tell it of a change. */
static void *follow_changes(void *arg)
{
	int *stage = arg;

	pin_to_cpu(1);
	WRITE_ONCE(*stage, BUSY);
	while (READ_ONCE(*stage) != MAPPED)
		;
	check_faults(false);
	WRITE_ONCE(*stage, SAW_MAPPED);
	while (READ_ONCE(*stage) != UNMAPPED)
		;
	check_faults(true);
	return NULL;
}

TEST_IF(changes_reach_running_threads, has_pmu() && has_cpus(2))
{
	int stage = -1;
	pthread_t thread;
	void *page;

	become_user(ORDINARY_UID);
	pin_to_cpu(0);
	thread = start_thread(follow_changes, &stage);
	while (READ_ONCE(stage) != BUSY)
		usleep(200);
	page = map_counter(open_self(INSTRUCTIONS()), 0, PROT_READ);
	WRITE_ONCE(stage, MAPPED);
	while (READ_ONCE(stage) != SAW_MAPPED)
		usleep(200);
	CHECK_SYS(munmap(page, PAGE_BYTES));
	WRITE_ONCE(stage, UNMAPPED);
	join_thread(thread);
}

/* Ways for another process to leave a value in every register */

static void fill_registers(pid_t pid, int cpu, unsigned long n)
{
	int size = machine()->general_counters;
	int leader = open_branch_group(EVENT(0, .pinned = 1), pid, cpu, size);

	if (is_intel()) {
		open_counter(INSTRUCTIONS(), pid, cpu, leader);
		open_counter(USER_EVENT(HW(CPU_CYCLES)), pid, cpu, leader);
		open_counter(USER_EVENT(HW(REF_CYCLES)), pid, cpu, leader);
	}
	spin(n);
	CHECK_GE(read_group(leader).counts[0], n);
}

static void by_a_thread(unsigned long n)
{
	fill_registers(0, -1, n);
}

static void by_a_cpu(unsigned long n)
{
	fill_registers(-1, 0, n);
}

static void by_perf_events(unsigned long n)
{
	for (int i = 0; i <= machine()->general_counters - is_amd(); i++)
		open_peer(PEER(INSTRUCTIONS), 0, -1, -1);
	spin(n);
}

static __u64 view[MAX_REGISTERS];

static void look(unsigned long unused __maybe_unused)
{
	for (int i = 0; i < machine()->general_counters; i++)
		view[i] = rdpmc(i) & COUNT_BITS;
	for (int i = 0; i < machine()->fixed_counters; i++)
		view[machine()->general_counters + i] = rdpmc(RDPMC_FIXED + i) & COUNT_BITS;
}

/* What @look_after sees must not depend on how much the other process did. */
static void check_no_trace(void (*look_after)(unsigned long n))
{
	__u64 first[MAX_REGISTERS];

	look_after(LOOP);
	memcpy(first, view, sizeof(first));
	look_after(20 * LOOP);
	for (int i = 0; i < machine()->counters; i++) {
		context("register %d", i);
		CHECK_LT(llabs((long long)(view[i] - first[i])), LOOP);
	}
}

static struct worker other;
static void (*leave_values)(unsigned long n);

static void leave_and_close(unsigned long n)
{
	run_child(leave_values, n);
}

static void map_afterwards(unsigned long n)
{
	void *page;
	int fd;

	worker_run(&other, leave_and_close, n);
	fd = open_self(INSTRUCTIONS());
	page = map_counter(fd, 0, PROT_READ);
	look(0);
	CHECK_SYS(munmap(page, PAGE_BYTES));
	close(fd);
}

static void stay_mapped(unsigned long n)
{
	worker_run(&other, leave_and_close, n);
	look(0);
}

static void start_other(void (*fn)(unsigned long n))
{
	leave_values = fn;
	pin_to_cpu(0);
	other = start_worker();
	become_user(ORDINARY_UID);
}

TEST_IF(nothing_left_by_perf_events, has_pmu())
{
	start_other(by_perf_events);
	check_no_trace(map_afterwards);
}

TEST_IF(nothing_left_by_perf_events_while_we_count, has_pmu())
{
	start_other(by_perf_events);
	map_counter(open_self(INSTRUCTIONS()), 0, PROT_READ);
	control(open_self(BRANCHES()), DISABLE);
	check_no_trace(stay_mapped);
}

TEST_IF(nothing_left_for_a_user_of_perf_events, has_pmu())
{
	start_other(by_a_thread);
	map_counter(open_peer(PEER(INSTRUCTIONS, .disabled = 1), 0, -1, -1), 0, PROT_READ);
	check_no_trace(stay_mapped);
}

TEST_IF(nothing_left_before_the_mapping, has_pmu())
{
	start_other(by_a_thread);
	open_self(INSTRUCTIONS(.disabled = 1));
	check_no_trace(map_afterwards);
}

TEST_IF(nothing_left_by_a_closed_cpu_counter, has_pmu())
{
	start_other(by_a_cpu);
	map_counter(open_self(INSTRUCTIONS(.disabled = 1)), 0, PROT_READ);
	check_no_trace(stay_mapped);
}

static void wake_other(unsigned long n)
{
	worker_run(&other, spin, n);
	look(0);
}

static void check_against_live_process(unsigned long unused __maybe_unused)
{
	check_no_trace(wake_other);
}

TEST_IF(nothing_left_at_a_switch, has_pmu())
{
	int fd;

	start_other(NULL);
	worker_run(&other, by_a_thread, 1);
	fd = open_self(INSTRUCTIONS());
	map_counter(fd, 0, PROT_READ);
	check_against_live_process(0);

	/* Nor to a thread that has no counter on the PMU, or none at all. */
	control(fd, DISABLE);
	check_against_live_process(0);
	run_thread(check_against_live_process, 0);
}

PROGRAM(spin)
{
	spin(arg);
	return 0;
}

static int count_and_exec(void *n)
{
	/* Open in the parent too, so that it outlasts the exec. */
	open_self(BRANCHES());
	exec_program(SELF, "spin", (long)n);
}

/* The child starts in our address space, and must take its values with it when it leaves. */
static void after_vfork(unsigned long n)
{
	static char stack[1 << 16] __attribute__((__aligned__(16)));

	wait_child(CHECK_SYS(clone(count_and_exec, stack + sizeof(stack),
				   CLONE_VM | CLONE_VFORK | CLONE_FILES | SIGCHLD, (void *)n)));
	look(0);
}

TEST_IF(nothing_left_by_a_child_after_its_exec, has_pmu())
{
	pin_to_cpu(0);
	map_counter(open_self(INSTRUCTIONS(.disabled = 1)), 0, PROT_READ);
	check_no_trace(after_vfork);
}

static void disable_after(unsigned long n)
{
	int fd = open_cpu(BRANCHES(), 0);

	spin(n);
	control(fd, DISABLE);
}

static void watch_other(unsigned long n)
{
	worker_run(&other, disable_after, n);
	look(0);
}

TEST_IF(nothing_left_by_a_disabled_cpu_counter, has_pmu())
{
	start_other(NULL);
	map_counter(open_self(INSTRUCTIONS()), 0, PROT_READ);
	check_no_trace(watch_other);
}
