// SPDX-License-Identifier: GPL-2.0
/* --repeatable: fixed values in place of all that a command takes from its caller. */
#include <ctype.h>
#include <errno.h>
#include <libgen.h>
#include <stdint.h>
#include <stdlib.h>
#include <sys/resource.h>
#include <sys/stat.h>
#include <unistd.h>

#include "runner.h"

#define MIB	(1 << 20)

static char *const fixed_variables[] = {
	"HOME=" FIXED_HOME,
	"LANG=C.UTF-8",
	"PATH=/usr/local/sbin:/usr/local/bin:/usr/sbin:/usr/bin:/sbin:/bin",
	/* Else a first run would compile, and leave less work for the next. */
	"PYTHONDONTWRITEBYTECODE=1",
	"TZ=UTC0",
};

static bool is_program(const char *path)
{
	struct stat st;

	return !stat(path, &st) && S_ISREG(st.st_mode) && !access(path, X_OK);
}

/*
 * Search the caller's PATH. The result becomes argv[0], from which an interpreter
 * finds its library, so it is spelled the same way however PATH spells it.
 */
static char *find_program(char *name, const char *cwd)
{
	char *rest = format("%s", getenv("PATH") ?: DEFAULT_PATH), *entry;

	/* The guest has ours on any PATH. */
	if (strchr(name, '/') || !strcmp(name, "perf-counter"))
		return name;
	while ((entry = strsep(&rest, ":"))) {
		char *dir = real_directory(*entry ? entry : "."), *path;

		path = dir ? format("%s/%s", dir, name) : NULL;
		if (path && is_program(path))
			return strcmp(cwd, "/") && path_within(dir, cwd) ?
			       format(".%s", path + strlen(cwd)) : path;
	}
	errno = ENOENT;
	err(EXIT_NOT_FOUND, "%s", name);
}

static void fix_environment(const struct list *passed)
{
	int failed = clearenv();

	for (size_t i = 0; i < ARRAY_SIZE(fixed_variables); i++)
		failed |= putenv(fixed_variables[i]);
	for (size_t i = 0; i < passed->count; i++)
		failed |= putenv(passed->items[i]);
	if (failed)
		die("cannot set the environment");
}

static void fix_process(struct process_state *state)
{
	*state = (struct process_state){ .umask = 022 };
	for (int i = 0; i < NR_LIMITS; i++)
		state->limits[i] = (struct limit){ RLIM_INFINITY, RLIM_INFINITY };
	state->limits[RLIMIT_STACK].soft = 8 * MIB;
	state->limits[RLIMIT_NOFILE].soft = 1024;
	state->limits[RLIMIT_CORE].soft = 0;
}

/* A name goes on with such a byte. */
static bool is_in_name(char byte)
{
	return isalnum((unsigned char)byte) || byte & 0x80 || (byte && strchr("._-", byte));
}

/* Whether a path starts at @at in @word. It may follow an option, as in "-I/src". */
static bool starts_path(const char *word, const char *at)
{
	const char *start = at;

	while (start > word && (is_in_name(start[-1]) || start[-1] == '/'))
		start--;
	return start == at || *start == '-' || !strncmp(start, "///", 3);
}

static bool mentions(char **words, const char *path)
{
	for (; path && *path && *words; words++)
		for (const char *at = *words; (at = strstr(at, path)); at++)
			if (starts_path(*words, at) && !is_in_name(at[strlen(path)]))
				return true;
	return false;
}

/* A command that is told where it runs must find itself there. */
static bool can_hide_cwd(char **command, const char *cwd, const char *pwd)
{
	return !path_is_guests(cwd) && !path_within("/tmp", cwd) &&
	       !path_within("/var/tmp", cwd) && !getenv("PWD") &&
	       !mentions(command, cwd) && !mentions(environ, cwd) &&
	       !mentions(command, pwd) && !mentions(environ, pwd);
}

/* This replaces our own environment, so call it when nothing else needs that. */
void repeatable_prepare(struct options *options, const char *cwd, struct process_state *process)
{
	const char *pwd = getenv("PWD");

	options->command[0] = find_program(options->command[0], cwd);
	fix_environment(&options->variables);
	fix_process(process);
	options->neutral_cwd = options->report_fd >= 0 && can_hide_cwd(options->command, cwd, pwd);
}

static const char *add_identity(const char *list, const char *path)
{
	struct stat st;

	if (stat(path, &st) || !S_ISREG(st.st_mode))
		return list;
	return format("%s%ju-%ju:", list, (uintmax_t)st.st_dev, (uintmax_t)st.st_ino);
}

/* Another run may make the file, or replace it, while ours goes on. */
static const char *add_place(const char *list, const char *path)
{
	char *real = realpath(path, NULL) ?: format("%s", path);
	const char *name = basename(format("%s", real));
	struct stat st;

	if ((!stat(path, &st) && !S_ISREG(st.st_mode)) || stat(dirname(real), &st))
		return list;
	list = format("%s%ju-%ju-", list, (uintmax_t)st.st_dev, (uintmax_t)st.st_ino);
	for (; *name; name++)
		list = format("%s%02x", list, (unsigned char)*name);
	return format("%s:", list);
}

/* For QEMU: the files of --hide, and those that the caller has made for our output. */
const char *repeatable_hidden_files(const struct options *options)
{
	const char *list = add_identity(add_identity("", "/proc/self/fd/1"), "/proc/self/fd/2");

	for (size_t i = 0; i < options->hidden.count; i++)
		list = add_place(add_identity(list, options->hidden.items[i]),
				 options->hidden.items[i]);
	return list;
}
