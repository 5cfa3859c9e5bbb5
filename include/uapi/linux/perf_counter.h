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
#define PERF_COUNTER_MAX_COUNTERS	1024		/* on one target; see abi.rst */
#define PERF_COUNTER_MAX_RING_SIZE	(1UL << 30)	/* bytes */
#define PERF_COUNTER_MAX_FRAMES		127		/* in a call chain */
#define PERF_COUNTER_MAX_STACK_SIZE	(8U << 20)	/* bytes of a user stack */

/* The last argument of perf_counter_open() */
enum perf_counter_open_flags {
	/* pid is a descriptor of a directory of cgroup v2, and cpu may be -1 for all. */
	PERF_COUNTER_OPEN_CGROUP		= 1U << 2,
};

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
	PERF_COUNTER_HW_STALLED_CYCLES_FRONTEND	= 8,
	PERF_COUNTER_HW_STALLED_CYCLES_BACKEND	= 9,

	PERF_COUNTER_HW_MAX,			/* grows; not ABI */
};

enum perf_counter_cache {
	PERF_COUNTER_CACHE_L1D			= 0,
	PERF_COUNTER_CACHE_L1I			= 1,
	PERF_COUNTER_CACHE_LL			= 2,
	PERF_COUNTER_CACHE_DTLB			= 3,
	PERF_COUNTER_CACHE_ITLB			= 4,
	PERF_COUNTER_CACHE_BPU			= 5,
	PERF_COUNTER_CACHE_NODE			= 6,

	PERF_COUNTER_CACHE_MAX,			/* grows; not ABI */
};

enum perf_counter_cache_op {
	PERF_COUNTER_CACHE_OP_READ		= 0,
	PERF_COUNTER_CACHE_OP_WRITE		= 1,
	PERF_COUNTER_CACHE_OP_PREFETCH		= 2,

	PERF_COUNTER_CACHE_OP_MAX,		/* grows; not ABI */
};

enum perf_counter_cache_result {
	PERF_COUNTER_CACHE_RESULT_ACCESS	= 0,
	PERF_COUNTER_CACHE_RESULT_MISS		= 1,

	PERF_COUNTER_CACHE_RESULT_MAX,		/* grows; not ABI */
};

/* The id of a cache event, which is of PERF_COUNTER_TYPE_HARDWARE. */
#define PERF_COUNTER_HW_CACHE(cache, op, result) \
	(0x10000 | (cache) << 8 | (op) << 4 | (result))

/* The kinds of core in a hybrid CPU. */
enum perf_counter_core_type {
	PERF_COUNTER_CORE_ANY			= 0,
	PERF_COUNTER_CORE_PERFORMANCE		= 1,
	PERF_COUNTER_CORE_EFFICIENCY		= 2,
};

enum perf_counter_sw_id {
	PERF_COUNTER_SW_CPU_CLOCK		= 0,
	PERF_COUNTER_SW_TASK_CLOCK		= 1,
	PERF_COUNTER_SW_PAGE_FAULTS		= 2,
	PERF_COUNTER_SW_CONTEXT_SWITCHES	= 3,
	PERF_COUNTER_SW_CPU_MIGRATIONS		= 4,
	PERF_COUNTER_SW_PAGE_FAULTS_MIN		= 5,
	PERF_COUNTER_SW_PAGE_FAULTS_MAJ		= 6,

	PERF_COUNTER_SW_WALL_CLOCK		= 7,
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
	/* Adds no field: see PERF_COUNTER_EVENT_USER_STATE. */
	PERF_COUNTER_RECORD_USER_STACK		= 1U << 8,
	PERF_COUNTER_RECORD_ID			= 1U << 9,
	PERF_COUNTER_RECORD_WAKER		= 1U << 10,
	PERF_COUNTER_RECORD_CGROUP		= 1U << 11,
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

/* Why an open was refused, under the errno that it gave. The list grows. */
enum perf_counter_reason {
	PERF_COUNTER_REASON_NONE		= 0,	/* the errno says it all */

