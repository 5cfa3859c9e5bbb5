/* SPDX-License-Identifier: GPL-2.0 */
/*
 * What operations cost under perf_counter and under its peer, perf_events.
 * Documentation/perf_counter/performance.rst gives the method.
 */
#ifndef PERF_COUNTER_BENCH_H
#define PERF_COUNTER_BENCH_H

#include <err.h>
#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>
#include <sys/ioctl.h>
#include <linux/perf_counter.h>

#define ARRAY_SIZE(array)	((int)(sizeof(array) / sizeof((array)[0])))
#define PAGE_BYTES		4096UL

/* Each ends the measurement, which has a process of its own. */
#define require(condition, ...)	((condition) ? (void)0 : errx(EXIT_FAILURE, __VA_ARGS__))
#define must(call)		((call) < 0 ? err(EXIT_FAILURE, "%s", #call) : (void)0)

/* Whose counters are open. Work under BASELINE has none. */
enum side { BASELINE, OURS, PEER, NR_SIDES };

/* Timing (meter.c) */

/* Lines are of 64 bytes, and each counts once. */
struct lines {
	long code, data;
	long locked;		/* instructions */
	long taken;		/* from another CPU */
};

struct cost {
	long ticks;		/* of the TSC: instructions in the emulator, else cycles */
	long msr_writes;	/* in the emulator */
	long rdpmcs;		/* likewise */
	struct lines lines;	/* likewise, after meter_lines() */
};

struct tally {
	__u32 msr_writes, rdpmcs;
};

struct meter {
	int runs_left;
	struct cost best;
};

extern bool emulated;
extern int nr_runs;

void meter_calibrate(void);
void meter_lines(bool on);
struct tally tally(void);
struct cost cost_since(struct tally before, __u32 ticks);
struct cost cost_plus(struct cost cost, int factor, struct cost other);

struct meter meter_for(int runs);
void meter_add(struct meter *meter, struct cost cost);
struct cost meter_result(const struct meter *meter);

/* In assembly, so that the same instructions surround every operation. */
#define TIMED(operation)								\
({											\
	struct tally __before = tally();						\
	__u32 __start, __end;								\
											\
	asm volatile("lfence; rdtsc; mov %%eax, %0; lfence"				\
		     : "=r" (__start) : : "rax", "rdx", "memory");			\
	operation;									\
	asm volatile("lfence; rdtsc" : "=a" (__end) : : "rdx", "memory");		\
	cost_since(__before, __end - __start);						\
})

