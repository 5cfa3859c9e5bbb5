/* SPDX-License-Identifier: GPL-2.0 */
/*
 * What the tests share. They use the raw ABI, never the library. A helper
 * fails the test if it cannot do its job, unless its name starts with "try_".
 */
#ifndef SELFTESTS_PERF_COUNTER_HELPERS_H
#define SELFTESTS_PERF_COUNTER_HELPERS_H

#include <fcntl.h>
#include <pthread.h>
#include <sched.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>
#include <sys/ioctl.h>
#include <sys/mman.h>
#include <sys/prctl.h>
#include <sys/syscall.h>
#include <sys/wait.h>
#include <linux/perf_counter.h>

#include "guard.h"

#define PAGE_BYTES	4096
#define PMU_DIR		"/sys/devices/system/cpu/perf_counters/"
#define PARANOID	"/proc/sys/kernel/perf_counter_paranoid"
#define MAX_IRQ_RATE	"/proc/sys/kernel/perf_counter_max_irq_rate"
#define TRACEFS		"/sys/kernel/tracing"

#ifndef PR_TASK_PERF_COUNTERS_DISABLE
#define PR_TASK_PERF_COUNTERS_DISABLE	31
#define PR_TASK_PERF_COUNTERS_ENABLE	32
#endif

#ifndef READ_ONCE
#define READ_ONCE(x)		__atomic_load_n(&(x), __ATOMIC_RELAXED)
#define WRITE_ONCE(x, value)	__atomic_store_n(&(x), value, __ATOMIC_RELAXED)
#endif
#ifndef barrier
#define barrier()		__atomic_signal_fence(__ATOMIC_SEQ_CST)
#endif

/* Counters (counters.c) */

#define HW(id)	PERF_COUNTER_CONFIG(PERF_COUNTER_TYPE_HARDWARE, PERF_COUNTER_HW_##id)
#define SW(id)	PERF_COUNTER_CONFIG(PERF_COUNTER_TYPE_SOFTWARE, PERF_COUNTER_SW_##id)

/* EVENT(SW(PAGE_FAULTS), .disabled = 1); USER_EVENT() leaves out the kernel. */
#define EVENT(...)	(&(struct perf_counter_hw_event){ .config = __VA_ARGS__ })
#define USER_EVENT(...) \
	(&(struct perf_counter_hw_event){ .exclude_kernel = 1, .config = __VA_ARGS__ })

#define WITH_TIMES	PERF_COUNTER_FORMAT_TIMES
#define WITH_GROUP	PERF_COUNTER_FORMAT_GROUP

int perf_counter_open(const struct perf_counter_hw_event *event, pid_t pid, int cpu,
		      int group_fd, unsigned long flags);

#define try_open(event, pid, cpu, group_fd) perf_counter_open(event, pid, cpu, group_fd, 0)
#define try_open_self(event)		try_open(event, 0, -1, -1)

/* Macros, so that a failure names the test's line. */
#define open_counter(event, pid, cpu, group_fd) \
	check_sys(__FILE__, __LINE__, "open", try_open(event, pid, cpu, group_fd))
#define open_self(event)		open_counter(event, 0, -1, -1)
#define open_member(event, leader)	open_counter(event, 0, -1, leader)
#define open_thread(event, tid)		open_counter(event, tid, -1, -1)
#define open_cpu(event, cpu)		open_counter(event, -1, cpu, -1)

