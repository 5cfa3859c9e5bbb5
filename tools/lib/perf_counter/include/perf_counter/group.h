/* SPDX-License-Identifier: (LGPL-2.1 OR BSD-2-Clause) */
/*
 * Groups of counters, and reading them.
 *
 * Every read here is right in any thread, in a signal handler and in a forked
 * child, and leaves errno alone. The counted thread makes no system call.
 */
#ifndef LIBPERF_COUNTER_GROUP_H
#define LIBPERF_COUNTER_GROUP_H

#include <perf_counter/backend.h>
#include <perf_counter/event.h>

#ifdef __cplusplus
extern "C" {
#endif

/*
 * The start of a group, visible only so that perf_counter_read() can be inline.
 * The control page lies at a fixed distance, which saves loading a pointer.
 */
struct perf_counter_group {
	__extension__ union {
		__extension__ struct {
			/* __owner, if it may use the control page. */
			void		*__reader;
			/* 64 less the width of a register. */
			unsigned int	__shift;
			/* 2 to the power of (32 + __shift). */
			__aligned_u64	__raise;
			/* The thread pointer of a thread that counts itself; fork wipes it. */
			void		*__owner;
			/* Whether the cost of an empty region is known. */
			int		__calibrated;
		};
		char	__first_page[4096];
	};
	struct perf_counter_mmap_page __page;
};

/**
 * struct perf_counter_values - one reading of a group
 * @nr: the number of members
 * @time_enabled: nanoseconds for which the group was enabled
 * @time_running: nanoseconds for which it was on the PMU
 * @count: each member's count, in the order of the names
 */
struct perf_counter_values {
	__u64	nr;
	__u64	time_enabled;
	__u64	time_running;
	__u64	count[PERF_COUNTER_MAX_MEMBERS];
};

/**
 * perf_counter_group_open() - start counting the calling thread
 * @names: as for perf_counter_parse(); all of the events form one group
 * @error: receives the reason for a failure
 *
 * Return: the group, or NULL with errno set.
 */
struct perf_counter_group *perf_counter_group_open(const char *names,
						   struct perf_counter_error *error);

/**
 * enum perf_counter_group_flags - how perf_counter_group_open_with() opens a group
 * @PERF_COUNTER_THREADS: include the threads that the caller starts from now on,
 *	and theirs. A read is then a system call
 * @PERF_COUNTER_CHILDREN: include those, and child processes too
 * @PERF_COUNTER_ONLY_NATIVE: fail rather than use perf_events
 * @PERF_COUNTER_ONLY_PERF_EVENTS: use perf_events, whatever else the kernel has
 */
enum perf_counter_group_flags {
	PERF_COUNTER_THREADS		= 1U << 0,
	PERF_COUNTER_CHILDREN		= 1U << 1,
	PERF_COUNTER_ONLY_NATIVE	= 1U << 2,
	PERF_COUNTER_ONLY_PERF_EVENTS	= 1U << 3,
};

/**
 * perf_counter_group_open_with() - as perf_counter_group_open(), with options
 * @names: as for perf_counter_parse(); all of the events form one group
 * @flags: from &enum perf_counter_group_flags
 * @error: receives the reason for a failure
 *
 * Return: the group, or NULL with errno set.
 */
struct perf_counter_group *perf_counter_group_open_with(const char *names, unsigned int flags,
							struct perf_counter_error *error);

/**
 * perf_counter_group_attach() - open a group on any thread or CPU
 * @events: the leader, then the members; they are copied
 * @nr: how many
 * @pid: as for perf_counter_open()
 * @cpu: as for perf_counter_open()
 * @error: receives the reason for a failure
 *
 * The leader says whether the group starts disabled and how it is inherited.
 * Otherwise all members start at one instant.
 *
 * Return: the group, or NULL with errno set.
 */
struct perf_counter_group *perf_counter_group_attach(const struct perf_counter_event *events,
						     unsigned int nr, pid_t pid, int cpu,
						     struct perf_counter_error *error);

/* Accepts NULL. In a forked child it leaves the parent's group as it is. */
void perf_counter_group_close(struct perf_counter_group *group);

int perf_counter_group_enable(struct perf_counter_group *group);
int perf_counter_group_disable(struct perf_counter_group *group);
int perf_counter_group_reset(struct perf_counter_group *group);

unsigned int perf_counter_group_size(const struct perf_counter_group *group);

/* One of enum perf_counter_backend_id. */
int perf_counter_group_backend(const struct perf_counter_group *group);

/*
 * -EOWNERDEAD if a counted thread gained privilege by exec, which ended its
 * counting; -ENODEV if a CPU has come online where a cgroup goes uncounted; 0 if
 * neither happened; -EOPNOTSUPP if the kernel does not tell.
 */
int perf_counter_group_check(const struct perf_counter_group *group);

/* A member as it was opened, or NULL past the last. */
const struct perf_counter_event *perf_counter_group_event(const struct perf_counter_group *group,
							  unsigned int member);

/* A member's descriptor, which the group still owns, or -EINVAL past the last. */
int perf_counter_group_fd(const struct perf_counter_group *group, unsigned int member);

/*
 * A group may have a part for each kind of core or, on a cgroup, for each CPU. Reads
 * add them up. This is the descriptor of a part's leader, or -ENOENT past the last.
 */
int perf_counter_group_part_fd(const struct perf_counter_group *group, unsigned int part);

/* The same for part 1. */
int perf_counter_group_second_fd(const struct perf_counter_group *group);

/**
 * perf_counter_group_read() - read every member, and the times
 * @group: the group
 * @values: receives the reading
 *
 * Return: 0, or -ENOSPC if the group is pinned and in the error state.
 */
int perf_counter_group_read(const struct perf_counter_group *group,
			    struct perf_counter_values *values);

/* The sentence for what a read of a group or of a ring returned. */
const char *perf_counter_strerror(int result);

/* Take an earlier reading from @values. */
void perf_counter_values_subtract(struct perf_counter_values *values,
				  const struct perf_counter_values *earlier);

/*
 * Estimate what the counts would be had the group never waited for its turn.
 * Gives -ENODATA, and changes nothing, if it waited all the time.
 */
int perf_counter_values_scale(struct perf_counter_values *values);

/* A stretch of code that is being measured. Its fields are private. */
struct perf_counter_region {
	const struct perf_counter_group	*__group;
	unsigned int			__next;
	int				__result[5];
	struct perf_counter_values	__mark[5];
};

void __perf_counter_region_init(struct perf_counter_region *region,
				const struct perf_counter_group *group);
int __perf_counter_region_learn(struct perf_counter_region *region);
void __perf_counter_region_start(struct perf_counter_region *region,
				 const struct perf_counter_group *group);

/* End a region. A later call moves the end. */
void perf_counter_region_end(struct perf_counter_region *region);

/*
 * Begin a region. A group's first one is preceded by a few empty ones. This is a
 * macro so that they are compiled as the real one is, whatever the compiler's options.
 */
void perf_counter_region_begin(struct perf_counter_region *region,
			       const struct perf_counter_group *group);

#define perf_counter_region_begin(region, group)				\
	do {									\
		struct perf_counter_region *__region = (region);		\
		const struct perf_counter_group *__group = (group);		\
										\
		if (__builtin_expect(!__group->__calibrated, 0)) {		\
			__perf_counter_region_init(__region, __group);		\
			do {							\
				__perf_counter_region_start(__region, __group);	\
				perf_counter_region_end(__region);		\
			} while (__perf_counter_region_learn(__region));	\
		}								\
		__perf_counter_region_start(__region, __group);			\
	} while (0)

enum perf_counter_region_flags {
	PERF_COUNTER_NET	= 1U << 0,	/* less the cost of measuring */
	PERF_COUNTER_SCALED	= 1U << 1,	/* as perf_counter_values_scale() */
};

/**
 * perf_counter_region_values() - what happened within a region
 * @region: a region that has ended
 * @flags: from &enum perf_counter_region_flags
 * @values: receives the counts and times
 *
 * Return: 0, an error of reading or scaling, or -EINVAL.
 */
int perf_counter_region_values(const struct perf_counter_region *region, unsigned int flags,
			       struct perf_counter_values *values);

/* The rest serves perf_counter_read(), and is not to be called directly. */

int __perf_counter_read(const struct perf_counter_group *group, __u64 *count);

#if defined(__x86_64__) || defined(__i386__)

/* By the TLS ABI, the word at the thread pointer holds the thread pointer. */
static inline __attribute__((__always_inline__))
void *__perf_counter_thread(void)
{
	void *self;

#ifdef __x86_64__
	__asm__ __volatile__("mov %%fs:0, %0" : "=r" (self) : : "memory");
#else
	__asm__ __volatile__("mov %%gs:0, %0" : "=r" (self) : : "memory");
#endif
	return self;
}

/* The barriers keep the loads from the control page between two of its lock. */
static inline __attribute__((__always_inline__))
__u32 __perf_counter_begin(const struct perf_counter_mmap_page *page)
{
	__u32 lock = page->lock;

	__asm__ __volatile__("" : : : "memory");
	return lock;
}

static inline __attribute__((__always_inline__))
int __perf_counter_valid(const struct perf_counter_mmap_page *page, __u32 lock)
{
	__asm__ __volatile__("" : : : "memory");
	return page->lock == lock;
}

/* One load, so that the index that was checked is the index that is used. */
static inline __attribute__((__always_inline__))
int __perf_counter_load(const __s32 *index)
{
	return __atomic_load_n(index, __ATOMIC_RELAXED);
}

/* @offset plus a register. The sign is in the upper half, so only that is extended. */
static inline __attribute__((__always_inline__))
__u64 __perf_counter_add_pmc(const struct perf_counter_group *group, int reg, const __u64 *offset)
{
	unsigned long low, high;

	__asm__ __volatile__("rdpmc" : "=a" (low), "=d" (high) : "c" (reg));
#ifdef __x86_64__
	return low + *offset + (__u64)((__s64)(high * group->__raise) >> group->__shift);
#else
	high = (unsigned long)((long)(high << group->__shift) >> group->__shift);
	return *offset + ((__u64)high << 32 | low);
#endif
}

#endif /* x86 */

/**
 * perf_counter_read() - read the first event of a group, as cheaply as can be
 * @group: the group
 * @count: receives the count
 *
 * Return: as perf_counter_group_read().
 */
static inline __attribute__((__always_inline__))
int perf_counter_read(const struct perf_counter_group *group, __u64 *count)
{
	__u64 slow;
	int result;

#if defined(__x86_64__) || defined(__i386__)
	if (__builtin_expect(__perf_counter_thread() == group->__reader, 1)) {
		const struct perf_counter_mmap_page *page = &group->__page;
		__u32 lock = __perf_counter_begin(page);
		int reg = __perf_counter_load(&page->index) - 1;

		if (__builtin_expect(reg >= 0, 1)) {
			__u64 sum = __perf_counter_add_pmc(group, reg, &page->offset);

			if (__builtin_expect(__perf_counter_valid(page, lock), 1)) {
				*count = sum;
				return 0;
			}
		}
	}
#endif
	/* Through a copy, so that the caller's variable can stay in a register. */
	result = __perf_counter_read(group, &slow);
	*count = slow;
	return result;
}

#ifdef __cplusplus
}
#endif

/* It also takes a uint64_t, which is a long where that has 64 bits, and so no __u64. */
#if defined(__LP64__) && defined(__cplusplus)

extern "C++" {
static inline __attribute__((__always_inline__))
int perf_counter_read(const struct perf_counter_group *group, unsigned long *count)
{
	__u64 value;
	int result = perf_counter_read(group, &value);

	*count = value;
	return result;
}

} /* extern "C++" */

#elif defined(__LP64__)

union __attribute__((__transparent_union__)) __perf_counter_count {
	__u64		*__long_long;
	unsigned long	*__long;
};

static inline __attribute__((__always_inline__))
int __perf_counter_read_into(const struct perf_counter_group *group,
			     union __perf_counter_count count)
{
	__u64 value;
	int result = perf_counter_read(group, &value);

	__builtin_memcpy(count.__long, &value, sizeof(value));
	return result;
}

#define perf_counter_read(group, count)	(__extension__ __perf_counter_read_into(group, count))

#endif

#endif /* LIBPERF_COUNTER_GROUP_H */
