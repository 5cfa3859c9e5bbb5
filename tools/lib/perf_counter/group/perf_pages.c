// SPDX-License-Identifier: (LGPL-2.1 OR BSD-2-Clause)
/* Each page has a lock of its own, which works as that of our control page does. */
#include <linux/perf_event.h>
#include <sys/mman.h>

#include "group/page.h"
#include "group/perf_pages.h"

#define barrier()	__asm__ __volatile__("" : : : "memory")

void libpc_perf_pages_unmap(struct group_state *state)
{
	for (unsigned int i = 0; i < state->nr && state->pages[i]; i++) {
		munmap(state->pages[i], PAGE_BYTES);
		state->pages[i] = NULL;
	}
}

#ifdef ON_X86

/*
 * The page of a software event holds its count as of the last context switch. Intel's shares
 * of the slots, whose codes have event 0, are bytes of one register.
 */
static bool has_own_register(__u64 config)
{
	return is_raw(config) ? config & 0xff : uses_pmu(config);
}

void libpc_perf_pages_map(struct group_state *state)
{
	for (unsigned int i = 0; i < state->nr; i++)
		if (!has_own_register(state->events[i].hw.config))
			return;

	for (unsigned int i = 0; i < state->nr; i++) {
		void *page = mmap(NULL, PAGE_BYTES, PROT_READ, MAP_SHARED, state->fds[0][i], 0);

		if (page == MAP_FAILED) {
			libpc_perf_pages_unmap(state);
			return;
		}
		state->pages[i] = page;
	}
}

/* With @times, also set those. A counter that is on a register is enabled and running. */
static inline __attribute__((__always_inline__))
bool read_member(const struct perf_event_mmap_page *page, __u64 *count,
		 struct perf_counter_values *times)
{
	__u32 lock;

	do {
		unsigned int index, shift;

		lock = page->lock;
		barrier();
		index = __atomic_load_n(&page->index, __ATOMIC_RELAXED);
		if (unlikely(!index || !page->cap_user_rdpmc || (times && !page->cap_user_time)))
			return false;
		if (times) {
			__u64 clock = page->time_offset + tsc_to_ns(__builtin_ia32_rdtsc(),
								    page->time_mult,
								    page->time_shift);

			times->time_enabled = page->time_enabled + clock;
			times->time_running = page->time_running + clock;
		}
		shift = -page->pmc_width & 63;
		*count = page->offset +
			 ((__s64)(__builtin_ia32_rdpmc(index - 1) << shift) >> shift);
		barrier();
	} while (unlikely(page->lock != lock));
	return true;
}

bool libpc_perf_pages_read(const struct group_state *state, struct perf_counter_values *values)
{
	values->nr = state->nr;
	if (!read_member(state->pages[0], &values->count[0], values))
		return false;
	for (unsigned int i = 1; i < state->nr; i++)
		if (!read_member(state->pages[i], &values->count[i], NULL))
			return false;
	return true;
}

bool libpc_perf_pages_read_leader(const struct group_state *state, __u64 *count)
{
	return read_member(state->pages[0], count, NULL);
}

#else

void libpc_perf_pages_map(struct group_state *state __always_unused)
{
}

bool libpc_perf_pages_read(const struct group_state *state __always_unused,
			   struct perf_counter_values *values __always_unused)
{
	return false;
}

bool libpc_perf_pages_read_leader(const struct group_state *state __always_unused,
				  __u64 *count __always_unused)
{
	return false;
}

#endif /* ON_X86 */
