/* SPDX-License-Identifier: GPL-2.0 */
/*
 * The layout of perf.data, as far as we write or read it. Recordings must open
 * in every later release: Documentation/perf_counter/recording.rst has the rules.
 */
#ifndef PROFILE_FORMAT_H
#define PROFILE_FORMAT_H

#include <linux/perf_event.h>
#include <stdint.h>

#define FILE_MAGIC		"PERFILE2"
#define STAMP_MAGIC		"PCOUNTER"
#define FORMAT_VERSION		2

#define KERNEL_NAME		"[kernel.kallsyms]"
#define KERNEL_ANCHOR		"_text"
#define KERNEL_MAPPING		KERNEL_NAME KERNEL_ANCHOR
#define BUILD_ID_MAX		20

struct file_section {
	uint64_t offset;
	uint64_t size;
};

/* The data is followed by one section for each bit that is set in @features. */
struct file_header {
	char magic[8];
	uint64_t size;
	uint64_t attr_size;
	struct file_section attrs;
	struct file_section data;
	struct file_section unused;
	uint64_t features[4];
};

/*
 * Ours alone, straight after the header, where perf does not look. A copy of
 * the table of features follows it, for files that have lost their end.
 */
struct file_stamp {
	char magic[8];
	uint32_t version;
	uint32_t reserved;
};

enum file_feature {
	FEATURE_BUILD_ID	= 2,
	FEATURE_HOSTNAME	= 3,
	FEATURE_OSRELEASE	= 4,
	FEATURE_RECORDER	= 5,
	FEATURE_ARCH		= 6,
	FEATURE_NRCPUS		= 7,
	FEATURE_CPU_BRAND	= 8,
	FEATURE_CPUID		= 9,
	FEATURE_CMDLINE		= 11,
	FEATURE_EVENT_DESC	= 12,
	FEATURE_SAMPLE_TIME	= 21,
	FEATURE_DIRECTORY	= 24,
	FEATURE_COMPRESSED	= 27,
	FEATURE_CLOCK_DATA	= 29,

	/*
	 * Ours, which always end the table. Only version 1 sets their bits in the
	 * header: perf inject crashes on a bit that it does not know.
	 */
	FEATURE_EVENT_FLAGS	= 254,	/* 32 bits of enum event_flags for each event */
	FEATURE_NAMES		= 255,	/* empty until the recording ends */
};

static inline void set_feature(struct file_header *header, enum file_feature feature)
{
	header->features[feature / 64] |= 1ULL << feature % 64;
}

struct sample_times {
	uint64_t first, last;
};

/* One moment by two clocks, from which perf tells a sample's time of day. */
struct clock_data {
	uint32_t version;	/* 1 */
	uint32_t clock;
	uint64_t wall_ns, clock_ns;
};

enum event_flags {
	/* The emulator's count is a stand-in, or simulated. */
	EVENT_MODELLED		= 1U << 0,
	/* Its chains come from unwind tables, so one that has no mark is whole. */
	EVENT_UNWOUND		= 1U << 1,
	/* Some of the target could not be sampled. */
	EVENT_PARTIAL		= 1U << 2,
	/* It is a wall clock, and each of its samples ends in a struct wall_fields. */
	EVENT_WALL		= 1U << 3,
	/* Its sleeps include waits for I/O, and for a CPU after waking. No waker is known. */
	EVENT_PLAIN_SLEEPS	= 1U << 4,
	/* The recorder has not finished, so its samples may have SAMPLE_CHAIN_PENDING. */
	EVENT_SPOOLED		= 1U << 5,
	/* Beside EVENT_MODELLED: it is simulated. */
	EVENT_SIMULATED		= 1U << 6,
};

/* Records that come from the recorder, not from a kernel. */
enum {
	RECORD_FIRST_USER_TYPE	= 64,
	RECORD_FINISHED_ROUND	= 68,
	RECORD_AUXTRACE		= 71,
	RECORD_EVENT_UPDATE	= 78,
};

struct comm_record {
	struct perf_event_header header;
	uint32_t pid, tid;
	char comm[];
};

struct task_record {
	struct perf_event_header header;
	uint32_t pid, ppid;
	uint32_t tid, ptid;
	uint64_t time;
};

struct cgroup_record {
	struct perf_event_header header;
	uint64_t id;
	char path[];
};

struct lost_record {
	struct perf_event_header header;
	uint64_t id;
	uint64_t lost;
};

struct lost_samples_record {
	struct perf_event_header header;
	uint64_t lost;
};

/* Ours, if its size has room for this and the trailer. */
struct weighted_loss_record {
	struct lost_samples_record samples;
	uint64_t weight;	/* the sum of their periods */
};

struct throttle_record {
	struct perf_event_header header;
	uint64_t time;
	uint64_t id;
	uint64_t stream_id;
};

/* The start of MMAP and of MMAP2. In MMAP the file's name comes next. */
struct mmap_record {
	struct perf_event_header header;
	uint32_t pid, tid;
	uint64_t start;
	uint64_t len;
	uint64_t offset;
};

struct build_id {
	uint8_t size;
	uint8_t reserved[3];
	uint8_t bytes[BUILD_ID_MAX];
};

