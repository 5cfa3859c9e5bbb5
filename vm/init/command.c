// SPDX-License-Identifier: GPL-2.0
/* Start the command as the host would have: its streams, identity and signals. */
#include <errno.h>
#include <fcntl.h>
#include <grp.h>
#include <pty.h>
#include <signal.h>
#include <stdio.h>
#include <sys/param.h>
#include <sys/resource.h>
#include <sys/stat.h>
#include <unistd.h>

#include "init.h"

#define FIRST_PID	1000
#define MAX_OPEN_FILES	(1 << 20)	/* the kernel's fs.nr_open */

static int duplicate(int fd)
{
	fd = fcntl(fd, F_DUPFD_CLOEXEC, NR_STREAMS);
	if (fd < 0)
		die("cannot copy a descriptor");
	return fd;
}

static void connect_terminal(struct link *link, int stream, int fd)
{
	fcntl(fd, F_SETFL, O_NONBLOCK);
	if (stream == STDIN_FILENO)
		link_add_sink(link, stream, fd);
	else
		link_add_source(link, stream, fd);
}

/* The command must own its terminal to open it again as /dev/stdout. */
static int give_away(int fd, const struct identity *user)
{
	if (fchown(fd, user->uid, user->gid))
		die("cannot give the terminal to user %u", user->uid);
	return fd;
}

static int open_terminal(struct command *command, const struct job_settings *settings)
{
	int slave;

	if (command->terminal < 0) {
		if (openpty(&command->terminal, &slave, NULL, &settings->termios,
			    &settings->window))
			die("cannot make a terminal");
		fcntl(command->terminal, F_SETFD, FD_CLOEXEC);
		fcntl(slave, F_SETFD, FD_CLOEXEC);
		return slave;
	}
	slave = ioctl(command->terminal, TIOCGPTPEER, O_RDWR | O_NOCTTY | O_CLOEXEC);
	if (slave < 0)
		die("cannot open the terminal");
	return slave;
}

static int open_stdin_file(struct command *command, const struct job *job)
{
	int fd = open(job->stdin_file, O_RDONLY | O_CLOEXEC);

	if (fd < 0 || lseek(fd, job->settings.stdin_offset, SEEK_SET) < 0)
		die("cannot read %s", job->stdin_file);
	command->stdin_file = fd;
	return duplicate(fd);
}

/* Fill @fds with the command's ends, and give ours to @link. */
static void open_streams(struct command *command, const struct job *job, struct link *link,
			 int fds[NR_STREAMS])
{
	const struct job_settings *settings = &job->settings;

	for (int i = 0; i < NR_STREAMS; i++) {
		switch (settings->stdio[i]) {
		case STDIO_STREAM:
			fds[i] = host_take_stream(VMHOST_INPUT + i);
			break;
		case STDIO_TERMINAL:
			fds[i] = give_away(open_terminal(command, settings), job->user);
			connect_terminal(link, i, duplicate(command->terminal));
			break;
		case STDIO_FILE:
			fds[i] = open_stdin_file(command, job);
			break;
		case STDIO_AS_OUTPUT:
			fds[i] = duplicate(fds[STDOUT_FILENO]);
			break;
		default:
			fds[i] = -1;
		}
	}
}

/*
 * The boot uses up a varying number of pids, and printing a longer one takes
 * more instructions. A kernel without this file just keeps that variation.
 */
static void choose_pid(void)
{
	int fd = open("/proc/sys/kernel/ns_last_pid", O_WRONLY);

	if (fd >= 0) {
		dprintf(fd, "%d", FIRST_PID - 1);
		close(fd);
	}
}

static void take_streams(const int fds[NR_STREAMS], const struct job_settings *settings)
{
	setsid();
	for (int i = 0; i < NR_STREAMS; i++) {
		if (fds[i] < 0)
			close(i);
		else
			dup2(fds[i], i);
		if (settings->stdio[i] == STDIO_TERMINAL)
			ioctl(i, TIOCSCTTY, 0);
	}
}

static void take_signals(const struct process_state *process)
{
	sigset_t blocked;

	sigemptyset(&blocked);
	for (int sig = 1; sig < NSIG; sig++) {
		signal(sig, process->ignored_signals & SIGNAL_BIT(sig) ? SIG_IGN : SIG_DFL);
		if (process->blocked_signals & SIGNAL_BIT(sig))
			sigaddset(&blocked, sig);
	}
	sigprocmask(SIG_SETMASK, &blocked, NULL);
}

static void take_limits(const struct process_state *process)
{
	umask(process->umask);
	if (setpriority(PRIO_PROCESS, 0, process->nice))
		die("cannot take the caller's nice value");
	for (int i = 0; i < NR_LIMITS; i++) {
		rlim_t most = i == RLIMIT_NOFILE ? MAX_OPEN_FILES : RLIM_INFINITY;
		struct rlimit limit = {
			MIN(process->limits[i].soft, most), MIN(process->limits[i].hard, most)
		};

		if (setrlimit(i, &limit))
			die("cannot take the caller's resource limit %d", i);
	}
}

static void take_identity(const struct identity *user)
{
	if (setgroups(user->nr_groups, user->groups) || setgid(user->gid) || setuid(user->uid))
		die("cannot become user %u", user->uid);
}

/* This shares our memory until the exec. */
static void __attribute__((__noreturn__)) execute(const struct job *job, const int *fds)
{
	static char *no_variables;
	const char *name = job->argv.items[0];
	int status;

	take_streams(fds, &job->settings);
	take_limits(&job->settings.process);
	take_identity(job->user);
	take_signals(&job->settings.process);
	environ = job->env.items ?: &no_variables;
	execvp(name, job->argv.items);

	status = errno == ENOENT ? EXIT_NOT_FOUND : EXIT_NOT_RUN;
	dprintf(STDERR_FILENO, "perf-counter-vm: %.*s: %m%s\n", PATH_MAX, name,
		errno == ENOEXEC && sizeof(long) == 4 ?
		" (this kernel runs only 32-bit programs)" : "");
	_exit(status);
}

static pid_t spawn(const struct job *job, const int *fds)
{
	pid_t pid = vfork();

	if (!pid)
		execute(job, fds);
	if (pid < 0)
		die("cannot fork");
	return pid;
}

void command_start(struct command *command, const struct job *job, struct link *link)
{
	int fds[NR_STREAMS];

	*command = (struct command){ .terminal = -1, .stdin_file = -1 };
	open_streams(command, job, link, fds);
	choose_pid();

	command->pid = spawn(job, fds);

	for (int i = 0; i < NR_STREAMS; i++)
		if (fds[i] >= 0)
			close(fds[i]);
}