	/* EINVAL */
	PERF_COUNTER_REASON_FLAGS		= 1,	/* flags has an unknown bit */
	PERF_COUNTER_REASON_RESERVED		= 2,	/* a reserved field is set */
	PERF_COUNTER_REASON_RECORD_TYPE		= 3,	/* has an unknown bit */
	PERF_COUNTER_REASON_READ_FORMAT		= 4,	/* has an unknown bit */
	PERF_COUNTER_REASON_IRQ_PERIOD		= 5,	/* is too large */
	PERF_COUNTER_REASON_RESTART_PERIOD	= 6,	/* is too large */
	PERF_COUNTER_REASON_EXCLUDES_ALL	= 7,	/* both modes, or host and guest */
	PERF_COUNTER_REASON_BLOCK_AND_SIGNAL	= 8,	/* block with signal_self */
	PERF_COUNTER_REASON_NEEDS_PERIOD	= 9,	/* a field needs irq_period */
	PERF_COUNTER_REASON_LEADER_ONLY		= 10,	/* a pinned or exclusive member */
	PERF_COUNTER_REASON_OWNER_OF_SOFTWARE	= 11,	/* sole_owner with no hardware event */
	PERF_COUNTER_REASON_OWNER_ON_THREAD	= 12,	/* sole_owner on a thread or a cgroup */
	PERF_COUNTER_REASON_INHERIT_ON_CPU	= 13,	/* inheritance, but on no thread */
	PERF_COUNTER_REASON_NEEDS_THREAD	= 14,	/* a bit or the event does */
	PERF_COUNTER_REASON_NO_TARGET		= 15,	/* pid and cpu are both -1 */
	PERF_COUNTER_REASON_NO_SUCH_CPU		= 16,
	PERF_COUNTER_REASON_RAW_RESERVED	= 17,	/* a raw code has reserved bits */
	PERF_COUNTER_REASON_UNLIKE_LEADER	= 18,	/* group_fd is no leader, or differs */
	PERF_COUNTER_REASON_STACK_SIZE		= 19,	/* is wrong for record_type */
	PERF_COUNTER_REASON_UNUSED_ID		= 20,	/* id without RECORD_ID */
	PERF_COUNTER_REASON_NEEDS_TRACK		= 21,	/* build_id without track */
	PERF_COUNTER_REASON_FREQUENCY		= 22,	/* too high, or with restart_period */
	PERF_COUNTER_REASON_CORE_TYPE		= 23,	/* unknown, or no hardware event */
	PERF_COUNTER_REASON_GUEST_OF_SOFTWARE	= 24,	/* exclude_host with no hardware event */
	PERF_COUNTER_REASON_LEADER_COUNTS	= 25,	/* in a cgroup, only a member samples */

	/* EBADF */
	PERF_COUNTER_REASON_NOT_A_CGROUP	= 40,	/* pid is no directory of cgroup v2 */

	/* EACCES */
	PERF_COUNTER_REASON_PARANOID		= 48,	/* the level is 3 */
	PERF_COUNTER_REASON_KERNEL_MODE		= 49,	/* needs the capability, as do */
	PERF_COUNTER_REASON_WHOLE_CPU		= 50,	/* this, */
	PERF_COUNTER_REASON_TRACEPOINT		= 51,	/* this */
	PERF_COUNTER_REASON_NMI			= 52,	/* and this */
	PERF_COUNTER_REASON_LOCKDOWN		= 53,
	PERF_COUNTER_REASON_SECURITY_MODULE	= 54,	/* under the module's errno */
	PERF_COUNTER_REASON_PTRACE_READ		= 55,	/* no right to watch the thread */
	PERF_COUNTER_REASON_PTRACE_ATTACH	= 56,	/* nor to stop or signal it */

	/* ENOENT */
	PERF_COUNTER_REASON_UNKNOWN_EVENT	= 64,	/* an unknown type or id */
	PERF_COUNTER_REASON_NOT_ON_THIS_CPU	= 65,
	PERF_COUNTER_REASON_NO_SUCH_TRACEPOINT	= 66,
	PERF_COUNTER_REASON_PSEUDO_EVENT	= 67,	/* a code that no register takes */
	PERF_COUNTER_REASON_SECOND_REGISTER	= 68,	/* the event needs another MSR */
	PERF_COUNTER_REASON_MISCOUNTS		= 69,	/* by an erratum, or being shared */
	PERF_COUNTER_REASON_NO_SUCH_CORE	= 70,	/* no core is of core_type */
	PERF_COUNTER_REASON_CGROUP_REMOVED	= 71,

	/* ENODEV */
	PERF_COUNTER_REASON_NO_PMU		= 80,
	PERF_COUNTER_REASON_CPU_OFFLINE		= 81,

	/* EBUSY */
	PERF_COUNTER_REASON_SOLE_OWNER		= 88,	/* one holds the PMU */
	PERF_COUNTER_REASON_PMU_IN_USE		= 89,	/* by a thread */
	PERF_COUNTER_REASON_GUEST_HAS_PMU	= 90,	/* all of it, and exclude_guest is clear */

