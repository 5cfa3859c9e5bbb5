// SPDX-License-Identifier: GPL-2.0
/* With "explain", each refusal of an open gives its own reason, under the same errno. */
#include <limits.h>
#include <linux/capability.h>

#include "records.h"
#include "test.h"

#define REQUEST(...)	USER_EVENT(SW(PAGE_FAULTS), __VA_ARGS__)
#define SAMPLED(...)	REQUEST(.irq_period = 1000, __VA_ARGS__)
#define HARDWARE(...)	USER_EVENT(HW(BRANCH_INSTRUCTIONS), __VA_ARGS__)

#define INVALID(event, why)		CHECK_SELF_REFUSED(event, EINVAL, why)
#define INVALID_ON_CPU(event, why)	CHECK_REFUSED(event, -1, 0, -1, EINVAL, why)

TEST(success_has_no_reason)
{
	struct perf_counter_hw_event *event = REQUEST(.explain = 1);

	open_self(event);
	CHECK_EQ(event->reason, PERF_COUNTER_REASON_NONE);
}

/* The same request is tried again, as it was left. */
TEST(reason_is_replaced)
{
	struct perf_counter_hw_event *event = REQUEST(.explain = 1, .block = 1);

	CHECK_ERRNO(try_open_self(event), EINVAL);
	CHECK_EQ(event->reason, PERF_COUNTER_REASON_NEEDS_PERIOD);
	event->block = 0;
	CHECK_ERRNO(try_open(event, INT_MAX, -1, -1), ESRCH);
	CHECK_EQ(event->reason, PERF_COUNTER_REASON_NONE);
	open_self(event);
}

TEST(request_that_cannot_be_written)
{
	struct perf_counter_hw_event *events = shared_memory(PAGE_BYTES);

	events[0] = *REQUEST(.explain = 1);
	events[1] = *REQUEST(.block = 1);
	events[2] = *REQUEST(.block = 1, .explain = 1);
	CHECK_SYS(mprotect(events, PAGE_BYTES, PROT_READ));
	open_self(&events[0]);
	CHECK_ERRNO(try_open_self(&events[1]), EINVAL);
	CHECK_EQ(try_open_self(&events[2]), -1);
}

TEST(bad_fields)
{
	struct perf_counter_hw_event *event = REQUEST(.explain = 1);

	CHECK_ERRNO(perf_counter_open(event, 0, -1, -1, 1), EINVAL);
	CHECK_EQ(event->reason, PERF_COUNTER_REASON_FLAGS);

	INVALID(REQUEST(.__reserved_1 = 1), RESERVED);
	INVALID(REQUEST(.__reserved_2 = 1), RESERVED);
	INVALID(SAMPLED(.record_type = 1ULL << 40), RECORD_TYPE);
	INVALID(REQUEST(.read_format = 1ULL << 40), READ_FORMAT);
	INVALID(REQUEST(.irq_period = 1ULL << 63), IRQ_PERIOD);
	INVALID(SAMPLED(.restart_period = 1ULL << 63), RESTART_PERIOD);
}

TEST(contradictions)
{
	INVALID(REQUEST(.exclude_user = 1), EXCLUDES_ALL);
	INVALID(SAMPLED(.block = 1, .signal_self = 1), BLOCK_AND_SIGNAL);
	INVALID(REQUEST(.block = 1), NEEDS_PERIOD);
	INVALID(REQUEST(.signal_self = 1), NEEDS_PERIOD);
	INVALID(REQUEST(.restart_period = 1), NEEDS_PERIOD);
	INVALID_ON_CPU(REQUEST(.sole_owner = 1), OWNER_OF_SOFTWARE);
	INVALID(HARDWARE(.sole_owner = 1), OWNER_ON_THREAD);
}

