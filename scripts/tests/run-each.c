// SPDX-License-Identifier: GPL-2.0
/*
 * Usage: run-each [NAME=VALUE | PROGRAM]...
 *
 * Runs test programs one after another, so that one boot serves them all. A
 * setting applies to the programs after it. The output of each stands between
 *
 *	@begin PROGRAM
 *	@end STATUS MILLISECONDS
 *
 * for scripts/judge to read.
 */
#include <err.h>
#include <fnmatch.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/wait.h>
#include <time.h>
#include <unistd.h>

static long long milliseconds(void)
{
	struct timespec now;

	clock_gettime(CLOCK_MONOTONIC, &now);
	return now.tv_sec * 1000LL + now.tv_nsec / 1000000;
}

/* Returns the status as a shell would give it. */
static int run(const char *program)
{
	const char *filter = getenv("T") ?: "";
	pid_t pid = fork();
	int status;

	if (pid < 0)
		err(1, "fork");
	if (!pid) {
		if (!fnmatch("*.bats", program, 0))
			execlp("bats", "bats", "--tap", "--filter", filter, program, NULL);
		else
			execl(program, program, NULL);
		err(127, "%s", program);
	}
	if (waitpid(pid, &status, 0) < 0)
		err(1, "waitpid");
	return WIFEXITED(status) ? WEXITSTATUS(status) : 128 + WTERMSIG(status);
}

int main(int argc, char **argv)
{
	/* One stream keeps a complaint beside the test that made it. */
	if (dup2(STDOUT_FILENO, STDERR_FILENO) < 0)
		err(1, "dup2");

	for (int i = 1; i < argc; i++) {
		long long start = milliseconds();
		int status;

		if (strchr(argv[i], '=')) {
			if (putenv(argv[i]))
				err(1, "%s", argv[i]);
			continue;
		}
		dprintf(STDOUT_FILENO, "@begin %s\n", argv[i]);
		status = run(argv[i]);
		dprintf(STDOUT_FILENO, "\n@end %d %lld\n", status, milliseconds() - start);
	}
	return 0;
}
