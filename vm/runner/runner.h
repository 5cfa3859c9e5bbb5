/* SPDX-License-Identifier: GPL-2.0 */
#ifndef VM_RUNNER_H
#define VM_RUNNER_H

#include <err.h>
#include <sys/types.h>

#include "../link/link.h"

#define LIBRARY		"../lib/perf-counter-vm/"
#define EMULATOR	"qemu-system-x86_64"
#define FIRMWARE	"firmware"

#define die(...)	err(EXIT_VM_FAILED, __VA_ARGS__)
#define diex(...)	errx(EXIT_VM_FAILED, __VA_ARGS__)

/* Who --user is when the host's user is root. */
#define NOBODY		65534

/* What execvp() searches when PATH is not set. */
#define DEFAULT_PATH	"/bin:/usr/bin"

/* When a repeatable run takes place: later than any file, and before 2038. */
#define FIXED_DATE	"2035-01-01T00:00:00"
#define FIXED_SECONDS	2051222400

struct list {
	char **items;
	size_t count;
};

struct options {
	const char *pmu, *kernel, *append;
	unsigned long smp, skid, memory, seed;
	double timeout;		/* seconds; 0 for none */
	bool user, icount, discard_tmp, simulate, repeatable, neutral_cwd, no_snapshot;
	bool svm;
	struct list variables;	/* of --env, each as NAME=VALUE */
	struct list hidden;
	bool slow_clock;	/* for the gate, to see whether work depends on the clock */
	bool skip_spin;		/* these two let it cut short a harness's preparations */
	const char *hurry;
	int report_fd;		/* or -1 */
	char **command;		/* NULL for a shell */
};

struct machine {
	pid_t pid;		/* 0 once it has stopped */
	int wait_status;
	int link, monitor;
	int log;		/* the kernel's console and QEMU's own messages */
	int streams[VMHOST_NR_STREAMS];	/* for QEMU to take, or -1 */
	int opened, totals;	/* --report-fd: what QEMU writes */
	const char *snapshot;	/* the device that loads or saves one, or NULL */
};

/* options.c */
void parse_options(struct options *options, int argc, char **argv);

/* util.c */
char *format(const char *fmt, ...) __attribute__((__format__(printf, 1, 2)));
char *installed_path(const char *name);
char *library_file(const char *name);
int memory_file(const char *name);
char *real_directory(const char *path);
int64_t clock_ns(void);

/* models.c */
const char *model_parse(const char *name);
void model_explain_illegal_instruction(const char *name);

/* process.c */
void process_describe(struct process_state *state);
void process_choose_user(const struct options *options, struct identity *user);
void process_send_user(struct link *link, const struct options *options);
void process_raise_limits(void);

/* directories.c */
void directories_find(const char *cwd);
bool directories_overlap(const char *dir);
void directories_send(struct link *link);
const char *directories_open_writable(const struct options *options);

/* repeatable.c */
void repeatable_prepare(struct options *options, const char *cwd, struct process_state *process);
const char *repeatable_hidden_files(const struct options *options);

/* report.c */
void report_prepare(struct machine *machine);
void report_receive(const struct message *message);
void report_write(const struct options *options, const struct machine *machine);

/* kernel.c */
const char *find_kernel(const char *name);
bool kernel_is_64bit(const char *path);
const char *kernel_initramfs(const char *path);
const char *kernel_release(const char *path);

/* snapshot.c */
const char *snapshot_prepare(const struct options *options);
void snapshot_keep(const struct options *options);

/* machine.c */
void machine_start(struct machine *machine, const struct options *options);
bool machine_lacks_writable_code(void);
void machine_ask_for_backtrace(struct machine *machine);
void machine_stop(struct machine *machine);

/* cmdline.c */
unsigned long guest_tsc_khz(const struct options *options);
char *kernel_command_line(const struct options *options);

/* job.c */
void job_send(struct link *link, const struct options *options,
	      const struct process_state *process);

/* stdio.c */
void stdio_inspect(void);
void stdio_make_repeatable(void);
void stdio_hand_over(int *streams);
void stdio_connect(struct link *link, struct job_settings *settings);
void stdio_send_window(struct link *link);
void stdio_restore_terminal(void);
bool stdio_finish(const struct link *link, const struct job_result *result);

/* log.c */
bool kernel_complained(int log, unsigned int taint);
const char *log_lack_of_memory(int log);
void log_show(int log);

#endif /* VM_RUNNER_H */