TEST(bad_additions)
{
	INVALID(SAMPLED(.stack_size = PAGE_BYTES), STACK_SIZE);
	INVALID(SAMPLED(.record_type = REC(TID) | REC(USER_STACK)), STACK_SIZE);
	INVALID(SAMPLED(.record_type = REC(TID) | REC(USER_STACK),
			.stack_size = PERF_COUNTER_MAX_STACK_SIZE + 8), STACK_SIZE);
	INVALID(SAMPLED(.record_type = REC(USER_STACK), .stack_size = 12), STACK_SIZE);
	INVALID(SAMPLED(.id = 1), UNUSED_ID);
	INVALID(SAMPLED(.build_id = 1), NEEDS_TRACK);
	INVALID(REQUEST(.freq = 1), NEEDS_PERIOD);
	INVALID(REQUEST(.freq = 1, .irq_period = read_number(MAX_IRQ_RATE) + 1), FREQUENCY);
	INVALID(SAMPLED(.freq = 1, .restart_period = 1), FREQUENCY);
	INVALID(REQUEST(.core_type = PERF_COUNTER_CORE_PERFORMANCE), CORE_TYPE);
	INVALID(HARDWARE(.core_type = 3), CORE_TYPE);
}

TEST(bad_targets)
{
	INVALID_ON_CPU(REQUEST(.inherit = 1), INHERIT_ON_CPU);
	INVALID_ON_CPU(REQUEST(.inherit_once = 1), INHERIT_ON_CPU);
	INVALID_ON_CPU(REQUEST(.inherit_thread = 1), INHERIT_ON_CPU);
	INVALID_ON_CPU(REQUEST(.enable_on_exec = 1), NEEDS_THREAD);
	INVALID_ON_CPU(SAMPLED(.block = 1), NEEDS_THREAD);
	INVALID_ON_CPU(SAMPLED(.signal_self = 1), NEEDS_THREAD);
	CHECK_REFUSED(REQUEST(), -1, -1, -1, EINVAL, NO_TARGET);
	CHECK_REFUSED(REQUEST(), -1, INT_MAX, -1, EINVAL, NO_SUCH_CPU);
	CHECK_REFUSED(REQUEST(.await_cpu = 1), -1, INT_MAX, -1, EINVAL, NO_SUCH_CPU);
	CHECK_REFUSED(REQUEST(), 0, -2, -1, EINVAL, NO_SUCH_CPU);
	CHECK_REFUSED(REQUEST(), INT_MAX, -1, -1, ESRCH, NONE);
}

TEST(bad_members)
{
	int leader = open_self(REQUEST()), member = open_member(REQUEST(), leader);

	CHECK_REFUSED(REQUEST(.pinned = 1), 0, -1, leader, EINVAL, LEADER_ONLY);
	CHECK_REFUSED(REQUEST(.exclusive = 1), 0, -1, leader, EINVAL, LEADER_ONLY);
	CHECK_REFUSED(REQUEST(), 0, -1, member, EINVAL, UNLIKE_LEADER);
	CHECK_REFUSED(REQUEST(), 0, 0, leader, EINVAL, UNLIKE_LEADER);
	CHECK_REFUSED(REQUEST(.inherit = 1), 0, -1, leader, EINVAL, UNLIKE_LEADER);
	CHECK_REFUSED(REQUEST(), 0, -1, STDOUT_FILENO, EBADF, NONE);

	for (int i = 2; i < PERF_COUNTER_MAX_MEMBERS; i++)
		open_member(REQUEST(), leader);
	CHECK_REFUSED(REQUEST(), 0, -1, leader, ENOSPC, GROUP_FULL);
}

TEST_IF(full_thread, thorough())
{
	allow_descriptors(2 * PERF_COUNTER_MAX_COUNTERS);
	for (int i = 0; i < PERF_COUNTER_MAX_COUNTERS; i++)
		open_self(REQUEST(.disabled = 1));
	CHECK_SELF_REFUSED(REQUEST(), ENOSPC, CONTEXT_FULL);
}

TEST(ordinary_user)
{
	__u64 a_tracepoint = tracepoint("sched", "sched_switch");

	become_user(ORDINARY_UID);
	CHECK_SELF_REFUSED(EVENT(SW(PAGE_FAULTS)), EACCES, KERNEL_MODE);
	CHECK_REFUSED(REQUEST(), -1, 0, -1, EACCES, WHOLE_CPU);
	CHECK_SELF_REFUSED(USER_EVENT(a_tracepoint), EACCES, TRACEPOINT);
	CHECK_SELF_REFUSED(SAMPLED(.nmi = 1), EACCES, NMI);
	CHECK_REFUSED(REQUEST(), getppid(), -1, -1, EACCES, PTRACE_READ);
}

