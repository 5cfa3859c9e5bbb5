/* SPDX-License-Identifier: GPL-2.0 */
/*
 * What perf-counter-vm and the guest's init say to each other over one virtio
 * port. They are always installed together, so this is not a stable interface,
 * but the layouts must be the same for a 32-bit init.
 *
 *	guest: READY
 *	host:  ARG... ENV... CWD SCRATCH... [TOOL TOOL_DIR] [STDIN_FILE] [USER] START
 *	both:  the streams, and signals
 *	host:  SAVE, if the time runs out
 *	guest: (FILE [FILE_PIECE... FILE_END])... SAVED
 *	guest: EXIT
 *
 * A repeatable guest has no port, since the host's messages would arrive when they
 * liked. It reads the job from a file, writes to another, and hears nothing more.
 */
#ifndef VM_PROTOCOL_H
#define VM_PROTOCOL_H

#include <stdbool.h>
#include <stdint.h>
#include <string.h>
#include <sys/ioctl.h>
#include <termios.h>

#define ARRAY_SIZE(array) (sizeof(array) / sizeof((array)[0]))

#define ROOT_TAG	"root"
#define CWD_TAG		"cwd"
#define CHANNEL_TAG	"channel"

/* A variable that the kernel's command line gives to init. */
#define REPEATABLE	"repeatable"

/* In the guest's own /dev, which is in memory. */
#define FIXED_HOME	"/dev/home"
#define REGIONS_FILE	"/dev/regions"

#define EXIT_TIMEOUT	124
#define EXIT_VM_FAILED	125
#define EXIT_NOT_RUN	126
#define EXIT_NOT_FOUND	127

enum message_type {
	/* About the stream whose number is the message's argument. */
	MSG_DATA,		/* bytes */
	MSG_EOF,		/* there will be no more */
	MSG_CREDIT,		/* uint32_t: so many bytes were delivered */
	MSG_BROKEN,		/* the reader is gone */

	/* From the host; each is a string. */
	MSG_ARG,
	MSG_ENV,
	MSG_CWD,
	MSG_SCRATCH,		/* a directory to make writable */
	MSG_TOOL,		/* where perf-counter is */
	MSG_TOOL_DIR,		/* the directory in which to show it */
	MSG_STDIN_FILE,

	/* From the host. */
	MSG_USER,		/* struct identity */
	MSG_START,		/* struct job_settings */
	MSG_SIGNAL,		/* send the argument to the command */
	MSG_SIGNAL_GROUP,	/* or to its process group */
	MSG_RESIZE,		/* struct winsize */
	MSG_SAVE,		/* get all that was written so far to the host */

	/* From the guest. */
	MSG_READY,
	MSG_SIGNALLED,
	MSG_NOTE,		/* a string for the user; the argument says if it is a failure */
	MSG_FILE,		/* struct scratch_file */
	MSG_FILE_PIECE,		/* struct scratch_piece */
	MSG_FILE_END,
	MSG_SAVED,
	MSG_REGIONS,		/* struct scratch_piece, of REGIONS_FILE */
	MSG_EXIT,		/* struct job_result */
};

struct message {
	uint16_t type;
	uint16_t arg;
	uint32_t size;
	char data[];
};

/* What one of the command's standard descriptors is. */
enum stdio_kind {
	STDIO_CLOSED,
	STDIO_PIPE,
	STDIO_TERMINAL,
	STDIO_FILE,		/* input only: the host's file itself */
	STDIO_CHANNEL,		/* input only: a file that QEMU fills on demand */
	STDIO_AS_OUTPUT,	/* error only: a copy of standard output */
};

#define NR_STREAMS	3
#define MAX_SCRATCH	3
#define NR_LIMITS	16
#define SEED_BYTES	32

#define SIGNAL_BIT(sig)	(1ULL << ((sig) - 1))

struct process_state {
	uint64_t ignored_signals, blocked_signals;
	struct limit {
		uint64_t soft, hard;
	} limits[NR_LIMITS];
	uint32_t umask;
	int32_t nice;
};

struct identity {
	uint32_t uid, gid;
	uint32_t nr_groups, groups[];
};

struct job_settings {
	int64_t now_sec, now_nsec;
	int64_t stdin_offset;
	struct process_state process;
	uint32_t stdio[NR_STREAMS];
	uint32_t nr_cpus;
	bool live_cwd;			/* see the host's changes as they happen */
	bool neutral_cwd;		/* show it under the same path, wherever it is */
	bool discard_scratch;
	bool repeatable;
	bool totals;
	struct winsize window;
	struct termios termios;
	char hostname[68];
	uint8_t seed[SEED_BYTES];
};

/* A file, directory or symbolic link that the command left in a SCRATCH directory. */
struct scratch_file {
	int64_t size, mtime_sec;
	uint32_t mtime_nsec, mode;
	char names[];			/* two strings: its path, and a link's target */
};

struct scratch_piece {
	int64_t offset;
	char data[];
};

struct job_result {
	int64_t stdin_offset;
	int32_t wait_status;
	uint32_t kernel_taint;
};

/* Whether @path is @dir or lies below it. Both are canonical. */
static inline bool path_within(const char *path, const char *dir)
{
	size_t len = strcmp(dir, "/") ? strlen(dir) : 0;

	return !strncmp(path, dir, len) && (!path[len] || path[len] == '/');
}

/* Whether the guest has a file system of its own at @path. */
static inline bool path_is_guests(const char *path)
{
	return path_within(path, "/proc") || path_within(path, "/sys") ||
	       path_within(path, "/dev");
}

#endif /* VM_PROTOCOL_H */
