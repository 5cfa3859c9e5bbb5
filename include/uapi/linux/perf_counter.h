/* SPDX-License-Identifier: GPL-2.0 WITH Linux-syscall-note */
/*
 * Performance counters: the interface to programs.
 *
 * Every layout here is the same for 32-bit and 64-bit callers and has no
 * hidden padding. Documentation/perf_counter/abi.rst is the reference.
 */
#ifndef _UAPI_LINUX_PERF_COUNTER_H
#define _UAPI_LINUX_PERF_COUNTER_H

#include <linux/ioctl.h>
#include <linux/types.h>

/* The system call's number on x86-64 and i386, for C libraries that lack it. */
#define PERF_COUNTER_NR_OPEN		390

#define PERF_COUNTER_MAX_MEMBERS	32		/* in a group */
#define PERF_COUNTER_MAX_COUNTERS	1024		/* on a thread or a CPU */
#define PERF_COUNTER_MAX_RING_SIZE	(1UL << 30)	/* bytes */
#define PERF_COUNTER_MAX_FRAMES		127		/* in a call chain */

enum perf_counter_type {
	PERF_COUNTER_TYPE_HARDWARE		= 0,
	PERF_COUNTER_TYPE_SOFTWARE		= 1,
	PERF_COUNTER_TYPE_TRACEPOINT		= 2,
};

enum perf_counter_hw_id {
	PERF_COUNTER_HW_CPU_CYCLES		= 0,
	PERF_COUNTER_HW_INSTRUCTIONS		= 1,
	PERF_COUNTER_HW_CACHE_REFERENCES	= 2,
	PERF_COUNTER_HW_CACHE_MISSES		= 3,
	PERF_COUNTER_HW_BRANCH_INSTRUCTIONS	= 4,
	PERF_COUNTER_HW_BRANCH_MISSES		= 5,
	PERF_COUNTER_HW_BUS_CYCLES		= 6,
	PERF_COUNTER_HW_REF_CYCLES		= 7,

	PERF_COUNTER_HW_MAX,			/* grows; not ABI */
};

enum perf_counter_sw_id {
	PERF_COUNTER_SW_CPU_CLOCK		= 0,
	PERF_COUNTER_SW_TASK_CLOCK		= 1,
	PERF_COUNTER_SW_PAGE_FAULTS		= 2,
	PERF_COUNTER_SW_CONTEXT_SWITCHES	= 3,
	PERF_COUNTER_SW_CPU_MIGRATIONS		= 4,
	PERF_COUNTER_SW_PAGE_FAULTS_MIN		= 5,
	PERF_COUNTER_SW_PAGE_FAULTS_MAJ		= 6,

	PERF_COUNTER_SW_MAX,			/* grows; not ABI */
};

#define PERF_COUNTER_RAW_FLAG		(1ULL << 63)
#define PERF_COUNTER_TYPE_SHIFT		56
#define PERF_COUNTER_ID_MASK		((1ULL << PERF_COUNTER_TYPE_SHIFT) - 1)

#define PERF_COUNTER_CONFIG(type, id) \
	(((__u64)(type) << PERF_COUNTER_TYPE_SHIFT) | (__u64)(id))
#define PERF_COUNTER_RAW(code)		(PERF_COUNTER_RAW_FLAG | (__u64)(code))

/* What a sample holds; see PERF_COUNTER_EVENT_SAMPLE for the order. */
enum perf_counter_record_type {
	PERF_COUNTER_RECORD_IP			= 1U << 0,
	PERF_COUNTER_RECORD_GROUP		= 1U << 1,
	PERF_COUNTER_RECORD_TID			= 1U << 2,
	PERF_COUNTER_RECORD_TIME		= 1U << 3,
	PERF_COUNTER_RECORD_CPU			= 1U << 4,
	PERF_COUNTER_RECORD_PERIOD		= 1U << 5,
	PERF_COUNTER_RECORD_ADDR		= 1U << 6,
	PERF_COUNTER_RECORD_CALLCHAIN		= 1U << 7,
};

/*
 * What read() gives, as __u64 words:
 *
 *	without GROUP:	count, [time_enabled, time_running]
 *	with GROUP:	nr, [time_enabled, time_running], count[nr]
 *
 * With GROUP the times are the leader's.
 */
enum perf_counter_read_format {
	PERF_COUNTER_FORMAT_TIMES		= 1U << 0,
	PERF_COUNTER_FORMAT_GROUP		= 1U << 1,
};

#define PERF_COUNTER_HW_EVENT_SIZE_VER0	64

