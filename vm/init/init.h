/* SPDX-License-Identifier: GPL-2.0 */
#ifndef VM_INIT_H
#define VM_INIT_H

#include <err.h>
#include <sys/types.h>

#include "../link/link.h"
#include "../qemu/snapshot/guest.h"

/* The message goes to the console, which the host shows when init has died. */
#define die(...) err(EXIT_VM_FAILED, __VA_ARGS__)

/* The host's root, until the change of ours. Nothing is mounted below it. */
#define HOST_FILES	"/files"

/* An array that ends in NULL. */
struct strings {
	char **items;
	size_t count;
};

struct job {
	struct strings argv, env, temporary;
	char *cwd, *tool, *tool_dir, *stdin_file;
	const struct identity *user;
	struct job_settings settings;

	/* Where discarded files are. The change of root puts these directories out of reach. */
	int layers[MAX_TEMPORARY];
};

struct command {
	pid_t pid;
	int terminal;		/* the master side, or -1 */
	int stdin_file;		/* or -1 */
};

/* machine.c */
void machine_reach(enum snapshot_stage stage);
void machine_mount_devices(void);
void machine_prepare(const struct job_settings *settings);
void machine_set_date(const struct job_settings *settings);
unsigned int machine_taint(void);

/* host.c */
void host_connect(void);
int host_take_stream(enum vmhost_stream which);
struct vmhost_time host_date(void);

/* mounts.c */
void enter_host_files(struct job *job);

/* lost.c */
void tell_of_lost_files(const struct job *job, struct link *link);

/* totals.c */
void totals_start(const struct job_settings *settings);
int totals_skip_spin(struct job_settings *settings);
void totals_stop(void);
void totals_send(const struct job *job, struct link *link);

/* command.c */
void command_start(struct command *command, const struct job *job, struct link *link);

#endif /* VM_INIT_H */
