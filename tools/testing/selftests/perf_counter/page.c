// SPDX-License-Identifier: GPL-2.0
/* A plain reader of the control page, and of the registers that it names. */
#include <setjmp.h>

#include "helpers.h"

#define INTEL_PMC0		0xc1
#define INTEL_FIXED_CTR0	0x309
#define AMD_LEGACY_CTR0		0xc0010004
#define AMD_CORE_CTR0		0xc0010201

static sigjmp_buf after_fault;

__u64 rdpmc(__u32 reg)
{
	__u64 value;

	barrier();
	value = __builtin_ia32_rdpmc(reg);
	barrier();
	return value;
}

static void leave_fault(int sig)
{
	siglongjmp(after_fault, sig);
}

bool rdpmc_faults(void)
{
	signal(SIGSEGV, leave_fault);
	if (sigsetjmp(after_fault, true)) {
		signal(SIGSEGV, SIG_DFL);
		return true;
	}
	rdpmc(0);
	signal(SIGSEGV, SIG_DFL);
	return false;
}

static __u64 page_clock(const struct perf_counter_mmap_page *page)
{
	__u64 tsc = __builtin_ia32_rdtsc();
	__u64 low = (tsc & 0xffffffff) * page->time_mult;
	__u64 high = (tsc >> 32) * page->time_mult;

	return page->time_offset + (low >> page->time_shift) + (high << (32 - page->time_shift));
}

static bool add_index(const struct perf_counter_mmap_page *page, int index, __u64 clock,
		      __u64 *count)
{
	unsigned int unused_bits = 64 - page->pmc_width;

	if (index > 0)
		*count += (__s64)(rdpmc(index - 1) << unused_bits) >> unused_bits;
	else if (index == PERF_COUNTER_INDEX_CLOCK)
		*count += clock;
	return index != PERF_COUNTER_INDEX_READ;
}

static __u32 begin_read(const struct perf_counter_mmap_page *page)
{
	__u32 lock = READ_ONCE(page->lock);

	CHECK(!(lock & 1));
	barrier();
	return lock;
}

static bool must_retry(const struct perf_counter_mmap_page *page, __u32 lock)
{
	barrier();
	return READ_ONCE(page->lock) != lock;
}

bool try_read_page(const struct perf_counter_mmap_page *page, struct group_reading *group)
{
	__u64 clock;
	__u32 lock;
	bool valid;

	do {
		lock = begin_read(page);
		valid = page->flags & PERF_COUNTER_PAGE_COUNTS;
		clock = page_clock(page);

		group->nr = page->nr_members;
		group->enabled = page->time_enabled;
		group->running = page->time_running;
		if (page->flags & PERF_COUNTER_PAGE_ENABLED)
			group->enabled += clock;
		if (page->flags & PERF_COUNTER_PAGE_RUNNING)
			group->running += clock;

		for (unsigned int i = 0; i < group->nr; i++) {
			group->counts[i] = page->members[i].offset;
			valid &= add_index(page, page->members[i].index, clock, &group->counts[i]);
		}
	} while (must_retry(page, lock));
	return valid;
}

struct group_reading read_page(const struct perf_counter_mmap_page *page)
{
	struct group_reading group;

	CHECK(try_read_page(page, &group));
	return group;
}

__u64 page_count(const struct perf_counter_mmap_page *page)
{
	__u64 count;
	__u32 lock;
	bool valid;

	do {
		lock = begin_read(page);
		count = page->offset;
		valid = add_index(page, page->index, page_clock(page), &count);
	} while (must_retry(page, lock));
	CHECK(valid);
	return count;
}

bool can_move_registers(void)
{
	return has_pmu() && has_file("/dev/cpu/0/msr");
}

static __u32 counter_msr(__u32 reg)
{
	if (reg & RDPMC_FIXED)
		return INTEL_FIXED_CTR0 + (reg - RDPMC_FIXED);
	if (is_intel())
		return INTEL_PMC0 + reg;
	return machine()->counters > 4 ? AMD_CORE_CTR0 + 2 * reg : AMD_LEGACY_CTR0 + reg;
}

__u64 move_register(const struct perf_counter_mmap_page *page, __u64 events_left)
{
	__u64 mask = (1ULL << machine()->width) - 1, target = -events_left & mask;
	__u32 reg = page->index - 1;
	__u64 value = rdpmc(reg);

	write_msr(sched_getcpu(), counter_msr(reg), target);
	return (target - value) & mask;
}
