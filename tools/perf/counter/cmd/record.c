// SPDX-License-Identifier: GPL-2.0
/* perf-counter record: samples into a file. */
#include <fcntl.h>
#include <inttypes.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#include "perf_data/writer.h"
#include "record/sampler.h"
#include "util/util.h"

/* The most that a recorder which is killed can lose. */
#define FLUSH_MS	500

static const char help[] =
	"Usage: perf-counter record [OPTION]... [--] [COMMAND [ARG]...]\n"
	"Sample a command, processes or CPUs into a file, for report or for perf.\n"
	"\n"
	SAMPLER_HELP
	"  -g, --call-graph        record callers too; needs frame pointers\n"
	"  -o, --output FILE       the default is perf.data; an earlier one becomes FILE.old\n"
	"  -q, --quiet             print no summary, but for losses\n";

static const struct option options[] = {
	SAMPLER_OPTIONS,
	{ "call-graph",	no_argument,		NULL, 'g' },
	{ "output",	required_argument,	NULL, 'o' },
	{ "quiet",	no_argument,		NULL, 'q' },
	{}
};

/* The file's name until the command runs, so that a false start displaces nothing. */
static char *draft;

static void remove_draft(void)
{
	if (draft)
		unlink(draft);
}

static int create_output(const char *path)
{
	struct stat st;
	int fd;

	if (!strcmp(path, "-"))
		die("a recording cannot go to standard output; give -o a file");
	if (stat(path, &st) || S_ISREG(st.st_mode)) {
		draft = xasprintf("%s.XXXXXX", path);
		fd = mkostemp(draft, O_CLOEXEC);
	} else if (S_ISCHR(st.st_mode)) {
		fd = open(path, O_WRONLY | O_CLOEXEC | O_NOCTTY);
	} else {
		die("cannot write %s: it is not a regular file", path);
	}
	if (fd < 0)
		die("cannot create %s: %m", path);
	atexit(remove_draft);
	return fd;
}

/* Return: the name that the file has now. The command runs, so this must not die. */
static const char *name_output(const char *path)
{
	char *old = xasprintf("%s.old", path);
	const char *name = path;
	struct stat st;

	if (draft && ((!stat(path, &st) && st.st_size && rename(path, old)) ||
		      rename(draft, path))) {
		note("cannot move %s to %s: %m; writing %s instead", path, old, draft);
		name = draft;
	} else {
		free(draft);
	}
	draft = NULL;
	free(old);
	return name;
}

static void note_losses(const struct sampler *sampler, uint64_t samples)
{
	bool could_wait = !sampler->lossless && !target_is_cpus(&sampler->target);

	if (sampler->lost)
		note("lost %" PRIu64 " samples (%.1f%%); try a larger -c or -m%s", sampler->lost,
		     100.0 * sampler->lost / (sampler->lost + samples),
		     could_wait ? ", or --lossless" : "");
	if (sampler->lost && sampler->throttled)
		note("some came faster than the kernel allows, which only a larger -c can help");
	if (sampler->lost_other)
		note("lost %" PRIu64 " other records, so names may be missing; try a larger -m",
		     sampler->lost_other);
}

int cmd_record(int argc, char **argv)
{
	const char *path = "perf.data";
	struct sampler sampler = {};
	struct writer writer;
	bool quiet = false, goes_on;
	int option, status;

	while ((option = next_option(argc, argv, options, help)) != -1) {
		if (option == 'g')
			sampler.call_chains = true;
		else if (option == 'o')
			path = optarg;
		else if (option == 'q')
			quiet = true;
		else
			sampler_option(&sampler, option, optarg);
	}
	if (optind == argc && target_is_command(&sampler.target))
		die("nothing to record: give a command, or -a, -C, -p or -t");

	sampler_open(&sampler, argv + optind);
	writer_start(&writer, create_output(path), &sampler.events, argv);
	if (writer.error)
		die("cannot write %s: %s", path, strerror(writer.error));
	sampler_start(&sampler, writer_add, &writer);
	path = name_output(path);

	do {
		goes_on = sampler_round(&sampler, FLUSH_MS, NULL);
		writer_flush(&writer);
	} while (goes_on && !writer.error);
	sampler_stop(&sampler);
	writer_close(&writer);

	if (writer.error)
		note("cannot write more to %s: %s; it is valid, with the first %" PRIu64 " samples",
		     path, strerror(writer.error), writer.samples);
	else if (!quiet)
		note("wrote %" PRIu64 " samples to %s (%.1f MB)", writer.samples, path,
		     writer_size(&writer) / 1e6);
	note_losses(&sampler, writer.samples);

	/* A full disk is no reason to end the user's job. */
	while (goes_on && sampler.workload.pid)
		goes_on = sampler_round(&sampler, -1, NULL);
	status = sampler_finish(&sampler);
	return writer.error ? EXIT_TROUBLE : status;
}
