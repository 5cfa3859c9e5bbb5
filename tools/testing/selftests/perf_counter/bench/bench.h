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
#include <linux/perf_counter.h>

#define ARRAY_SIZE(array)	((int)(sizeof(array) / sizeof((array)[0])))
#define PAGE_BYTES		4096UL

/* Each ends the measurement, which has a process of its own. */
#define require(condition, ...)	((condition) ? (void)0 : errx(EXIT_FAILURE, __VA_ARGS__))
#define must(call)		((call) < 0 ? err(EXIT_FAILURE, "%s", #call) : (void)0)

/* Whose counters are open. Work under BASELINE has none. */
enum side { BASELINE, OURS, PEER, NR_SIDES };

/* Timing (meter.c) */

struct cost {
	long ticks;		/* of the TSC: instructions in the emulator, else cycles */
	long msr_writes;	/* in the emulator */
};

struct meter {
	int runs_left;
	struct cost best;
};

extern bool emulated;
extern int nr_runs;

void meter_calibrate(void);
__u32 msr_writes(void);
struct cost cost_of(__u32 ticks, __u32 writes);

struct meter meter_for(int runs);
void meter_add(struct meter *meter, struct cost cost);
struct cost meter_result(const struct meter *meter);

/* In assembly, so that the same instructions surround every operation. */
#define TIMED(operation)								\
({											\
	__u32 __writes = msr_writes(), __start, __end;					\
											\
	asm volatile("lfence; rdtsc; mov %%eax, %0; lfence"				\
		     : "=r" (__start) : : "rax", "rdx", "memory");			\
	operation;									\
	asm volatile("lfence; rdtsc" : "=a" (__end) : : "rdx", "memory");		\
	cost_of(__end - __start, msr_writes() - __writes);				\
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

struct request {
	__u64 config;
	__u64 period;		/* for samples of IP and TID */
	bool read_group, inherit, nmi;
};

#define INSTRUCTIONS(...)	((struct request){ .config = HW(INSTRUCTIONS), __VA_ARGS__ })

/* A request as one side's system call takes it. */
struct call {
	long number;
	__u64 event[32];
};

struct setup {
	enum side side;
	int nr;			/* counters */
	bool grouped;		/* or each by itself */
	bool nmi;
};

struct counters {
	int nr;			/* 0 under BASELINE */
	int fd[PERF_COUNTER_MAX_COUNTERS];
};

struct ring {
	const volatile __u64 *head;
	const char *data;
	__u32 sample_type;
};

struct sample {
	struct perf_counter_event_header header;
	__u64 ip;
	__u32 pid, tid;
};

struct call prepare_call(enum side side, struct request request);
int open_counter(enum side side, struct request request, int cpu, int group_fd);
void add_counters(struct counters *counters, const struct setup *setup, struct request request);
__u64 read_count(int fd);
void *map_counter(int fd, size_t ring_pages);
struct ring map_ring(enum side side, int fd, size_t samples);
size_t count_samples(const struct ring *ring, pid_t tid, const void *from, const void *to);

/* Checks, by a loop of known length. */
void require_loop(__u64 counted, int loops);
void require_counts(const struct counters *counters, void (*work)(void), int loops);
void require_group_counts(int leader, int nr, int loops);

/* Work to measure (work.c) */

#define LOOP_TURNS	500000

void spin(unsigned long turns);		/* of two instructions */
extern const char spin_end[];
void run_loop(void);			/* LOOP_TURNS of them */
void run_loop_in_child(void);

void touch(const char *address);
extern const char touch_end[];
char *untouched_pages(size_t nr);

struct cost cost_of_switch(void);
struct cost cost_of_fork(void);
struct cost cost_of_open_close(enum side side);

/* Running measurements (isolate.c) */

void isolate_init(void);
int nr_usable_cpus(void);
void move_to_cpu(int nth);
void *shared_memory(size_t size);
void let_kernel_settle(void);
bool run_isolated(const char *name, enum side side, void (*measure)(void *), void *arg);

/* The rows (operations.c) */

struct cost measure_read(const struct setup *setup);
struct cost measure_group_read(const struct setup *setup);
struct cost measure_user_read(const struct setup *setup);
struct cost measure_user_group_read(const struct setup *setup);
struct cost measure_toggle(const struct setup *setup);
struct cost measure_prctl_toggle(const struct setup *setup);
struct cost measure_switch(const struct setup *setup);
struct cost measure_bystander(const struct setup *setup);
struct cost measure_open_close(const struct setup *setup);
struct cost measure_fork(const struct setup *setup);
struct cost measure_fault_count(const struct setup *setup);
struct cost measure_sample_fault(const struct setup *setup);
struct cost measure_overflow(const struct setup *setup);

/* What grows (growth.c). Each fills in its figures at one size after another. */

#define NR_SIZES	3
#define MAX_FIGURES	3

struct growth {
	enum side side;
	const int *sizes;
	int nr_done;		/* fewer than NR_SIZES if the machine is too small */
	long figures[MAX_FIGURES][NR_SIZES];
};

void grow_counters(void *growth);
void grow_threads(void *growth);
void grow_writers(void *growth);

/* Tables (rows.c, scaling.c, table.c) */

struct verdicts {
	int met, missed, broken;
};

/* Each returns whether @name is one of its own, and then picks it. */
bool pick_rows(const char *name);
bool pick_scaling(const char *name);
void list_rows(FILE *out);
void list_scaling(FILE *out);
void run_rows(struct verdicts *verdicts, const char *pmu, FILE *csv);
void run_scaling(struct verdicts *verdicts);

#define MAX_COLUMNS	9
#define MAX_LINES	32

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

#endif /* PERF_COUNTER_BENCH_H */
