/* SPDX-License-Identifier: (LGPL-2.1 OR BSD-2-Clause) */
/*
 * Reading a native group from its control page.
 *
 * The kernel changes the page only while the counted thread is interrupted, so
 * a reading holds if the page's lock is the same after it as before. Until
 * that is known, whatever was loaded may be torn, and must do no harm.
 */
#ifndef LIBPC_GROUP_PAGE_H
#define LIBPC_GROUP_PAGE_H

#include "internal.h"

/* With a product of 96 bits. */
static inline __u64 tsc_to_ns(__u64 tsc, __u32 mult, unsigned int shift)
{
	shift &= 63;
#ifdef __x86_64__
	return (__uint128_t)tsc * mult >> shift;
#else
	return ((__u64)(__u32)tsc * mult >> shift) + ((tsc >> 32) * mult << ((32 - shift) & 63));
#endif
}

#ifdef ON_X86

#define PAGE_USABLE	(PERF_COUNTER_PAGE_COUNTS | PERF_COUNTER_PAGE_CLOCK)
#define PAGE_TICKING	(PERF_COUNTER_PAGE_ENABLED | PERF_COUNTER_PAGE_RUNNING)

static inline bool is_reader(const struct perf_counter_group *group)
{
	return __perf_counter_thread() == group->__reader;
}

static inline __u64 page_clock(const struct perf_counter_mmap_page *page)
{
	return page->time_offset +
	       tsc_to_ns(__builtin_ia32_rdtsc(), page->time_mult, page->time_shift);
}

/* False if read() must serve. */
static inline __attribute__((__always_inline__))
bool read_page(const struct perf_counter_group *group, struct perf_counter_values *values)
{
	const struct perf_counter_mmap_page *page = &group->__page;
	__u32 lock;

	if (unlikely(!is_reader(group)))
		return false;

	do {
		const struct perf_counter_page_member *member = page->members;
		__u64 *count = values->count, *end, clock, enabled, running;
		__u32 flags;

		lock = __perf_counter_begin(page);
		flags = page->flags;
		if (unlikely(~flags & PAGE_USABLE))
			return false;

		clock = page_clock(page);
		enabled = clock;
		running = clock;
		if (unlikely(~flags & PAGE_TICKING)) {
			enabled = flags & PERF_COUNTER_PAGE_ENABLED ? clock : 0;
			running = flags & PERF_COUNTER_PAGE_RUNNING ? clock : 0;
		}
		values->time_enabled = page->time_enabled + enabled;
		values->time_running = page->time_running + running;

		/* The mapping is read-only, and the kernel's own count is 1 to 32. */
		values->nr = page->nr_members;
		end = count + values->nr;
		do {
			int index = __perf_counter_load(&member->index);

			if (likely(index > 0))
				*count = __perf_counter_add_pmc(group, index - 1, &member->offset);
			else if (index == PERF_COUNTER_INDEX_NONE)
				*count = member->offset;
			else if (likely(index == PERF_COUNTER_INDEX_CLOCK))
				*count = member->offset + clock;
			else
				return false;
			member++;
		} while (++count < end);
	} while (unlikely(!__perf_counter_valid(page, lock)));
	return true;
}

/* Unlike a group's reading this has no times, and so can do without the TSC. */
static inline bool read_page_leader(const struct perf_counter_group *group, __u64 *count)
{
	const struct perf_counter_mmap_page *page = &group->__page;
	__u32 lock;

	if (!is_reader(group))
		return false;
	do {
		int index;

		lock = __perf_counter_begin(page);
		index = __perf_counter_load(&page->index);
		if (index > 0)
			*count = __perf_counter_add_pmc(group, index - 1, &page->offset);
		else if (index == PERF_COUNTER_INDEX_NONE)
			*count = page->offset;
		else if (index == PERF_COUNTER_INDEX_CLOCK)
			*count = page->offset + page_clock(page);
		else
			return false;
	} while (!__perf_counter_valid(page, lock));
	return true;
}

#else

static inline bool read_page(const struct perf_counter_group *group __always_unused,
			     struct perf_counter_values *values __always_unused)
{
	return false;
}

static inline bool read_page_leader(const struct perf_counter_group *group __always_unused,
				    __u64 *count __always_unused)
{
	return false;
}

#endif /* ON_X86 */

#endif /* LIBPC_GROUP_PAGE_H */
