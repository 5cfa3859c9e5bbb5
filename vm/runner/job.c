// SPDX-License-Identifier: GPL-2.0
/* Describe the command and its surroundings to the guest. */
#include <stdlib.h>
#include <unistd.h>

#include "runner.h"

static void send_arguments(struct link *link, char **command)
{
	const char *shell = getenv("SHELL");

	if (!command)
		link_send_string(link, MSG_ARG, shell && *shell ? shell : "/bin/sh");
	for (; command && *command; command++)
		link_send_string(link, MSG_ARG, *command);
}

/* The cover is read-only, and hides whatever the guest has mounted below it. */
static bool can_cover(const char *dir)
{
	return !path_is_guests(dir) && !directories_overlap(dir);
}

/*
 * Make sure that the command finds the perf-counter that belongs to this
 * program. So that PATH can stay as it is, the guest shows the tool in the
 * first directory there that it can cover with an overlay. Return the value
 * that PATH needs if there is none, else NULL.
 */
static char *send_tool(struct link *link)
{
	char *tool = realpath(installed_path("perf-counter"), NULL);
	const char *path = getenv("PATH") ?: DEFAULT_PATH;
	char *rest = format("%s", path), *entry;

	if (!tool)
		return NULL;
	while ((entry = strsep(&rest, ":"))) {
		char *dir = real_directory(entry), *found;

		if (!dir)
			continue;
		found = realpath(format("%s/perf-counter", dir), NULL);
		if (found && !strcmp(found, tool))
			return NULL;
		if (can_cover(dir)) {
			link_send_string(link, MSG_TOOL, tool);
			link_send_string(link, MSG_TOOL_DIR, dir);
			return NULL;
		}
	}
	return format("%s:%s", real_directory(installed_path(".")), path);
}

static void send_environment(struct link *link, const char *new_path)
{
	if (new_path && setenv("PATH", new_path, 1))
		die("cannot set PATH");
	for (char **variable = environ; *variable; variable++)
		link_send_string(link, MSG_ENV, *variable);
}

static void describe_host(struct job_settings *settings)
{
	if (getentropy(settings->seed, sizeof(settings->seed)))
		die("cannot get random bytes for the guest");
	gethostname(settings->hostname, sizeof(settings->hostname) - 1);
}

static void describe_fixed_host(struct job_settings *settings, uint32_t seed)
{
	memcpy(settings->seed, &seed, sizeof(seed));
	memcpy(settings->hostname, "localhost", sizeof("localhost"));
	settings->fixed_date = FIXED_SECONDS;
}

void job_send(struct link *link, const struct options *options,
	      const struct process_state *process)
{
	struct job_settings settings = {
		.process = *process,
		.nr_cpus = options->smp,
		.discard_temporary = options->discard_tmp,
		.neutral_cwd = options->neutral_cwd,
		.repeatable = options->repeatable,
		.simulate = options->simulate,
		.totals = options->report_fd >= 0,
		.skip_spin = options->skip_spin,
		.slow_clock = options->slow_clock,
	};

	strncpy(settings.hurry, options->hurry, sizeof(settings.hurry) - 1);
	send_arguments(link, options->command);
	send_environment(link, send_tool(link));
	directories_send(link);
	stdio_connect(link, &settings);

	if (options->user)
		process_send_user(link, options);
	if (options->repeatable)
		describe_fixed_host(&settings, options->seed);
	else
		describe_host(&settings);
	link_send(link, MSG_START, 0, &settings, sizeof(settings));
}