	/* ENOSPC */
	PERF_COUNTER_REASON_GROUP_FULL		= 96,
	PERF_COUNTER_REASON_CONTEXT_FULL	= 97,	/* the thread, CPU or cgroup is */
	PERF_COUNTER_REASON_NEVER_FITS		= 98,	/* the group needs more registers */
	PERF_COUNTER_REASON_RESERVED_FOR_CPUS	= 99,	/* the same, given reserve_percpu */
	PERF_COUNTER_REASON_OVERCOMMIT		= 100,	/* it would have to take turns */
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
 * @freq: @irq_period is in samples a second, and the kernel finds the period
 * @build_id: end MMAP records with the file's build ID
 * @thread_control: the counted thread's prctl() may switch it, whoever opened it
 * @await_cpu: accept a CPU that is offline, and count once it is online
 * @core_type: count only on this kind of core, from &enum perf_counter_core_type
 * @explain: if the open is refused, the kernel writes @reason
 * @stagger: a copy starts at a random point of its first period, and a clock
 *	overflows at a random point of each
 * @exclude_guest: a hardware event leaves out KVM's guests
 * @exclude_host: a hardware event counts only KVM's guests
 * @__reserved_1: must be zero
 * @stack_size: the most bytes of a user stack that are captured
 * @id: any number, for the counter's samples to carry
 * @reason: from &enum perf_counter_reason; must be zero without @explain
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
			freq		: 1,
			build_id	: 1,
			thread_control	: 1,
			await_cpu	: 1,
			core_type	: 2,
			explain		: 1,
			stagger		: 1,
			exclude_guest	: 1,
			exclude_host	: 1,
			__reserved_1	: 39;
	__u32		stack_size;
	__u16		id;
	__u8		reason;
	__u8		__reserved_2;
};

enum perf_counter_status_flags {
	/* A thread gained privilege by exec, and was not counted from there on. */
	PERF_COUNTER_STATUS_REVOKED		= 1U << 0,
	/* There was no memory for the copy of a thread that was born in an ATTACH. */
	PERF_COUNTER_STATUS_MISSED		= 1U << 1,
};

/**
 * struct perf_counter_status - what a count or a ring does not show
 * @flags: from &enum perf_counter_status_flags; RESET does not clear them
 * @lost: this counter's samples that were dropped so far
 * @lost_weight: the sum of their periods
 * @__reserved: zero
 */
struct perf_counter_status {
	__aligned_u64	flags;
	__u64		lost;
	__u64		lost_weight;
	__u64		__reserved[5];
};

#define PERF_COUNTER_IOC_ENABLE		_IO('$', 0)
#define PERF_COUNTER_IOC_DISABLE	_IO('$', 1)
#define PERF_COUNTER_IOC_REFRESH	_IOW('$', 2, __u32)	/* by value */
#define PERF_COUNTER_IOC_RESET		_IO('$', 3)
#define PERF_COUNTER_IOC_PERIOD		_IOW('$', 4, __u64)	/* by pointer */
#define PERF_COUNTER_IOC_SET_COUNT	_IOW('$', 64, __u64)	/* by pointer */
#define PERF_COUNTER_IOC_RESTART	_IO('$', 65)
#define PERF_COUNTER_IOC_STATUS		_IOR('$', 66, struct perf_counter_status)
#define PERF_COUNTER_IOC_ATTACH		_IOW('$', 67, __s32)	/* a pid, by value */
#define PERF_COUNTER_IOC_SET_OUTPUT	_IOW('$', 68, __s32)	/* a descriptor, by value */
#define PERF_COUNTER_IOC_FLUSH		_IO('$', 69)
#define PERF_COUNTER_IOC_SEND_STACKS	_IO('$', 70)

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
 * @lock: sequence count over all that precedes @data_head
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
 * @tid: the one thread that may use the counts, as the first mapping's process
 *	numbered it then; 0 if none may
 * @__reserved_4: zero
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
	__u32		tid;
	__u32		__reserved_4;
	__u64		__reserved_2[55];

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
	 *	__u64 id;
	 *	__u64 ip;
	 *	__u32 pid, tid;
	 *	__u64 time;
	 *	__u32 cpu, zero;
	 *	__u64 period;
	 *	__u64 addr;
	 *	__u32 waker_pid, waker_tid;
	 *	__u64 cgroup;		the id of the thread's, in cgroup v2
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
	PERF_COUNTER_EVENT_USER_STACK	= 9,	/* perf_counter_stack_event */
	PERF_COUNTER_EVENT_USER_STATE	= 10,	/* perf_counter_state_event */
	PERF_COUNTER_EVENT_CGROUP	= 11,	/* perf_counter_cgroup_event */
};

