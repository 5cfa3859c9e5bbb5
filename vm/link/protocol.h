/* SPDX-License-Identifier: GPL-2.0 */
/*
 * What perf-counter-vm and the guest's init say to each other over one socket. They
 * are always installed together, so this is not a stable interface, but the layouts
 * must be the same for a 32-bit init.
 *
 *	guest: READY
 *	host:  ARG... ENV... [TOOL TOOL_DIR] CWD TEMPORARY... [STDIN_FILE] [USER] START
 *	both:  the terminal's streams, and signals
 *	guest: EXIT
 *
 * The host's messages would reach a repeatable guest when they liked. It reads the job
 * from a file, and hears nothing more.
 */
#ifndef VM_PROTOCOL_H
#define VM_PROTOCOL_H

#include <stdbool.h>
#include <stdint.h>
#include <string.h>
#include <sys/ioctl.h>
#include <termios.h>

#include "../../fs/vmhost/protocol.h"

#define ARRAY_SIZE(array) (sizeof(array) / sizeof((array)[0]))

/* In the guest's own /dev, which is in memory. */
#define FIXED_HOME	"/dev/home"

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
	MSG_TEMPORARY,		/* a temporary directory */
	MSG_TOOL,		/* where perf-counter is */
	MSG_TOOL_DIR,		/* the directory in which to show it */
	MSG_STDIN_FILE,

	/* From the host. */
	MSG_USER,		/* struct identity */
	MSG_START,		/* struct job_settings */
	MSG_SIGNAL,		/* send the argument to the command */
	MSG_SIGNAL_GROUP,	/* or to its process group */
	MSG_RESIZE,		/* struct winsize */

	/* From the guest. */
	MSG_READY,
	MSG_SIGNALLED,
	MSG_NOTE,		/* a string for the user */
	MSG_DISCARDED,		/* the path of a temporary file that is discarded */
	MSG_JIT_MAPS,		/* the next bytes of all /tmp/perf-PID.map */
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
	STDIO_STREAM,		/* the launcher's own, by way of the emulator */
	STDIO_TERMINAL,		/* one of the guest's, which the link connects to the host's */
	STDIO_FILE,		/* input only: the host's file itself */
	STDIO_AS_OUTPUT,	/* error only: a copy of standard output */
};

#define NR_STREAMS	3
#define MAX_TEMPORARY	3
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
	int64_t fixed_date;		/* of a repeatable run */
	int64_t stdin_offset;
	struct process_state process;
	uint32_t stdio[NR_STREAMS];
	uint32_t nr_cpus;
	bool neutral_cwd;		/* show it under the same path, wherever it is */
	bool discard_temporary;
	bool repeatable;
	bool simulate;
	bool totals;
	bool skip_spin;			/* see init/totals.c */
	bool slow_clock;		/* a trial, which leaves the current directory as it is */
	struct winsize window;
	struct termios termios;
	char hostname[68];
	char hurry[64];			/* see qemu/sim/hurry.c */
	uint8_t seed[SEED_BYTES];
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