/* The cheapest of @runs runs of a function call, which returns whether it worked. */
#define CHEAPEST(runs, call)								\
({											\
	struct meter __meter = meter_for(runs);						\
	bool __worked;									\
											\
	while (__meter.runs_left) {							\
		meter_add(&__meter, TIMED(__worked = (call)));				\
		require(__worked, "failed: %s", #call);					\
	}										\
	meter_result(&__meter);								\
})

/* Counters of either side (counters.c) */

#define HW(id)	PERF_COUNTER_CONFIG(PERF_COUNTER_TYPE_HARDWARE, PERF_COUNTER_HW_##id)
#define SW(id)	PERF_COUNTER_CONFIG(PERF_COUNTER_TYPE_SOFTWARE, PERF_COUNTER_SW_##id)

enum event { INSTRUCTIONS, PAGE_FAULTS, CLOCK, NR_EVENTS };

enum scope {
	OWN,
	INHERITED,
	OF_SLEEPER,	/* on the helper thread */
	BY_SLEEPER,	/* on the calling thread, opened by the helper */
	WHOLE_CPU,
};

enum setup_flags {
	GROUP		= 1 << 0,	/* else each counter is by itself */
	READ_GROUP	= 1 << 1,
	MIXED		= 1 << 2,	/* all but the first count other events */
	USER		= 1 << 3,	/* leave out the kernel */
	NMI		= 1 << 4,
	CALLERS		= 1 << 5,	/* a sample has the time and the call chain too */
	NO_RING		= 1 << 6,
};

struct setup {
	enum side side;
	int nr;			/* counters */
	unsigned int flags;
	enum scope scope;
	enum event event;
	__u64 period;		/* for samples of IP and TID */
	int nr_cgroups;		/* in cgroups.c, each with such counters */
};

/* A setup as one side's system call takes it. */
struct call {
	long number;
	pid_t pid;
	int cpu;
	__u64 event[32];
};

struct ring {
	const volatile __u64 *head;
	const char *data;
	__u32 sample_type;
};

struct counters {
	int nr;			/* 0 under BASELINE */
	int fd[PERF_COUNTER_MAX_COUNTERS];
	struct setup setup;
	struct ring ring;	/* of the first, if it samples */
};

struct sample {
	struct perf_counter_event_header header;
	__u64 ip;
	__u32 pid, tid;
};

#define NR_FRAMES	30

struct sample_with_callers {
	struct sample sample;
	__u64 time, nr, user_marker, frames[NR_FRAMES];
};

struct call prepare_call(const struct setup *setup, int nth);
int open_counter(const struct setup *setup, int nth, int group_fd);
void add_counters(struct counters *counters, const struct setup *setup);
__u64 read_count(int fd);
void *map_counter(int fd, size_t ring_pages);
struct ring map_ring(enum side side, int fd, size_t bytes);

/* Both sides use the same numbers. */
static inline bool toggle(int fd)
{
	return !ioctl(fd, PERF_COUNTER_IOC_DISABLE, 0) && !ioctl(fd, PERF_COUNTER_IOC_ENABLE, 0);
}

/* That the counters count (checks.c) */

/* Where the checks do a piece of work of known size. */
enum place { HERE = 1 << 0, IN_CHILD = 1 << 1 };

void require_loop(__u64 counted);
void require_counts(const struct counters *counters, unsigned int places, int pieces);
void require_group_counts(int leader, int nr);
size_t count_samples(const struct ring *ring, pid_t tid, const void *from, const void *to);

/* Work to measure (work.c) */

#define LOOP_TURNS	500000

void spin(unsigned long turns);		/* of two instructions */
extern const char spin_end[];
void spin_below(unsigned long turns, unsigned long callers);	/* with frame pointers */
void run_loop(void);			/* LOOP_TURNS of them */

void touch(const char *address);
extern const char touch_end[];
char *untouched_pages(size_t nr);

bool fork_and_wait(void (*work)(void));
struct cost cost_of_fork(void);
struct cost cost_of_open_close(const struct call *call);

/* Other threads (threads.c) */

/* @prepare, unless it is NULL, is the first thing that the other thread does. */
struct cost cost_of_switch(void (*prepare)(void));
void in_new_thread(void (*work)(void *), void *arg);
pid_t helper_tid(void);			/* of a thread that sleeps, but for in_helper() */
void in_helper(void (*work)(void *), void *arg);
int add_sleepers(int total);		/* returns how many were missing */

/* Running measurements (isolate.c) */

void isolate_init(void);
int nr_usable_cpus(void);
void move_to_cpu(int nth);
void use_cpus(int nr);
void write_setting(const char *path, const char *value);
void *shared_memory(size_t size);
void let_kernel_settle(void);
bool run_isolated(const char *name, enum side side, void (*measure)(void *), void *arg);

/* Several CPUs at once (race.c) */

void run_race(int nr, void (*work)(int nth, void *arg), void *arg);
void pass_turn(void);

/* The operations (operations.c, user_reads.c, sampling.c) */

struct cost measure_read(const struct setup *setup);
struct cost measure_group_read(const struct setup *setup);
struct cost measure_toggle(const struct setup *setup);
struct cost measure_prctl_toggle(const struct setup *setup);
struct cost measure_switch(const struct setup *setup);
struct cost measure_switch_of_others(const struct setup *setup);
struct cost measure_switch_both(const struct setup *setup);
struct cost measure_open_close(const struct setup *setup);
struct cost measure_fork(const struct setup *setup);

struct cost measure_user_read(const struct setup *setup);
struct cost measure_user_group_read(const struct setup *setup);

struct cost measure_fault_count(const struct setup *setup);
struct cost measure_sample_fault(const struct setup *setup);
struct cost measure_overflow(const struct setup *setup);
struct cost measure_refresh_signal(const struct setup *setup);

/* Linux's own share of an operation: its steps that need no counter (shares.c) */

struct cost share_of_signal(void);
struct cost share_of_timer(void);
struct cost share_of_forked_ring(void);

/* What grows (growth.c). Each fills in its figures at one size after another. */

#define NR_SIZES	3
#define MAX_FIGURES	4
#define PERCENT_IF_FLAT	120	/* of the cost at the first size */

struct growth {
	enum side side;
	const int *sizes;
	int nr_done;		/* fewer than NR_SIZES if the machine is too small */
	long figures[MAX_FIGURES][NR_SIZES];
};

void grow_counters(void *growth);
void grow_threads(void *growth);
void grow_forkers(void *growth);
void grow_cgroup_cpus(void *growth);	/* cgroups.c */

/* Tables (table.c) */

struct verdicts {
	int met, missed, broken;
};

#define MAX_COLUMNS	16
#define MAX_LINES	160

struct table {
	int nr_columns, nr_lines;
	char *cells[MAX_LINES][MAX_COLUMNS];
	int next_column;
};

void table_start(struct table *table, const char *const *titles, int nr_columns);
void table_cell(struct table *table, const char *fmt, ...)
	__attribute__((__format__(printf, 2, 3)));
void table_verdict(struct table *table, struct verdicts *verdicts, bool met);
void table_broken(struct table *table, struct verdicts *verdicts);
void table_end_line(struct table *table, const char *last_cell);
void table_print(const struct table *table);

/* Where results go besides the tables */

struct results {
	struct verdicts verdicts;
	const char *machine;	/* labels the lines of @csv */
	FILE *csv;		/* or NULL */
};

/* An operation on both sides, and its goals (compare.c) */

/* Goals for MSR writes, besides a number. */
#define ANY	(-1)
#define AS_PEER	(-2)

/* The goal where Linux's own share is most of an operation, for what lies above it */
#define PERCENT_ABOVE_SHARE	33

enum row_flags {
	ADDED		= 1 << 0,	/* less the same work with no counter */
	EITHER		= 1 << 1,	/* the peer may make a group, if that is cheaper */
	LIGHT		= 1 << 2,	/* a switch or a sample, whose goal for lines is stricter */
	ALONE		= 1 << 3,	/* it has no figure beside a second CPU */
};

struct row {
	const char *name;
	struct cost (*measure)(const struct setup *setup);
	unsigned int flags;
	struct goal {
		int percent;		/* of the peer's cost */
		int writes;		/* with a global control */
		int starts_and_stops;	/* without one, each may write an MSR */
		int instructions;	/* or 0 */
	} goal;
	struct setup setup;
	struct cost (*measure_share)(void);	/* if there is one, goals are for the rest */

	bool picked, broken[NR_SIDES];
	struct cost share, costs[NR_SIDES];
};

bool pick_rows(struct row *rows, int nr, const char *pattern);
void measure_rows(struct row *rows, int nr, bool with_lines);
bool row_is_broken(const struct row *row);
bool judge_row(struct results *results, const struct row *row);
void show_rows(struct results *results, const struct row *rows, int nr);

/* The parts of the benchmark, each in the file of its name */

struct part {
	const char *name, *summary;
	bool (*pick)(const char *pattern);	/* returns whether any name matches */
	void (*list)(FILE *out);
	void (*run)(struct results *results);
};

extern const struct part counts_part, rows_part, sweep_part, scaling_part, writers_part,
			 cgroups_part, programs_part;

#endif /* PERF_COUNTER_BENCH_H */
