/* SPDX-License-Identifier: GPL-2.0 */
/* What the sampling tests share: a strict ring reader, and overflows to order. */
#ifndef SELFTESTS_PERF_COUNTER_RECORDS_H
#define SELFTESTS_PERF_COUNTER_RECORDS_H

#include <poll.h>

#include "helpers.h"

#define REC(field)	PERF_COUNTER_RECORD_##field
#define REC_ALL		(2 * REC(CALLCHAIN) - 1)	/* that need no other field of the event */
#define RECORD(type)	PERF_COUNTER_EVENT_##type
#define READ_WRITE	(PROT_READ | PROT_WRITE)

/* The most instructions by which the tests let an overflow interrupt be late. */
#define MAX_SKID	64

#define MAX_RECORD	(1 << 16)
#define USUAL_RECORD	(2 * PAGE_BYTES)	/* only those of stacks are longer */

/* A sample, taken apart. What record_type leaves out is zero. */
struct sample {
	__u16 flags;
	__u64 id, ip, time, period, addr, cgroup;
	__u32 pid, tid, cpu, waker_pid, waker_tid;
	__u64 nr_counts, nr_ips;
	const __u64 *counts, *ips;
};

union record {
	struct perf_counter_event_header header;
	struct perf_counter_lost_event lost;
	struct perf_counter_comm_event comm;
	struct perf_counter_mmap_event mmap;
	struct perf_counter_task_event task;
	struct perf_counter_cgroup_event cgroup;
	struct perf_counter_throttle_event throttle;
	struct perf_counter_stack_event stack;
	struct perf_counter_state_event state;
	__u64 words[MAX_RECORD / sizeof(__u64)];
};

struct ring {
	int fd;
	struct perf_counter_mmap_page *page;
	size_t size;
	bool overwrites;
	__u64 record_type;
	__u64 tail;

	/* Over all records read so far */
	__u64 seen[RECORD(CGROUP) + 1];
	__u64 reported_lost, reported_lost_other;
	__u64 split;			/* those that crossed the end of the ring */

	/* The last one */
	struct sample sample;
	union record record;
};

struct ring *attach_ring(int fd, __u64 record_type, size_t pages, int prot);
struct ring *open_ring(const struct perf_counter_hw_event *event, pid_t pid, int cpu,
		       size_t pages);
void close_ring(struct ring *ring);

#define open_own_ring(event, pages)	open_ring(event, 0, -1, pages)

/* These fail the test at a malformed record, and give NULL at the end. */
const union record *next_record(struct ring *ring);
const union record *next_of_type(struct ring *ring, __u32 type);
const struct sample *next_sample(struct ring *ring);

const struct sample *only_sample(struct ring *ring);
__u64 total_samples(struct ring *ring);		/* reads all that is there */
__u64 total_lost(const struct ring *ring);
__u64 total_overflows(struct ring *ring);	/* the sum of those two */

/* Three ways to overflow: on our vector, in an NMI, and in software. */
enum source { BY_VECTOR, BY_NMI, BY_TRACEPOINT };

/* Far more instructions than a test spends outside cause_overflows(). */
#define SOURCE_PERIOD	100000

struct perf_counter_hw_event *from_source(enum source source, struct perf_counter_hw_event *event);
void cause_overflows(enum source source, unsigned long n);
void rename_self(unsigned long n);	/* hits the tracepoint task:task_rename */

/* In a TEST_SOURCES(): SOURCE(.wakeup_events = 2), then overflow(4). */
#define SOURCE(...)	from_source(source, EVENT(0, __VA_ARGS__))
#define overflow(n)	cause_overflows(source, n)

/* A test that runs once for each "enum source source". */
#define TEST_SOURCES_IF(id, condition)							\
	static void id##_by(enum source source);					\
	static bool id##_can(void) { return (condition); }				\
	TEST_IF(id##_vector, has_exact_pmu() && id##_can()) { id##_by(BY_VECTOR); }	\
	TEST_IF(id##_nmi, has_exact_pmu() && id##_can()) { id##_by(BY_NMI); }		\
	TEST_IF(id##_software, id##_can()) { id##_by(BY_TRACEPOINT); }			\
	static void id##_by(enum source source)

#define TEST_SOURCES(id)	TEST_SOURCES_IF(id, true)

/* For what does not depend on how the overflow arrives. */
#define TEST_ONE_SOURCE(id)								\
	static void id##_by(enum source source);					\
	TEST(id) { id##_by(has_exact_pmu() ? BY_NMI : BY_TRACEPOINT); }			\
	static void id##_by(enum source source)

/* A test of hardware overflow that runs without and with "bool nmi". */
#define TEST_DELIVERY_IF(id, condition)							\
	static void id##_by(bool nmi);							\
	static bool id##_can(void) { return has_exact_pmu() && (condition); }		\
	TEST_IF(id##_vector, id##_can()) { id##_by(false); }				\
	TEST_IF(id##_nmi, id##_can()) { id##_by(true); }				\
	static void id##_by(bool nmi)

#define TEST_DELIVERY(id)	TEST_DELIVERY_IF(id, true)

static inline bool has_exact_pmu(void)
{
	return has_pmu() && machine()->emulated;
}

void lift_rate_limit(void);
bool is_kernel_address(__u64 address);

static inline bool lies_in(__u64 ip, const void *start, const void *end)
{
	return ip >= (unsigned long)start && ip < (unsigned long)end;
}

short poll_now(int fd);		/* gives revents */
short poll_wait(int fd);

/* Signals stay blocked, so that a test can count them. */
void hold_signal(int sig);
void send_signals(int fd, int sig, int owner_type, pid_t owner);
bool take_signal(int sig, siginfo_t *info);	/* false if none is pending */
void await_signal(int sig, siginfo_t *info);
int count_signals(int sig, int fd, int code);	/* takes all; each must match */

/* A test's surroundings (inspect.c) */

struct range {
	__u64 start, end;
};

static inline bool in_range(__u64 ip, struct range code)
{
	return ip >= code.start && ip < code.end;
}

struct range kernel_function(const char *name);
char await_states(pid_t pid, const char *states);	/* any of these, as ps shows them */
void mount_private_tmp(void);				/* and make it the current directory */

#endif /* SELFTESTS_PERF_COUNTER_RECORDS_H */
