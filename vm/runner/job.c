// SPDX-License-Identifier: GPL-2.0
/* Describe the command and its surroundings to the guest. */
#include <signal.h>
#include <stdlib.h>
#include <sys/stat.h>
#include <time.h>
#include <unistd.h>

#include "runner.h"

/* What execvp() searches when PATH is not set. */
#define DEFAULT_PATH	"/bin:/usr/bin"

static void send_string(struct link *link, enum message_type type, const char *text)
{
	link_send(link, type, 0, text, strlen(text));
}

static void send_arguments(struct link *link, char **command)
{
	const char *shell = getenv("SHELL");

	if (!command)
		send_string(link, MSG_ARG, shell && *shell ? shell : "/bin/sh");
	for (; command && *command; command++)
		send_string(link, MSG_ARG, *command);
}

/* Return the canonical name of @path, if that is a directory. */
static char *real_directory(const char *path)
{
	char *real = path ? realpath(path, NULL) : NULL;
	struct stat st;

	return real && !stat(real, &st) && S_ISDIR(st.st_mode) ? real : NULL;
}

static void send_scratch_directories(struct link *link, const char *cwd)
{
	const char *dirs[3] = { "/tmp", "/var/tmp", getenv("TMPDIR") };

	for (size_t i = 0; i < sizeof(dirs) / sizeof(dirs[0]); i++) {
		bool writable;

		dirs[i] = real_directory(dirs[i]);
		writable = !dirs[i] || !strcmp(dirs[i], "/") || path_within(dirs[i], cwd);
		for (size_t j = 0; j < i && !writable; j++)
			writable = dirs[j] && path_within(dirs[i], dirs[j]);
		if (!writable)
			send_string(link, MSG_SCRATCH, dirs[i]);
	}
}

/* The cover is read-only, and hides whatever the guest has mounted below it. */
static bool can_cover(const char *dir, const char *cwd)
{
	return !path_within(dir, cwd) && !path_is_guests(dir) &&
	       !path_within("/tmp", dir) && !path_within("/var/tmp", dir);
}

/*
 * Make sure that the command finds the perf-counter that belongs to this
 * program. So that PATH can stay as it is, the guest shows the tool in the
 * first directory there that it can cover with an overlay. Return the value
 * that PATH needs if there is none, else NULL.
 */
static char *send_tool(struct link *link, const char *cwd)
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
		if (can_cover(dir, cwd)) {
			send_string(link, MSG_TOOL, tool);
			send_string(link, MSG_TOOL_DIR, dir);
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
		send_string(link, MSG_ENV, *variable);
}

static void describe_user(struct job_settings *settings)
{
	int nr_groups;

	if (!geteuid()) {
		settings->uid = NOBODY;
		settings->gid = NOBODY;
		return;
	}
	settings->uid = geteuid();
	settings->gid = getegid();
	nr_groups = getgroups(MAX_GROUPS, settings->groups);
	settings->nr_groups = nr_groups < 0 ? 0 : nr_groups;
}

static uint64_t ignored_signals(void)
{
	struct sigaction action;
	uint64_t ignored = 0;

	for (int sig = 1; sig < NSIG; sig++)
		if (!sigaction(sig, NULL, &action) && action.sa_handler == SIG_IGN)
			ignored |= 1ULL << (sig - 1);
	return ignored;
}

void job_send(struct link *link, const struct options *options, const char *cwd)
{
	struct job_settings settings = {
		.ignored_signals = ignored_signals(),
		.umask = umask(0),
		.live_cwd = !options->command,
	};
	struct timespec now;

	send_arguments(link, options->command);
	send_environment(link, send_tool(link, cwd));
	send_string(link, MSG_CWD, cwd);
	send_scratch_directories(link, cwd);
	stdio_connect(link, &settings);

	if (options->user)
		describe_user(&settings);
	if (getentropy(settings.seed, sizeof(settings.seed)))
		die("cannot get random bytes for the guest");
	gethostname(settings.hostname, sizeof(settings.hostname) - 1);
	clock_gettime(CLOCK_REALTIME, &now);
	settings.now_sec = now.tv_sec;
	settings.now_nsec = now.tv_nsec;
	link_send(link, MSG_START, 0, &settings, sizeof(settings));
}
