// SPDX-License-Identifier: GPL-2.0
/* What "perf-counter gate" wants: the emulator's totals, and the named regions. */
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
		die("the emulator cannot keep totals");
}

/* A child made by vfork() is left out like us, so the totals begin with its exec. */
void totals_start(void)
{
	regions = open(REGIONS_FILE, O_RDWR | O_CREAT | O_CLOEXEC, 0666);
	if (regions < 0)
		die("cannot make " REGIONS_FILE);
	ask_emulator(SIM_IGNORE);
	ask_emulator(SIM_START);
}

void totals_stop(struct link *link)
{
	static char piece[128 * 1024];
	ssize_t size;

	ask_emulator(SIM_STOP);
	while ((size = read(regions, piece, sizeof(piece))) > 0) {
		link_send(link, MSG_REGIONS, 0, piece, size);
		link_flush(link);
	}
	if (size < 0)
		die("cannot read " REGIONS_FILE);
}