enum perf_counter_event_flags {
	PERF_COUNTER_FLAG_KERNEL	= 1U << 0,	/* SAMPLE: in kernel mode */
	PERF_COUNTER_FLAG_USER		= 1U << 1,	/* SAMPLE: in user mode */
	PERF_COUNTER_FLAG_EXEC		= 1U << 2,	/* COMM: caused by exec */
	PERF_COUNTER_FLAG_BUILD_ID	= 1U << 3,	/* MMAP: ends in a build ID */
	PERF_COUNTER_FLAG_STATE_FOLLOWS	= 1U << 4,	/* SAMPLE: await USER_STATE */
	PERF_COUNTER_FLAG_32BIT		= 1U << 5,	/* USER_STATE: of 32-bit code */
	PERF_COUNTER_FLAG_CUT		= 1U << 6,	/* USER_STATE: there was more */
	PERF_COUNTER_FLAG_THROTTLED	= 1U << 7,	/* USER_STATE: CUT for want of time */
	/* SAMPLE of a wall clock: its thread was not on a CPU, but */
	PERF_COUNTER_FLAG_RUNNABLE	= 1U << 8,	/* waited for one, */
	PERF_COUNTER_FLAG_IO_WAIT	= 1U << 9,	/* waited for I/O, */
	PERF_COUNTER_FLAG_ASLEEP	= 1U << 10,	/* or slept for another reason */
};

#define PERF_COUNTER_FLAGS_OF_WAIT \
	(PERF_COUNTER_FLAG_RUNNABLE | PERF_COUNTER_FLAG_IO_WAIT | PERF_COUNTER_FLAG_ASLEEP)

/* In place of the ids of a waker */
#define PERF_COUNTER_WAKER_NONE		0		/* no sleep has ended */
#define PERF_COUNTER_WAKER_INTERRUPT	((__u32)-1)	/* a timer or a device ended it */
#define PERF_COUNTER_WAKER_HIDDEN	((__u32)-2)	/* a thread that the opener may not know */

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

/* The last 24 bytes of an MMAP record that has PERF_COUNTER_FLAG_BUILD_ID. */
struct perf_counter_build_id {
	__u8		size;
	__u8		__reserved[3];
	__u8		bytes[20];
};

struct perf_counter_task_event {
	struct perf_counter_event_header header;
	__u32		pid, tid;
	__aligned_u64	time;
	__u32		ppid, ptid;
};

/*
 * The thread has made a cgroup. An id is the file handle that name_to_handle_at()
 * gives for the directory, and on a 64-bit kernel its inode number too.
 */
struct perf_counter_cgroup_event {
	struct perf_counter_event_header header;
	__u32		pid, tid;
	__aligned_u64	time;
	__u64		id;
	__u64		parent_id;
	char		name[];		/* of the directory in that parent; ends in NUL */
};

struct perf_counter_throttle_event {
	struct perf_counter_event_header header;
	__aligned_u64	time;
	__u32		cpu;
	__u32		__reserved;
};

/*
 * Memory of a thread's stack, from @address to the end of the record. A reader
 * keeps an image of each thread's stacks, and writes these records into it:
 * what has not changed since the thread's last USER_STATE may be left out.
 */
struct perf_counter_stack_event {
	struct perf_counter_event_header header;
	__u32		pid, tid;
	__aligned_u64	address;
	__u8		data[];
};

#define PERF_COUNTER_NR_USER_REGS	17

struct perf_counter_stack_range {
	__u64		start, end;
};

/*
 * A thread's user mode, for all of its samples with FLAG_STATE_FOLLOWS that have
 * come since its last record of this type. The image of its stacks is now right
 * within @stacks, and the rest of it may be dropped. The second range is empty
 * unless the thread is in a signal handler on a stack of its own, or has left a
 * goroutine's for Go's system stack. If it has done both, the record is longer by
 * a third range, which is the goroutine's.
 *
 * @regs are in DWARF's order. For x86-64: ax, dx, cx, bx, si, di, bp, sp, r8 to
 * r15, ip. With FLAG_32BIT: ax, cx, dx, bx, sp, bp, si, di, ip.
 */
struct perf_counter_state_event {
	struct perf_counter_event_header header;
	__u32		pid, tid;
	__aligned_u64	regs[PERF_COUNTER_NR_USER_REGS];
	struct perf_counter_stack_range stacks[2];
};

#endif /* _UAPI_LINUX_PERF_COUNTER_H */