/**
 * struct perf_counter_hw_event - what perf_counter_open() is to count
 * @size: size of this struct; 0 means %PERF_COUNTER_HW_EVENT_SIZE_VER0
 * @wakeup_events: notify every so many overflows; 0 for the default rules
 * @config: the event, from PERF_COUNTER_CONFIG() or PERF_COUNTER_RAW()
 * @irq_period: events between overflows, below 2^63; 0 only counts
 * @restart_period: the first period after RESTART or REFRESH; 0 for @irq_period
 * @record_type: what a sample holds, from &enum perf_counter_record_type
 * @read_format: what read() adds, from &enum perf_counter_read_format
 * @disabled: start off
 * @enable_on_exec: turn on at the thread's next successful exec
 * @pinned: always be on the PMU, or else in the error state
 * @exclusive: share the PMU with no other group
 * @sole_owner: keep every PMU for CPU-wide counters
 * @inherit: copy to the threads and processes created from now on
 * @inherit_once: as @inherit, but only to direct children
 * @inherit_thread: as @inherit, but only to threads of the same process
 * @exclude_user: leave out user mode
 * @exclude_kernel: leave out kernel mode
 * @exclude_irq: leave out hardware interrupt handlers
 * @nmi: take overflows as NMIs
 * @signal_self: send the signal to the thread that overflowed
 * @block: stop the thread that caused a notification until RESTART
 * @track: also write COMM, MMAP, FORK and EXIT records
 * @__reserved_1: must be zero
 * @__reserved_2: must be zero
 */
struct perf_counter_hw_event {
	__u32		size;
	__u32		wakeup_events;
	__aligned_u64	config;
	__u64		irq_period;
	__u64		restart_period;
	__u64		record_type;
	__u64		read_format;
	__u64		disabled	: 1,
			enable_on_exec	: 1,
			pinned		: 1,
			exclusive	: 1,
			sole_owner	: 1,
			inherit		: 1,
			inherit_once	: 1,
			inherit_thread	: 1,
			exclude_user	: 1,
			exclude_kernel	: 1,
			exclude_irq	: 1,
			nmi		: 1,
			signal_self	: 1,
			block		: 1,
			track		: 1,
			__reserved_1	: 49;
	__u64		__reserved_2;
};

#define PERF_COUNTER_IOC_ENABLE		_IO('$', 0)
#define PERF_COUNTER_IOC_DISABLE	_IO('$', 1)
#define PERF_COUNTER_IOC_REFRESH	_IOW('$', 2, __u32)	/* by value */
#define PERF_COUNTER_IOC_RESET		_IO('$', 3)
#define PERF_COUNTER_IOC_PERIOD		_IOW('$', 4, __u64)	/* by pointer */
#define PERF_COUNTER_IOC_SET_COUNT	_IOW('$', 64, __u64)	/* by pointer */
#define PERF_COUNTER_IOC_RESTART	_IO('$', 65)

/*
 * An index on the control page says what to add to the offset beside it. One
 * above zero stands for register (index - 1): add rdpmc of it, sign-extended
 * from pmc_width bits.
 */
#define PERF_COUNTER_INDEX_NONE		0	/* add nothing */
#define PERF_COUNTER_INDEX_CLOCK	(-1)	/* add the page's clock */
#define PERF_COUNTER_INDEX_READ		(-2)	/* no use: call read() */

enum perf_counter_page_flags {
	/* The counted thread can read counts here; else all are INDEX_READ. */
	PERF_COUNTER_PAGE_COUNTS		= 1U << 0,
	/* The page's clock works; else call read() for the times. */
	PERF_COUNTER_PAGE_CLOCK			= 1U << 1,
	/* Add the page's clock to time_enabled. */
	PERF_COUNTER_PAGE_ENABLED		= 1U << 2,
	/* Add the page's clock to time_running. */
	PERF_COUNTER_PAGE_RUNNING		= 1U << 3,
	/* The error state. PERF_COUNTER_PAGE_COUNTS is clear. */
	PERF_COUNTER_PAGE_ERROR			= 1U << 4,
};

/**
 * struct perf_counter_page_member - one count on the control page
 * @index: what to add to @offset: a register, or ``PERF_COUNTER_INDEX_*``
 * @__reserved: zero
 * @offset: the rest of the count, modulo 2^64
 */
struct perf_counter_page_member {
	__s32		index;
	__u32		__reserved;
	__aligned_u64	offset;
};

/**
 * struct perf_counter_mmap_page - the control page
 * @lock: sequence count over all that precedes @data_head; odd in an update
 * @index: as in &struct perf_counter_page_member, for the mapped counter
 * @offset: as in &struct perf_counter_page_member, for the mapped counter
 * @flags: from &enum perf_counter_page_flags
 * @pmc_width: the bits of a register that are valid
 * @time_enabled: nanoseconds enabled; see %PERF_COUNTER_PAGE_ENABLED
 * @time_running: nanoseconds on the PMU; see %PERF_COUNTER_PAGE_RUNNING
 * @time_offset: the page's clock is @time_offset + (TSC * @time_mult >>
 *	@time_shift), with a product of 96 bits and a sum modulo 2^64
 * @time_mult: see @time_offset
 * @time_shift: see @time_offset; at most 32
 * @nr_members: the size of the counter's group
 * @__reserved_1: zero
 * @members: the group's counts in opening order, leader first
 * @__reserved_2: zero
 * @data_head: bytes of whole records written so far; load it with acquire
 * @data_size: bytes in the ring, which starts on the next page; 0 for none
 * @lost: samples dropped so far, for want of room or by throttling
 * @lost_other: other records dropped so far
 * @__reserved_3: zero
 * @data_tail: in a writable mapping, bytes that the reader is done with; store
 *	it with release. In a read-only one, where the oldest whole record
 *	starts; the kernel moves it before it overwrites that record
 *
 * Only the counted thread may use the counts and times. It loads @lock, takes
 * what it needs, and starts again if @lock has changed. Updates interrupt that
 * thread, so it never finds @lock odd and needs only compiler barriers.
 */
