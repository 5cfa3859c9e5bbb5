// SPDX-License-Identifier: GPL-2.0
/* The emulator's timing model, and what "perf-counter gate" wants of it. */
#include <errno.h>
#include <fcntl.h>
#include <glob.h>
#include <sys/stat.h>
#include <sys/timex.h>
#include <unistd.h>

#include "../qemu/sim/guest.h"
#include "init.h"

#define SPIN_LOOK_MS	2

static int try_request(int request, const char *text)
{
	unsigned int error = SIM_LEAF;

	asm volatile("cpuid" : "+a" (error), "+c" (request) : "D" (text) : "ebx", "edx", "memory");
	return error;
}

static void ask_emulator(int request, const char *text)
{
	errno = try_request(request, text);
	if (errno)
		die("the emulator cannot simulate");
}

/* A child made by vfork() is left out like us, so the simulation begins with its exec. */
void totals_start(const struct job_settings *settings)
{
	ask_emulator(SIM_IGNORE, NULL);
	if (settings->slow_clock)
		ask_emulator(SIM_SLOW_CLOCK, NULL);
	if (*settings->hurry)
		ask_emulator(SIM_HURRY, settings->hurry);
	ask_emulator(SIM_START, NULL);
}

/*
 * A harness may spin on the date for a second, to learn its timer's precision. So the first
 * time that a program does little but read the clock, the date jumps by that much. Nothing
 * is timed by the date. Return after how many milliseconds to call this again, or -1.
 */
int totals_skip_spin(struct job_settings *settings)
{
	struct timex jump = { .modes = ADJ_SETOFFSET, .time.tv_sec = 1 };

	if (!settings->skip_spin)
		return -1;
	if (try_request(SIM_SPINS, NULL))
		return SPIN_LOOK_MS;
	if (adjtimex(&jump) < 0)
		die("cannot move the date");
	settings->skip_spin = false;
	return -1;
}

void totals_stop(void)
{
	ask_emulator(SIM_STOP, NULL);
}

static void send_jit_map(struct link *link, int fd, const char *name)
{
	static char piece[128 * 1024];
	ssize_t size;

	while ((size = read(fd, piece, sizeof(piece))) > 0) {
		link_send(link, MSG_JIT_MAPS, 0, piece, size);
		link_flush(link);
	}
	if (size < 0)
		die("cannot read %s", name);
}

/* @layer has only what this run wrote. Once they are sent, the maps are not lost files. */
static void send_jit_maps(struct link *link, int layer)
{
	glob_t found;

	if (fchdir(layer) || glob("perf-[0-9]*.map", 0, NULL, &found))
		return;
	for (char **name = found.gl_pathv; *name; name++) {
		int fd = open(*name, O_RDONLY | O_NONBLOCK);
		struct stat st;

		if (!fstat(fd, &st) && S_ISREG(st.st_mode))
			send_jit_map(link, fd, *name);
		close(fd);
		unlink(*name);
	}
	globfree(&found);
}

void totals_send(const struct job *job, struct link *link)
{
	for (size_t i = 0; job->settings.discard_temporary && i < job->temporary.count; i++)
		send_jit_maps(link, job->layers[i]);
}
