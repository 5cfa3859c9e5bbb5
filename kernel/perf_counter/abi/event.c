// SPDX-License-Identifier: GPL-2.0
#include <linux/cpumask.h>
#include <linux/uaccess.h>

#include "abi/event.h"
#include "core/counter.h"
#include "core/refuse.h"
#include "sample/throttle.h"

#define RECORD_TYPES	(2 * PERF_COUNTER_RECORD_CGROUP - 1)
#define READ_FORMATS	(PERF_COUNTER_FORMAT_TIMES | PERF_COUNTER_FORMAT_GROUP)

/* Each size is the sum of its fields, so there is no padding on any ABI. */
static_assert(sizeof(struct perf_counter_hw_event) == PERF_COUNTER_HW_EVENT_SIZE_VER0);
static_assert(offsetof(struct perf_counter_hw_event, read_format) == 40);
static_assert(offsetof(struct perf_counter_hw_event, stack_size) == 56);
static_assert(sizeof(struct perf_counter_page_member) == 16);
static_assert(offsetof(struct perf_counter_mmap_page, members) == 64);
static_assert(offsetof(struct perf_counter_mmap_page, data_head) == 1024);
static_assert(offsetof(struct perf_counter_mmap_page, data_tail) == 1152);
static_assert(sizeof(struct perf_counter_event_header) == 8);
static_assert(sizeof(struct perf_counter_lost_event) == 24);
static_assert(sizeof(struct perf_counter_comm_event) == 40);
static_assert(sizeof(struct perf_counter_mmap_event) == 72);
static_assert(sizeof(struct perf_counter_task_event) == 32);
static_assert(sizeof(struct perf_counter_cgroup_event) == 40);
static_assert(sizeof(struct perf_counter_throttle_event) == 24);
static_assert(sizeof(struct perf_counter_build_id) == 24);
static_assert(sizeof(struct perf_counter_stack_event) == 24);
static_assert(sizeof(struct perf_counter_state_event) == 184);
static_assert(sizeof(struct perf_counter_status) == 64);

int perf_counter_copy_event(struct perf_counter_hw_event *event,
			    const struct perf_counter_hw_event __user *from)
{
	u32 size;

	if (get_user(size, &from->size))
		return -EFAULT;
	if (!size)
		size = PERF_COUNTER_HW_EVENT_SIZE_VER0;
	if (size < PERF_COUNTER_HW_EVENT_SIZE_VER0)
		return -EINVAL;
	if (size > PAGE_SIZE)
		return -E2BIG;

	return copy_struct_from_user(event, sizeof(*event), from, size);
}

static enum perf_counter_reason bad_field(const struct perf_counter_hw_event *event)
{
	if (event->__reserved_1 || event->__reserved_2 || (event->reason && !event->explain))
		return PERF_COUNTER_REASON_RESERVED;
	if (event->record_type & ~RECORD_TYPES)
		return PERF_COUNTER_REASON_RECORD_TYPE;
	if (event->read_format & ~READ_FORMATS)
		return PERF_COUNTER_REASON_READ_FORMAT;
	if (event->irq_period > S64_MAX)
		return PERF_COUNTER_REASON_IRQ_PERIOD;
	if (event->restart_period > S64_MAX)
		return PERF_COUNTER_REASON_RESTART_PERIOD;
	if (event->stack_size > PERF_COUNTER_MAX_STACK_SIZE || event->stack_size % sizeof(u64) ||
	    !event->stack_size != !(event->record_type & PERF_COUNTER_RECORD_USER_STACK))
		return PERF_COUNTER_REASON_STACK_SIZE;
	if (event->id && !(event->record_type & PERF_COUNTER_RECORD_ID))
		return PERF_COUNTER_REASON_UNUSED_ID;
	return PERF_COUNTER_REASON_NONE;
}

static enum perf_counter_reason conflict(const struct perf_counter_hw_event *event, bool is_member)
{
	bool hardware = perf_counter_event_type(event) == PERF_COUNTER_TYPE_HARDWARE;

	if ((event->exclude_user && event->exclude_kernel) ||
	    (event->exclude_host && event->exclude_guest))
		return PERF_COUNTER_REASON_EXCLUDES_ALL;
	if (event->block && event->signal_self)
		return PERF_COUNTER_REASON_BLOCK_AND_SIGNAL;
	if (!event->irq_period &&
	    (event->block || event->signal_self || event->restart_period || event->freq ||
	     event->stagger))
		return PERF_COUNTER_REASON_NEEDS_PERIOD;
	if (event->freq && (event->restart_period || event->irq_period > NSEC_PER_SEC ||
			    event->irq_period > READ_ONCE(perf_counter_max_irq_rate)))
		return PERF_COUNTER_REASON_FREQUENCY;
	if (event->build_id && !event->track)
		return PERF_COUNTER_REASON_NEEDS_TRACK;
	if (event->sole_owner && !hardware)
		return PERF_COUNTER_REASON_OWNER_OF_SOFTWARE;
	if (event->core_type && (!hardware || event->core_type > PERF_COUNTER_CORE_EFFICIENCY))
		return PERF_COUNTER_REASON_CORE_TYPE;
	if (event->exclude_host && !hardware)
		return PERF_COUNTER_REASON_GUEST_OF_SOFTWARE;
	if (is_member && (event->pinned || event->exclusive))
		return PERF_COUNTER_REASON_LEADER_ONLY;
	return PERF_COUNTER_REASON_NONE;
}

static enum perf_counter_reason bad_target(const struct perf_counter_hw_event *event,
					   enum perf_counter_target target, int cpu)
{
	if (target != TARGET_CPU && event->sole_owner)
		return PERF_COUNTER_REASON_OWNER_ON_THREAD;
	if (target == TARGET_CPU && cpu == -1)
		return PERF_COUNTER_REASON_NO_TARGET;
	if (cpu != -1 && (cpu < 0 || cpu >= nr_cpu_ids || !cpu_possible(cpu)))
		return PERF_COUNTER_REASON_NO_SUCH_CPU;

	if (target != TARGET_THREAD && event->inherit)
		return PERF_COUNTER_REASON_INHERIT_ON_CPU;
	if (target != TARGET_THREAD &&
	    (event->enable_on_exec || event->block || event->signal_self))
		return PERF_COUNTER_REASON_NEEDS_THREAD;
	if (cpu != -1 && !cpu_online(cpu) && !event->await_cpu)
		return PERF_COUNTER_REASON_CPU_OFFLINE;
	return PERF_COUNTER_REASON_NONE;
}

int perf_counter_check_event(const struct perf_counter_hw_event *event,
			     enum perf_counter_target target, int cpu, bool is_member,
			     enum perf_counter_reason *why)
{
	enum perf_counter_reason reason =
		bad_field(event) ?: conflict(event, is_member) ?: bad_target(event, target, cpu);

	return reason ? perf_counter_refuse(why, reason) : 0;
}