TEST(highest_level)
{
	set_setting(PARANOID, 3);
	become_user(ORDINARY_UID);
	CHECK_SELF_REFUSED(REQUEST(), EACCES, PARANOID);
}

TEST(right_to_watch_but_not_to_stop)
{
	become_user_with(ORDINARY_UID, 1ULL << CAP_PERFMON);
	CHECK_REFUSED(SAMPLED(.block = 1), getppid(), -1, -1, EACCES, PTRACE_ATTACH);
	CHECK_REFUSED(SAMPLED(.signal_self = 1), getppid(), -1, -1, EACCES, PTRACE_ATTACH);
}

TEST(unknown_events)
{
	CHECK_SELF_REFUSED(EVENT(PERF_COUNTER_CONFIG(127, 0)), ENOENT, UNKNOWN_EVENT);
	CHECK_SELF_REFUSED(EVENT(SW(MAX)), ENOENT, UNKNOWN_EVENT);
	CHECK_SELF_REFUSED(EVENT(PERF_COUNTER_CONFIG(PERF_COUNTER_TYPE_TRACEPOINT, 65535)), ENOENT,
			   NO_SUCH_TRACEPOINT);
}

TEST_IF(unknown_hardware_events, has_pmu())
{
	CHECK_SELF_REFUSED(EVENT(HW(MAX)), ENOENT, UNKNOWN_EVENT);
	CHECK_SELF_REFUSED(EVENT(PERF_COUNTER_HW_CACHE(PERF_COUNTER_CACHE_MAX, 0, 0)), ENOENT,
			   UNKNOWN_EVENT);
	INVALID(EVENT(PERF_COUNTER_RAW(0xc0 | 1 << 22)), RAW_RESERVED);
}

TEST_IF(what_amd_lacks, is_amd())
{
	CHECK_SELF_REFUSED(EVENT(HW(BUS_CYCLES)), ENOENT, NOT_ON_THIS_CPU);
	CHECK_SELF_REFUSED(HARDWARE(.core_type = PERF_COUNTER_CORE_EFFICIENCY), ENOENT,
			   NO_SUCH_CORE);
}

TEST_IF(what_intel_cannot_count, is_intel() && machine()->version >= 4)
{
	CHECK_SELF_REFUSED(EVENT(PERF_COUNTER_RAW(0x8000)), ENOENT, PSEUDO_EVENT);
	CHECK_SELF_REFUSED(EVENT(PERF_COUNTER_RAW(0x01cd)), ENOENT, SECOND_REGISTER);
}

TEST_IF(no_pmu, !has_pmu())
{
	CHECK_SELF_REFUSED(HARDWARE(), ENODEV, NO_PMU);
}

TEST_IF(offline_cpu, has_cpus(2) && thorough())
{
	set_cpu_online(1, false);
	CHECK_REFUSED(REQUEST(), -1, 1, -1, ENODEV, CPU_OFFLINE);
}

TEST_IF(sole_owner, has_pmu())
{
	int fd = open_self(HARDWARE());

	CHECK_REFUSED(HARDWARE(.sole_owner = 1), -1, 0, -1, EBUSY, PMU_IN_USE);
	close(fd);
	open_cpu(HARDWARE(.sole_owner = 1), 0);
	CHECK_SELF_REFUSED(HARDWARE(), EBUSY, SOLE_OWNER);
}

TEST_IF(too_few_registers, has_pmu())
{
	int size = machine()->general_counters, leader = open_branch_group(EVENT(0), 0, -1, size);

	CHECK_REFUSED(HARDWARE(), 0, -1, leader, ENOSPC, NEVER_FITS);
	set_setting(PMU_DIR "overcommit", 0);
	CHECK_SELF_REFUSED(HARDWARE(), ENOSPC, OVERCOMMIT);
	set_setting(PMU_DIR "overcommit", 1);

	CHECK_SYS(close(leader + size - 1));
	set_setting(PMU_DIR "reserve_percpu", 1);
	CHECK_REFUSED(HARDWARE(), 0, -1, leader, ENOSPC, RESERVED_FOR_CPUS);
}
