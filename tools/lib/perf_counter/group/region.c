// SPDX-License-Identifier: (LGPL-2.1 OR BSD-2-Clause)
/*
 * Regions. One is two readings, and a copy of its group's cost of measuring, so
 * that it outlives the group. That cost is the least of a few empty regions: an
 * interrupt or a cold cache can only add to it.
 *
 * The perf_counter_region_begin() of library 1.0, which programs still contain,
 * calls __perf_counter_region_init() and then ends the region four times. Those
 * readings, marks 0 to BEGIN, enclose its empty regions.
 */
#include <stddef.h>
#include <sys/param.h>

#include "group/page.h"
#include "group/state.h"

/* What each of a region's marks holds. */
#define OVERHEAD	0
#define LEAST		1	/* while learning; its nr counts the empty regions */
#define CLOCKS		2	/* a struct raw_times for BEGIN, and one for END */
#define BEGIN		3
#define END		4

/* A __next that no region of library 1.0 has. */
#define STARTED		5

/* A __result: the reading succeeded, and its times are still raw. */
#define RAW		1

#define EMPTY_REGIONS	8

/* These fields of the control page, and the TSC. Working out the times can wait. */
struct raw_times {
	__u64	time_enabled, time_running, time_offset;
	__u32	time_mult, time_shift;
	__u32	tsc_low, tsc_high;
} __attribute__((__may_alias__));

static struct raw_times *raw_times_of(const struct perf_counter_region *region, unsigned int mark)
{
	return (struct raw_times *)region->__mark[CLOCKS].count + (mark - BEGIN);
}

/* The constants of the assembly need the compiler to optimise. */
#if defined(__x86_64__) && defined(__OPTIMIZE__)

/*
 * As read_page() in half the instructions, for a group that is all on registers.
 * The loop is __perf_counter_add_pmc() for each member, from the last. Compilers
 * give each array its own pointer, and make it a fifth longer.
 */
static inline __attribute__((__always_inline__))
bool read_registers(struct perf_counter_region *region, const struct perf_counter_group *group,
		    const unsigned int mark)
{
	const struct perf_counter_mmap_page *page = &group->__page;
	struct raw_times *times = raw_times_of(region, mark);
	__u32 lock;

	if (unlikely(!is_reader(group)))
		return false;
	do {
		size_t nr = page->nr_members;

		lock = __perf_counter_begin(page);
		if (unlikely(!(page->flags & PERF_COUNTER_PAGE_CLOCK)))
			return false;
		memcpy(times, &page->time_enabled, offsetof(struct raw_times, tsc_low));
		__asm__ __volatile__("rdtsc" : "=a" (times->tsc_low), "=d" (times->tsc_high));
		if (mark == BEGIN)
			region->__mark[BEGIN].nr = nr;

		__asm__ goto("	lea	-8(, %[nr], 8), %%r8\n"
			     "1:	mov	%c[members](%[group], %%r8, 2), %%ecx\n"
			     "	sub	$1, %%ecx\n"
			     "	js	%l[no_register]\n"
			     "	rdpmc\n"
			     "	imul	%c[raise](%[group]), %%rdx\n"
			     "	mov	%c[shift](%[group]), %%ecx\n"
			     "	sar	%%cl, %%rdx\n"
			     "	add	%c[members] + 8(%[group], %%r8, 2), %%rax\n"
			     "	add	%%rdx, %%rax\n"
			     "	mov	%%rax, %c[counts] + %c[mark] * %c[size](%[region], %%r8)\n"
			     ".if %c[is_begin]\n"
			     "	mov	%c[overhead](%[group], %%r8), %%rax\n"
			     "	mov	%%rax, %c[counts](%[region], %%r8)\n"
			     ".endif\n"
			     "	sub	$8, %%r8\n"
			     "	jns	1b\n"
			     :
			     : [region] "r" (region), [group] "r" (group), [nr] "r" (nr),
			       [mark] "i" (mark), [is_begin] "i" (mark == BEGIN),
			       [size] "i" (sizeof(struct perf_counter_values)),
			       [counts] "i" (offsetof(typeof(*region), __mark[OVERHEAD].count)),
			       [members] "i" (offsetof(typeof(*group), __page.members)),
			       [raise] "i" (offsetof(typeof(*group), __raise)),
			       [shift] "i" (offsetof(typeof(*group), __shift)),
			       [overhead] "i" (offsetof(struct group_state, overhead) - PAGE_BYTES)
			     : "rax", "rcx", "rdx", "r8", "cc", "memory"
			     : no_register);
	} while (unlikely(!__perf_counter_valid(page, lock)));
	return true;

no_register:
	return false;
}

#else

static bool read_registers(struct perf_counter_region *region __always_unused,
			   const struct perf_counter_group *group __always_unused,
			   unsigned int mark __always_unused)
{
	return false;
}

#endif /* __x86_64__ */

static bool counts_caller(const struct perf_counter_group *group)
{
	return group->__owner == this_thread() || state_of(group)->shared;
}

