/* SPDX-License-Identifier: GPL-2.0 */
#ifndef VM_RUNNER_H
#define VM_RUNNER_H

#include <err.h>
#include <sys/types.h>

#include "../link/link.h"

#define die(...)	err(EXIT_VM_FAILED, __VA_ARGS__)
#define diex(...)	errx(EXIT_VM_FAILED, __VA_ARGS__)

/* Who --user is when the host's user is root. */
#define NOBODY		65534

struct options {
	const char *pmu, *kernel, *append;
	unsigned long smp, skid, memory;
	double timeout;		/* seconds; 0 for none */
	bool user, icount, discard_tmp;
	char **command;		/* NULL for a shell */
};

struct machine {
	pid_t pid;		/* 0 once it has stopped */
	int wait_status;
	int port, monitor;
	int log;		/* the kernel's console and QEMU's own messages */
};

/* options.c */
void parse_options(struct options *options, int argc, char **argv);

/* util.c */
char *format(const char *fmt, ...) __attribute__((__format__(printf, 1, 2)));
char *installed_path(const char *name);
char *real_directory(const char *path);
int64_t clock_ns(void);

/* models.c */
const char *model_parse(const char *name);
void model_explain_illegal_instruction(const char *name);

/* process.c */
void process_describe(struct process_state *state);
void process_send_user(struct link *link);
void process_raise_limits(void);

/* scratch.c */
void scratch_send_directories(struct link *link, const char *cwd);
void scratch_receive(const struct message *message);
bool scratch_all_written(void);

/* machine.c */
const char *find_kernel(const char *name);
void machine_start(struct machine *machine, const struct options *options, const char *cwd);
void machine_ask_for_backtrace(struct machine *machine);
void machine_stop(struct machine *machine);

/* cmdline.c */
char *kernel_command_line(const struct options *options);

/* job.c */
void job_send(struct link *link, const struct options *options, const char *cwd,
	      const struct process_state *process);

/* stdio.c */
void stdio_inspect(void);
void stdio_connect(struct link *link, struct job_settings *settings);
void stdio_send_window(struct link *link);
void stdio_restore_terminal(void);
bool stdio_finish(const struct link *link, const struct job_result *result);

/* log.c */
bool kernel_complained(int log, unsigned int taint);
void log_show(int log);

#endif /* VM_RUNNER_H */