/* In the header.misc of an entry of FEATURE_BUILD_ID: @size holds. */
#define ENTRY_HAS_SIZE	(1U << 15)

struct build_id_entry {
	struct perf_event_header header;
	int32_t pid;
	uint8_t bytes[BUILD_ID_MAX];
	uint8_t size;
	uint8_t reserved[3];
	char path[];
};

struct mmap2_record {
	struct mmap_record map;
	union {
		struct {
			uint32_t major, minor;
			uint64_t inode;
			uint64_t generation;
		};
		struct build_id build_id;	/* PERF_RECORD_MISC_MMAP_BUILD_ID */
	};
	uint32_t prot, flags;
	char filename[];
};

/* Release 1.0 put the name of the symbol's object after the NUL of its own. */
struct ksymbol_record {
	struct perf_event_header header;
	uint64_t start;
	uint32_t len;
	uint16_t type;
	uint16_t flags;
	char name[];
};

/*
 * A function of the kernel, before the first sample that needs it. perf would take
 * a KSYMBOL record inside the kernel's mapping to name the start of that mapping,
 * and stops at a type of record that it does not know. But it passes over a kind of
 * RECORD_EVENT_UPDATE that it does not know. There is no trailer.
 */
#define UPDATE_KERNEL_FUNCTION	0x50430001

struct kernel_function_record {
	struct perf_event_header header;
	uint64_t kind;
	uint64_t id;		/* of the first event */
	uint64_t start;
	uint64_t size;
	char names[];		/* its own, then KERNEL_NAME or "[module]"; each ends in NUL */
};

/*
 * Only while an event has EVENT_SPOOLED: a USER_STACK, a USER_STATE or a LOST as perf_counter
 * wrote it, but for its type, which has moved up into header.misc. To perf this is a record
 * that it has given up, and passes over.
 */
#define RECORD_SPOOLED		65
#define SPOOLED_TYPE_SHIFT	12

/* The recorder adds these, in the layout of a USER_STACK. */
enum {
	SPOOLED_POINTERS	= 13,	/* the runtime of that process keeps frame pointers */
	SPOOLED_CODE		= 14,	/* a page that a JIT compiler has made */
};

#define CODE_PAGE_SIZE		4096
#define CODE_RECORD_SIZE	(sizeof(struct perf_counter_stack_event) + CODE_PAGE_SIZE)

/* What we write. Other recorders choose other fields: see events.c. */
#define OUR_SAMPLE_TYPE	(PERF_SAMPLE_IDENTIFIER | PERF_SAMPLE_IP | PERF_SAMPLE_TID | \
			 PERF_SAMPLE_TIME | PERF_SAMPLE_CPU | PERF_SAMPLE_PERIOD)

/* In a sample's header.misc: its chain stops short of its root, or may lack a frame. */
#define SAMPLE_CHAIN_CUT	(1U << 13)
/* Likewise: the chain has both ends, but no record has room for its middle. */
#define SAMPLE_CHAIN_SHORTENED	(1U << 12)
/*
 * Likewise, along with the first: the next USER_STATE of its thread gives the chain's part in user
 * code. If it has a marker and an address in that place, only a state that an earlier sample has
 * asked for can: see callers_share().
 */
#define SAMPLE_CHAIN_PENDING	(1U << 11)

/*
 * A call chain may follow. The address after each of its markers is that of an
 * instruction, and the others are return addresses. PERF_CONTEXT_USER comes
 * again wherever a signal handler makes that necessary.
 */
struct our_sample {
	struct perf_event_header header;
	uint64_t id;
	uint64_t ip;
	uint32_t pid, tid;
	uint64_t time;
	uint32_t cpu, reserved;
	uint64_t period;
};

enum thread_state {
	STATE_RUNNING,
	STATE_RUNNABLE,		/* it waited for a CPU */
	STATE_IO_WAIT,
	STATE_ASLEEP,
	NR_THREAD_STATES,
};

/* In place of both ids of a waker. */
#define WAKER_NONE		0		/* it was no sleep, or it has not ended */
#define WAKER_INTERRUPT		((uint32_t)-1)	/* a timer or a device */
#define WAKER_UNKNOWN		((uint32_t)-2)	/* the kernel did not tell the recorder */

/*
 * The end of a wall clock's sample, after any chain. To perf it is PERF_SAMPLE_RAW. The
 * sample stands for its thread's time from @time - @period to @time, all in one state.
 */
struct wall_fields {
	uint32_t size;		/* of the rest */
	uint32_t state;		/* enum thread_state */
	uint32_t waker_pid, waker_tid;
	char waker_name[16];	/* ends in NUL; left out if there is none */
};

/* The end of each of our other records, below RECORD_FIRST_USER_TYPE. */
struct our_trailer {
	uint32_t pid, tid;
	uint64_t time;
	uint32_t cpu, reserved;
	uint64_t id;
};

/* Takes records one at a time. @record is aligned, and is valid only in the call. */
typedef void record_fn(void *arg, const struct perf_event_header *record);

#endif /* PROFILE_FORMAT_H */
