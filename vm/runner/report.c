// SPDX-License-Identifier: GPL-2.0
/*
 * --report-fd, by which "perf-counter gate" learns what the command did. The two
 * are installed together, so this is not a stable interface. Each section is its
 * name and its size on a line, and then so many bytes:
 *
 *	settings	a line "NAME VALUE" for all of the machine that affects counts
 *	files		the path of each file that the guest opened, with a NUL
 *	code		the emulator's totals by address
 *	jit		the lists of functions that JIT compilers have left in /tmp
 *	discarded	the path of one such temporary file, if there is any
 */
#include <stdio.h>
#include <sys/sendfile.h>
#include <unistd.h>

#include "../qemu/timing/costs.h"
#include "runner.h"

static int jit_maps;
static const char *discarded = "";

void report_prepare(struct machine *machine)
{
	machine->opened = memory_file("files");
	machine->totals = memory_file("code");
	jit_maps = memory_file("jit");
}

void report_receive(const struct message *message)
{
	if (message->type == MSG_DISCARDED)
		discarded = format("%.*s", (int)message->size, message->data);
	else if (write(jit_maps, message->data, message->size) != message->size)
		die("cannot keep what the guest reports");
}

static void put_text(int out, const char *name, const char *text)
{
	if (dprintf(out, "%s %zu\n%s", name, strlen(text), text) < 0)
		die("cannot write the report");
}

static void put_file(int out, const char *name, int fd)
{
	off_t size = lseek(fd, 0, SEEK_END), at = 0;

	if (dprintf(out, "%s %lld\n", name, (long long)size) < 0)
		die("cannot write the report");
	while (at < size)
		if (sendfile(out, fd, &at, size - at) <= 0)
			die("cannot write the report");
}

void report_write(const struct options *options, const struct machine *machine)
{
	int out = options->report_fd;

	put_text(out, "settings",
		 format("pmu %s\nsmp %lu\nmemory %lu MiB\nkernel %s\nlinux %s\n"
			"seed %lu\nmodel %d\n",
			options->pmu, options->smp, options->memory, basename(options->kernel),
			kernel_release(options->kernel), options->seed, TIMING_VERSION));
	put_file(out, "files", machine->opened);
	put_file(out, "code", machine->totals);
	put_file(out, "jit", jit_maps);
	put_text(out, "discarded", discarded);
}