static __attribute__((__noinline__))
void start_otherwise(struct perf_counter_region *region, const struct perf_counter_group *group)
{
	const struct group_state *state = state_of(group);
	__u64 mask = counts_caller(group) ? ~0ULL : 0;

	for (unsigned int i = 0; i < state->nr; i++)
		region->__mark[OVERHEAD].count[i] = state->overhead[i] & mask;
	region->__result[BEGIN] = perf_counter_group_read(group, &region->__mark[BEGIN]);
}

void __perf_counter_region_start(struct perf_counter_region *region,
				 const struct perf_counter_group *group)
{
	/* Its first and last words take any page faults that the end would. */
	region->__group = group;
	region->__mark[END].count[PERF_COUNTER_MAX_MEMBERS - 1] = 0;
	region->__next = STARTED;
	region->__result[BEGIN] = RAW;
	region->__result[END] = -EINVAL;
	fence();
	if (unlikely(!read_registers(region, group, BEGIN)))
		start_otherwise(region, group);
	fence();
}

static __attribute__((__noinline__)) void end_otherwise(struct perf_counter_region *region)
{
	region->__result[END] = perf_counter_group_read(region->__group, &region->__mark[END]);
}

/* It has no branch, so that each of the five readings costs the same. */
static __attribute__((__noinline__)) void take_next_mark(struct perf_counter_region *region)
{
	unsigned int mark = region->__next;

	_Static_assert(END == 4, "the sum below stops at 4");
	region->__next = mark + 1 - mark / END;
	region->__result[mark] = perf_counter_group_read(region->__group, &region->__mark[mark]);
}

void perf_counter_region_end(struct perf_counter_region *region)
{
	fence();
	if (unlikely(region->__next != STARTED))
		take_next_mark(region);
	else if (likely(read_registers(region, region->__group, END)))
		region->__result[END] = RAW;
	else
		end_otherwise(region);
	fence();
}

void __perf_counter_region_init(struct perf_counter_region *region,
				const struct perf_counter_group *group)
{
	/* This also takes the page faults that writing the readings would. */
	memset(region, 0, sizeof(*region));
	region->__group = group;
	region->__result[END] = -EINVAL;
}

static __u64 overhead_of(const struct perf_counter_region *region, unsigned int member)
{
	const struct perf_counter_values *marks = region->__mark;
	__u64 least = ~0ULL;

	if (region->__next == STARTED)
		return marks[OVERHEAD].count[member];
	for (unsigned int mark = 0; mark < BEGIN; mark++)
		least = MIN(least, marks[mark + 1].count[member] - marks[mark].count[member]);
	return least;
}

static void get_reading(const struct perf_counter_region *region, unsigned int mark,
			struct perf_counter_values *values)
{
	const struct raw_times *times = raw_times_of(region, mark);
	__u64 clock;

	*values = region->__mark[mark];
	if (region->__result[mark] != RAW)
		return;
	/* On a register, it was enabled and running. */
	clock = times->time_offset + tsc_to_ns((__u64)times->tsc_high << 32 | times->tsc_low,
					       times->time_mult, times->time_shift);
	values->nr = region->__mark[BEGIN].nr;
	values->time_enabled = times->time_enabled + clock;
	values->time_running = times->time_running + clock;
}

int perf_counter_region_values(const struct perf_counter_region *region, unsigned int flags,
			       struct perf_counter_values *values)
{
	struct perf_counter_values begin;

	if (flags & ~(PERF_COUNTER_NET | PERF_COUNTER_SCALED))
		return -EINVAL;
	for (unsigned int mark = region->__next == STARTED ? BEGIN : 0; mark <= END; mark++)
		if (region->__result[mark] < 0)
			return region->__result[mark];

	get_reading(region, BEGIN, &begin);
	get_reading(region, END, values);
	perf_counter_values_subtract(values, &begin);
	for (unsigned int i = 0; flags & PERF_COUNTER_NET && i < values->nr; i++)
		values->count[i] -= MIN(values->count[i], overhead_of(region, i));
	return flags & PERF_COUNTER_SCALED ? perf_counter_values_scale(values) : 0;
}

/* Take in one empty region. Nonzero asks for another. */
int __perf_counter_region_learn(struct perf_counter_region *region)
{
	struct perf_counter_group *group = (struct perf_counter_group *)region->__group;
	struct perf_counter_values *least = &region->__mark[LEAST], empty;

	/* A group that is off, or waits for its turn, learns at a later region. */
	if (!counts_caller(group) || perf_counter_region_values(region, 0, &empty) ||
	    !(empty.time_running || empty.count[0]) || empty.time_running < empty.time_enabled / 2)
		return 0;

	for (unsigned int i = 0; i < empty.nr; i++)
		least->count[i] = least->nr ? MIN(least->count[i], empty.count[i]) : empty.count[i];
	if (++least->nr < EMPTY_REGIONS)
		return 1;
	memcpy(state_of(group)->overhead, least->count, sizeof(least->count));
	__atomic_store_n(&group->__calibrated, 1, __ATOMIC_RELEASE);
	return 0;
}
