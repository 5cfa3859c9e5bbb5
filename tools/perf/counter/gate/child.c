// SPDX-License-Identifier: GPL-2.0
#include <fcntl.h>
#include <signal.h>
#include <stdlib.h>
#include <sys/mman.h>
#include <sys/prctl.h>
#include <sys/wait.h>
#include <unistd.h>

#include "gate/child.h"
#include "util/util.h"

pid_t child_start(void)
{
	pid_t pid;

	/* If it is ignored, the exit status is lost. */
	signal(SIGCHLD, SIG_DFL);
	fflush(NULL);
	pid = fork();
	if (pid < 0)
		die("cannot start a process: %m");
	if (!pid)
		prctl(PR_SET_PDEATHSIG, SIGKILL);
	return pid;
}

int child_wait(pid_t *pid)
{
	int status;

	*pid = waitpid(*pid, &status, 0);
	if (*pid < 0)
		die("cannot wait for a process: %m");
	return WIFSIGNALED(status) ? 128 + WTERMSIG(status) : WEXITSTATUS(status);
}

int child_run(const char *directory, const char *const *words, int out)
{
	pid_t pid = child_start();

	if (pid)
		return child_wait(&pid);
	dup2(open("/dev/null", O_RDONLY | O_CLOEXEC), STDIN_FILENO);
	dup2(out, STDOUT_FILENO);
	if (!chdir(directory))
		execvp(words[0], (char **)words);
	die("cannot run %s in %s: %m", words[0], directory);
}

int child_file(void)
{
	int first = memfd_create("gate", MFD_CLOEXEC);
	/* A copy above 2, in case a standard stream is closed. */
	int fd = first < 0 ? first : fcntl(first, F_DUPFD_CLOEXEC, STDERR_FILENO + 1);

	if (fd < 0)
		die("cannot make a file in memory: %m");
	close(first);
	return fd;
}

struct buffer child_file_take(int fd)
{
	size_t size = lseek(fd, 0, SEEK_END);
	struct buffer contents = {};
	FILE *file = allocated(fdopen(fd, "r"));

	rewind(file);
	if (fread(buffer_grow(&contents, size + 1), 1, size, file) != size)
		die("cannot read a file in memory: %m");
	contents.data[--contents.size] = '\0';
	fclose(file);
	return contents;
}