struct perf_counter_mmap_page {
	__u32		lock;
	__s32		index;
	__aligned_u64	offset;
	__u32		flags;
	__u32		pmc_width;
	__u64		time_enabled;
	__u64		time_running;
	__u64		time_offset;
	__u32		time_mult;
	__u32		time_shift;
	__u32		nr_members;
	__u32		__reserved_1;
	struct perf_counter_page_member members[PERF_COUNTER_MAX_MEMBERS];
	__u64		__reserved_2[56];

	__u64		data_head;
	__u64		data_size;
	__u64		lost;
	__u64		lost_other;
	__u64		__reserved_3[12];

	__u64		data_tail;
};

/* Readers skip, by its size, a record whose type they do not know. */
enum perf_counter_event_type {
	/*
	 * The header, then of these the ones that record_type asks for:
	 *
	 *	__u64 ip;
	 *	__u32 pid, tid;
	 *	__u64 time;
	 *	__u32 cpu, zero;
	 *	__u64 period;
	 *	__u64 addr;
	 *	__u64 nr, count[nr];	GROUP
	 *	__u64 nr, ip[nr];	CALLCHAIN; nr includes the markers
	 */
	PERF_COUNTER_EVENT_SAMPLE	= 1,
	PERF_COUNTER_EVENT_LOST		= 2,	/* perf_counter_lost_event */
	PERF_COUNTER_EVENT_COMM		= 3,	/* perf_counter_comm_event */
	PERF_COUNTER_EVENT_MMAP		= 4,	/* perf_counter_mmap_event */
	PERF_COUNTER_EVENT_FORK		= 5,	/* perf_counter_task_event */
	PERF_COUNTER_EVENT_EXIT		= 6,	/* perf_counter_task_event */
	PERF_COUNTER_EVENT_THROTTLE	= 7,	/* perf_counter_throttle_event */
	PERF_COUNTER_EVENT_UNTHROTTLE	= 8,	/* perf_counter_throttle_event */
};

enum perf_counter_event_flags {
	PERF_COUNTER_FLAG_KERNEL	= 1U << 0,	/* SAMPLE: in kernel mode */
	PERF_COUNTER_FLAG_USER		= 1U << 1,	/* SAMPLE: in user mode */
	PERF_COUNTER_FLAG_EXEC		= 1U << 2,	/* COMM: caused by exec */
};

/* In a call chain, the markers that precede the kernel's and the user's part. */
#define PERF_COUNTER_CONTEXT_KERNEL	((__u64)-128)
#define PERF_COUNTER_CONTEXT_USER	((__u64)-512)

/**
 * struct perf_counter_event_header - the start of every record
 * @type: from &enum perf_counter_event_type
 * @flags: from &enum perf_counter_event_flags
 * @size: bytes in the whole record, a multiple of 8
 */
struct perf_counter_event_header {
	__u32	type;
	__u16	flags;
	__u16	size;
};

/* What was dropped since the last record of this type. */
struct perf_counter_lost_event {
	struct perf_counter_event_header header;
	__aligned_u64	lost;
	__u64		lost_other;
};

struct perf_counter_comm_event {
	struct perf_counter_event_header header;
	__u32		pid, tid;
	__aligned_u64	time;
	char		comm[16];
};

struct perf_counter_mmap_event {
	struct perf_counter_event_header header;
	__u32		pid, tid;
	__aligned_u64	time;
	__u64		start;
	__u64		len;
	__u64		file_offset;	/* in bytes */
	__u64		inode;
	__u32		major, minor;
	__u32		prot, flags;	/* PROT_ bits; MAP_SHARED or MAP_PRIVATE */
	char		filename[];	/* ends in NUL; "//anon" or "[vdso]" too */
};

struct perf_counter_task_event {
	struct perf_counter_event_header header;
	__u32		pid, tid;
	__aligned_u64	time;
	__u32		ppid, ptid;
};

struct perf_counter_throttle_event {
	struct perf_counter_event_header header;
	__aligned_u64	time;
	__u32		cpu;
	__u32		__reserved;
};

#endif /* _UAPI_LINUX_PERF_COUNTER_H */