/* The open must fail with errno @err, and with PERF_COUNTER_REASON_@why if asked. */
#define CHECK_REFUSED(event, pid, cpu, group_fd, err, why) \
	check_refused(__FILE__, __LINE__, event, pid, cpu, group_fd, 0, err, \
		      PERF_COUNTER_REASON_##why)
#define CHECK_SELF_REFUSED(event, err, why) \
	check_refused(__FILE__, __LINE__, event, 0, -1, -1, 0, err, PERF_COUNTER_REASON_##why)
void check_refused(const char *file, int line, const struct perf_counter_hw_event *event,
		   pid_t pid, int cpu, int group_fd, unsigned long flags, int err,
		   enum perf_counter_reason reason);

/* control(fd, ENABLE), control_arg(fd, REFRESH, 3) */
#define control_arg(fd, request, arg)	CHECK_SYS(ioctl(fd, PERF_COUNTER_IOC_##request, arg))
#define control(fd, request)		control_arg(fd, request, 0)

/* What read() gives with WITH_TIMES, and with WITH_TIMES | WITH_GROUP. */
struct reading {
	__u64 count, enabled, running;
};

struct group_reading {
	__u64 nr, enabled, running;
	__u64 counts[PERF_COUNTER_MAX_MEMBERS];
};

__u64 read_count(int fd);	/* the first word, whatever the format */
struct reading read_times(int fd);
struct group_reading read_group(int fd);
bool in_error_state(int fd);
struct perf_counter_status read_status(int fd);

/* The control page, and a ring of @ring_pages after it unless that is 0. */
struct perf_counter_mmap_page *map_counter(int fd, size_t ring_pages, int prot);

/* Check that @fd counts a loop of user-mode instructions exactly; leaves it off. */
#define check_counts_loop(fd)	check_counts_loop_at(__FILE__, __LINE__, fd)
void check_counts_loop_at(const char *file, int line, int fd);

/*
 * @size counters of branches, which only general registers take. The leader is
 * @leader, whose config is filled in. Returns it; the members follow in order.
 */
int open_branch_group(struct perf_counter_hw_event *leader, pid_t pid, int cpu, int size);
void close_group(int leader, int size);

__u64 tracepoint(const char *system, const char *name);	/* gives a config */

/* perf_events, as a peer. @config is ours: generic or raw, in user mode only. */
int try_open_peer(__u64 config, pid_t pid, int cpu, bool inherit);

/* Reading the control page, as the uapi header describes it (page.c) */

#define RDPMC_FIXED	(1U << 30)	/* Intel's fixed counters start here */

__u64 rdpmc(__u32 reg);
bool rdpmc_faults(void);
bool try_read_page(const struct perf_counter_mmap_page *page, struct group_reading *group);
struct group_reading read_page(const struct perf_counter_mmap_page *page);
__u64 page_count(const struct perf_counter_mmap_page *page);	/* the mapped counter's */

/*
 * Move the calling thread's register to @events_left (below 2^31) before its
 * wrap, through /dev/cpu/N/msr. To the kernel that is as many events as this
 * returns, give or take those of the move. The thread must be pinned to a CPU.
 */
__u64 move_register(const struct perf_counter_mmap_page *page, __u64 events_left);
bool can_move_registers(void);

/* Work of known size (loops.S, tasks.c) */

/* @n >= 1 turns of a loop of two instructions, one of them a branch. */
void spin(unsigned long n);
extern const char spin_loop[], spin_loop_end[];

/*
 * ENABLE, the same loop, DISABLE: in user mode, @fd counts exactly
 * 2 * @n + SPIN_ENABLED_EXTRA instructions, the last being the system call.
 */
void spin_enabled(int fd, unsigned long n);
extern const char spin_enabled_loop[], spin_enabled_loop_end[];

#define SPIN_ENABLED_EXTRA	3

/*
 * ENABLE, then become the first of a chain of @processes processes, each with
 * @threads more threads. Every one of these tasks runs the loop and exits.
 */
void __noreturn spin_tree(int fd, unsigned long processes, unsigned long threads,
			  unsigned long n);
__u64 spin_tree_instructions(__u64 processes, __u64 threads, __u64 n);

/* For ever: read a byte from @from, run the loop, write the byte to @to. */
void __noreturn relay(int from, int to, unsigned long n);

#define RELAY_INSTRUCTIONS(n)	(2 * (n) + 10)	/* for each byte */
#define RELAY_BRANCHES(n)	((n) + 3)

/*
 * For ever: read a byte from @from, make the system call @call with @arg and 0, run
 * the loop, and write a byte to @to. If the call gives 0, as clone() does to its
 * child, go on as @next.
 */
struct actor {
	long token, from, to;
	long call, arg, turns;
	struct actor *next;
	long result;
};

void __noreturn act(struct actor *actor);

/* From its wake-up to the call, and from there until it sleeps again */
#define ACT_INSTRUCTIONS_BEFORE		4
#define ACT_BRANCHES_BEFORE		1
#define ACT_INSTRUCTIONS_AFTER(n)	(2 * (n) + 15)
#define ACT_BRANCHES_AFTER(n)		((n) + 3)

/* The usual size of a loop, and a bound on the user code that a test puts around one. */
#define LOOP		100000
#define OVERHEAD	5000

/* At least @expected, and at most @overhead more. Silicon gets a margin for its interrupts. */
#define CHECK_WITHIN(count, expected, overhead) \
	check_count(__FILE__, __LINE__, #count, count, expected, overhead)
#define CHECK_EXACT(count, expected)	CHECK_WITHIN(count, expected, 0)
#define CHECK_ABOUT(count, expected)	CHECK_WITHIN(count, expected, OVERHEAD)
void check_count(const char *file, int line, const char *text, __u64 count, __u64 expected,
		 __u64 overhead);

/* Take exactly @n minor faults in user mode, once this code is paged in. */
void touch_pages(size_t n);

/* The machine (machine.c) */

struct machine {
	char name[16];		/* "intel", "amd" or "none" */
	int version;
	int counters;		/* the fixed ones included */
	int fixed_counters;
	int general_counters;
	int width;
	int family;		/* of the CPU */
	int nr_cpus;
	bool emulated;		/* the PMU of perf-counter-vm, whose counts are exact */
	bool kernel_64bit;
	bool preempt_rt;
};

const struct machine *machine(void);
bool has_pmu(void);
bool is_intel(void);
bool is_amd(void);
bool has_event(const char *name);	/* as sysfs spells it */
bool has_cpus(int nr);
bool has_file(const char *path);

bool thorough(void);		/* THOROUGH is set: run the slow tests too */
bool compares_stacks(void);	/* if not, the kernel sends them whole */
bool has_steady_time(void);	/* no busy host stretches the clock */

__u64 read_msr(int cpu, __u32 msr);
void write_msr(int cpu, __u32 msr, __u64 value);

int open_kernel_log(void);	/* at its start; lseek() to SEEK_END skips what is there */
bool next_log_line(int log, const char *prefix, char *line, size_t size);
void check_kernel_log(void);	/* fails at a BUG or WARNING since the last call */

void set_cpu_online(int cpu, bool online);
long long overflow_interrupts(void);	/* our row of /proc/interrupts, summed */
__u64 now_ns(void);			/* CLOCK_MONOTONIC */
void mount_once(const char *type, const char *path);

/* Threads and processes (tasks.c) */

#define ORDINARY_UID	60001
#define OTHER_UID	60002

void pin_thread(pid_t tid, int cpu);
void pin_to_cpu(int cpu);
void become_real_time(void);		/* no ordinary thread preempts this one */
void move_to_next_cpu(pid_t tid);	/* a different one each time */
void switch_out(unsigned long times);	/* sleep so often */
void await_sleep(pid_t tid);
void await_read(pid_t tid);	/* no other sleep will do */
void allow_descriptors(int nr);
void become_user(uid_t uid);	/* no capabilities, and dumpable */
void become_user_with(uid_t uid, __u64 capabilities);	/* a mask */
void *shared_memory(size_t size);

pid_t fork_child(void);
void wait_child(pid_t pid);	/* which must exit with 0 */
void run_child(void (*fn)(unsigned long), unsigned long arg);	/* and wait for it */
void run_thread(void (*fn)(unsigned long), unsigned long arg);
pthread_t start_thread(void *(*fn)(void *), void *arg);
void join_thread(pthread_t thread);	/* returns when it has left the kernel too */

/* A process that sleeps until it is told to call a function. */
struct worker {
	pid_t pid;
	int request, reply;
};

struct worker start_worker(void);
void worker_begin(const struct worker *worker, void (*fn)(unsigned long), unsigned long arg);
void worker_wait(const struct worker *worker);
void worker_run(const struct worker *worker, void (*fn)(unsigned long), unsigned long arg);
void stop_worker(const struct worker *worker);

#endif /* SELFTESTS_PERF_COUNTER_HELPERS_H */
