// SPDX-License-Identifier: GPL-2.0
#include <stdlib.h>
#include <string.h>
#include <sys/socket.h>
#include <sys/stat.h>
#include <unistd.h>

#include "gate/checkout.h"
#include "gate/child.h"
#include "gate/git.h"
#include "gate/paths.h"
#include "util/util.h"

#define WORDS(...)	((const char *const []){ __VA_ARGS__, NULL })

/* What ends a path in a command for the shell */
#define DELIMITERS	" \t\n'\";&|<>():,"

#define PYTHON_CACHE	"/__pycache__/"

static int remove_tree(const char *path)
{
	return child_run("/", WORDS("rm", "-rf", "--", path), STDERR_FILENO);
}

/* It waits until our end of the socket is closed, which no signal can prevent. */
static void start_cleaner(struct checkout *checkout)
{
	int ends[2];
	char byte;
	pid_t pid = socketpair(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0, ends) ? -1 : fork();

	if (pid < 0)
		die("cannot start a process: %m");
	close(ends[!pid]);
	checkout->cleaner = ends[1];
	if (pid)
		return;
	setsid();
	_exit(read(ends[0], &byte, 1) || remove_tree(checkout->temporary));
}

void checkout_close(const struct checkout *checkout)
{
	char byte;

	/* The cleaner's end closes when it has finished. */
	if (shutdown(checkout->cleaner, SHUT_WR) || read(checkout->cleaner, &byte, 1))
		note("cannot remove %s: %m", checkout->temporary);
	close(checkout->cleaner);
}

char *checkout_place_of(const struct checkout *checkout, const char *path)
{
	char *real = realpath(path, NULL), *place = NULL;

	if (real && path_below(real, checkout->top))
		place = xasprintf("%s%s", checkout->copy, path_below(real, checkout->top));
	free(real);
	return place;
}

static void make_temporary(struct checkout *checkout)
{
	const char *given = getenv("TMPDIR");
	char *parent = realpath(given && *given ? given : "/tmp", NULL);

	if (!parent)
		die("cannot use TMPDIR: %m");
	/* A copy must not hold itself. */
	checkout->temporary = xasprintf("%s/perf-counter-gate.XXXXXX",
					path_below(parent, checkout->top) ? "/var/tmp" : parent);
	if (!mkdtemp(checkout->temporary))
		die("cannot create %s: %m", checkout->temporary);
	free(parent);
}

void checkout_open(struct checkout *checkout)
{
	checkout->top = git_find_top();
	checkout->commit = git_find_commit(checkout->top, checkout->revision);
	if (!checkout->commit)
		die("--against: this repository has no commit '%s'; in a shallow clone, fetch it",
		    checkout->revision);
	make_temporary(checkout);
	start_cleaner(checkout);
	/* The extra level takes what a build puts beside its sources. */
	checkout->copy = xasprintf("%s/build/%s", checkout->temporary,
				   *basename(checkout->top) ? basename(checkout->top) : "root");
	checkout->directory = checkout_place_of(checkout, ".");
	if (!checkout->directory)
		die("--against: the current directory is not in %s", checkout->top);
}

static void copy_shared(const struct checkout *checkout, const char *path)
{
	char *place = checkout_place_of(checkout, path);

	if (!place || !strcmp(place, checkout->copy))
		die("--share: there is no %s within %s", path, checkout->top);
	remove_tree(place);
	path_make_parents(place);
	if (child_run(".", WORDS("cp", "-RH", "--", path, place), STDERR_FILENO))
		die("--share: cannot copy %s", path);
	free(place);
}

static void make_copy(const struct checkout *checkout, bool of_revision)
{
	const char **shared = (const char **)checkout->shared.data;
	char *parent = xasprintf("%s/build", checkout->temporary);

	if (remove_tree(parent))
		die("cannot remove the earlier build in %s", parent);
	if (of_revision)
		git_copy_commit(checkout->top, checkout->commit, checkout->copy);
	else
		git_copy_work(checkout->top, checkout->copy);
	for (size_t i = 0; i < buffer_count(&checkout->shared, char *); i++)
		copy_shared(checkout, shared[i]);
	path_make_parents(checkout->directory);
	mkdir(checkout->directory, 0777);
	free(parent);
}

/* Whether @path is in the user's checkout, and the copy has something else in its place. */
static bool has_other_copy(const struct checkout *checkout, const char *path)
{
	char *own = checkout_place_of(checkout, path);
	bool differs = own && !path_below(path, checkout->temporary) && !access(own, F_OK) &&
		       path_checksum(own) != path_checksum(path);

	free(own);
	return differs;
}

/* Whether a path may start at @at: as a word, after '=' or a quote, or after an option like -I. */
static bool starts_path(const char *command, const char *at)
{
	return at == command || strchr(DELIMITERS "=", at[-1]) ||
	       (at - command >= 2 && at[-2] == '-');
}

/* A build that names the user's sources would make the same program twice. */
static void refuse_stray_build(const struct checkout *checkout)
{
	size_t length = strlen(checkout->top);

	for (const char *at = checkout->build; (at = strstr(at, checkout->top)); at += length) {
		char *path = allocated(strndup(at, length + strcspn(at + length, DELIMITERS)));
		char *own = checkout_place_of(checkout, path);
		struct stat st;
		bool is_directory = own && !stat(own, &st) && S_ISDIR(st.st_mode);

		if (starts_path(checkout->build, at) &&
		    (is_directory || has_other_copy(checkout, path)))
			die("--build names %s, and not its copy; name it by a relative path", path);
		free(own);
		free(path);
	}
}

void checkout_build(const struct checkout *checkout, bool of_revision)
{
	const char *what = of_revision ? checkout->revision : "your files";
	int status;

	note("%s %s in %s", checkout->build ? "building" : "running", what, checkout->directory);
	make_copy(checkout, of_revision);
	if (!checkout->build)
		return;
	refuse_stray_build(checkout);
	/* Standard output may be the JSON's. */
	status = child_run(checkout->directory, WORDS("sh", "-c", checkout->build), STDERR_FILENO);
	if (status)
		die("the build of %s failed with status %d, so nothing was compared\n"
		    "The copy lacks the files that git %s; --share PATH adds one.", what, status,
		    of_revision ? "did not track then" : "ignores");
}

/* Python opens DIR/__pycache__/NAME.*.pyc in place of DIR/NAME.py. The caller frees the result. */
static char *source_of(const char *path)
{
	const char *cache = strstr(path, PYTHON_CACHE), *name = basename(path);

	if (!cache)
		return xstrdup(path);
	return xasprintf("%.*s/%.*s.py", (int)(cache - path), path, (int)strcspn(name, "."), name);
}

void checkout_refuse_strays(const struct checkout *checkout, const struct buffer *files)
{
	for (size_t at = 0; at < files->size; at += strlen(files->data + at) + 1) {
		char *path = source_of(files->data + at);

		if (has_other_copy(checkout, path))
			die("the command opened %s, and not its copy; name it by a relative path",
			    path);
		free(path);
	}
}
