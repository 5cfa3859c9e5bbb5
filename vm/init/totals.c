// SPDX-License-Identifier: GPL-2.0
/* The emulator's timing model, and what "perf-counter gate" wants of it and of named regions. */
#include <cpuid.h>
#include <errno.h>
#include <fcntl.h>
#include <unistd.h>

#include "../qemu/sim/guest.h"
#include "init.h"

static int regions;

static void ask_emulator(int request)
{
	unsigned int error, unused[3];

	__cpuid_count(SIM_LEAF, request, error, unused[0], unused[1], unused[2]);
	errno = error;
	if (error)
		die("the emulator cannot simulate");
}

/* A child made by vfork() is left out like us, so the simulation begins with its exec. */
void totals_start(const struct job_settings *settings)
{
	if (settings->totals)
		regions = open(REGIONS_FILE, O_RDWR | O_CREAT | O_CLOEXEC, 0666);
	if (regions < 0)
		die("cannot make " REGIONS_FILE);
	ask_emulator(SIM_IGNORE);
	ask_emulator(SIM_START);
}

void totals_stop(void)
{
	ask_emulator(SIM_STOP);
}

void totals_send_regions(struct link *link)
{
	static char piece[128 * 1024];
	ssize_t size;

	while ((size = read(regions, piece, sizeof(piece))) > 0) {
		link_send(link, MSG_REGIONS, 0, piece, size);
		link_flush(link);
	}
	if (size < 0)
		die("cannot read " REGIONS_FILE);
}
