/* SPDX-License-Identifier: GPL-2.0 */
#ifndef VM_INIT_H
#define VM_INIT_H

#include <err.h>
#include <sys/types.h>

#include "../link/link.h"
#include "../qemu/snapshot/guest.h"

/* The message goes to the console, which the host shows when init has died. */
#define die(...) err(EXIT_VM_FAILED, __VA_ARGS__)

/* Where each JVM keeps a file by its pid, which means nothing on another machine. */
#define JAVA_PID_FILES	"/tmp/hsperfdata_root"

/* The files of vm/qemu/repeatable/channel.c, until the change of root. */
#define CHANNEL		"/channel"

#define PIECE_SIZE	(128 * 1024)

/* An array that ends in NULL. */
struct strings {
	char **items;
	size_t count;
};

struct job {
	struct strings argv, env, scratch;
	char *cwd, *tool, *tool_dir, *stdin_file;
	const struct identity *user;
	struct job_settings settings;

	/* Kept open, since the change of root puts some of them out of reach. */
	int scratch_layers[MAX_SCRATCH], cwd_fd, channel_input;
};

struct command {
	pid_t pid;
	int terminal;		/* the master side, or -1 */
	int stdin_file;		/* or -1 */
};

/* machine.c */
void machine_reach(enum snapshot_stage stage);
void machine_prepare(const struct job_settings *settings);
void machine_set_date(const struct job_settings *settings);
unsigned int machine_taint(void);

/* mounts.c */
void mount_devices(void);
void mount_channel(void);
void enter_host_files(struct job *job);

/* save.c */
void save_files(const struct job *job, struct link *link);
void save_piece(struct link *link, enum message_type type, int fd, off_t offset, size_t size);

/* random.c */
void random_seed_kernel(const uint8_t *seed);
int random_take_over(void);
void random_answer_calls(void);

/* totals.c */
void totals_start(void);
void totals_stop(struct link *link);

/* command.c */
void command_start(struct command *command, const struct job *job, struct link *link);

#endif /* VM_INIT_H */
