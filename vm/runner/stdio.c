// SPDX-License-Identifier: GPL-2.0
/* Give the command standard streams that behave as ours do. */
#include <errno.h>
#include <fcntl.h>
#include <stdlib.h>
#include <sys/stat.h>
#include <unistd.h>

#include "runner.h"

static const char *const names[NR_STREAMS] = { "input", "output", "error" };

static enum stdio_kind kinds[NR_STREAMS];
static char *stdin_path;
static int terminal = -1;
static struct termios saved_termios;
static bool terminal_is_raw;

static bool same_file(int fd, const char *path)
{
	struct stat a, b;

	return !fstat(fd, &a) && !stat(path, &b) && a.st_dev == b.st_dev && a.st_ino == b.st_ino;
}

/*
 * A pipe hands over a file in pieces whose sizes vary from run to run, and the
 * reader's instruction count with them. So the guest opens the file if it can.
 */
static bool find_stdin_file(void)
{
	struct stat st;

	if (fstat(STDIN_FILENO, &st) || !S_ISREG(st.st_mode))
		return false;
	stdin_path = realpath("/proc/self/fd/0", NULL);
	return stdin_path && !path_is_guests(stdin_path) && !access(stdin_path, R_OK) &&
	       same_file(STDIN_FILENO, stdin_path);
}

/* Call this before anything is opened: it also fills closed descriptors. */
void stdio_inspect(void)
{
	for (int fd = 0; fd < NR_STREAMS; fd++) {
		kinds[fd] = fcntl(fd, F_GETFD) < 0 ? STDIO_CLOSED : STDIO_STREAM;
		if (kinds[fd] == STDIO_CLOSED && open("/dev/null", O_RDWR) < 0)
			die("/dev/null");
	}

	/* The command can tell that they are one, and a terminal keeps their order. */
	if (kinds[STDOUT_FILENO] && kinds[STDERR_FILENO] &&
	    same_file(STDOUT_FILENO, "/proc/self/fd/2"))
		kinds[STDERR_FILENO] = STDIO_AS_OUTPUT;

	for (int fd = STDOUT_FILENO; fd < NR_STREAMS && terminal < 0; fd++) {
		if (!tcgetattr(fd, &saved_termios)) {
			kinds[fd] = STDIO_TERMINAL;
			terminal = fcntl(fd, F_DUPFD_CLOEXEC, NR_STREAMS);
		}
	}

	if (kinds[STDOUT_FILENO] == STDIO_TERMINAL && tcgetpgrp(STDIN_FILENO) == getpgrp())
		kinds[STDIN_FILENO] = STDIO_TERMINAL;
	else if (find_stdin_file())
		kinds[STDIN_FILENO] = STDIO_FILE;
}

void stdio_restore_terminal(void)
{
	if (terminal_is_raw)
		tcsetattr(terminal, TCSADRAIN, &saved_termios);
	terminal_is_raw = false;
}

/* Of the two terminals in a row, only one may echo, edit and add carriage returns. */
static void connect_terminal(struct job_settings *settings)
{
	struct termios raw = saved_termios;

	ioctl(terminal, TIOCGWINSZ, &settings->window);
	settings->termios = saved_termios;
	if (kinds[STDIN_FILENO] != STDIO_TERMINAL) {
		settings->termios.c_oflag &= ~OPOST;
		return;
	}
	cfmakeraw(&raw);
	terminal_is_raw = !tcsetattr(terminal, TCSADRAIN, &raw);
	atexit(stdio_restore_terminal);
}

/* Reading the terminal would stop a background job, though the command may never read. */
static bool input_is_out_of_reach(void)
{
	pid_t foreground = tcgetpgrp(STDIN_FILENO);

	return (foreground > 0 && foreground != getpgrp()) ||
	       (fcntl(STDIN_FILENO, F_GETFL) & O_ACCMODE) == O_WRONLY;
}

/* A program's work depends on what its streams are, so make them the same for any caller. */
void stdio_make_repeatable(void)
{
	terminal = -1;
	kinds[STDOUT_FILENO] = STDIO_STREAM;
	kinds[STDERR_FILENO] = STDIO_STREAM;
	if (kinds[STDIN_FILENO] != STDIO_FILE)
		kinds[STDIN_FILENO] = STDIO_STREAM;
}

/*
 * Fill @streams with descriptors for QEMU. We keep none but standard error, so that the
 * other end of a pipe notices when the command closes it.
 */
void stdio_hand_over(int *streams)
{
	int nothing = open("/dev/null", O_RDWR | O_CLOEXEC);

	if (kinds[STDIN_FILENO] == STDIO_STREAM && input_is_out_of_reach())
		dup2(nothing, STDIN_FILENO);
	for (int fd = 0; fd < NR_STREAMS; fd++) {
		streams[VMHOST_INPUT + fd] = -1;
		if (kinds[fd] != STDIO_STREAM)
			continue;
		streams[VMHOST_INPUT + fd] = dup(fd);
		if (streams[VMHOST_INPUT + fd] < 0 ||
		    (fd != STDERR_FILENO && dup2(nothing, fd) < 0))
			die("cannot pass on standard %s", names[fd]);
	}
	close(nothing);
}

void stdio_connect(struct link *link, struct job_settings *settings)
{
	for (int fd = 0; fd < NR_STREAMS; fd++)
		settings->stdio[fd] = kinds[fd];
	if (terminal >= 0)
		connect_terminal(settings);

	if (kinds[STDIN_FILENO] == STDIO_FILE) {
		link_send(link, MSG_STDIN_FILE, 0, stdin_path, strlen(stdin_path));
		settings->stdin_offset = lseek(STDIN_FILENO, 0, SEEK_CUR);
	} else if (kinds[STDIN_FILENO] == STDIO_TERMINAL) {
		link_add_source(link, STDIN_FILENO, STDIN_FILENO);
	}
	/* The link closes what it is given, and we may still have something to say. */
	for (int fd = STDOUT_FILENO; fd < NR_STREAMS; fd++)
		if (kinds[fd] == STDIO_TERMINAL)
			link_add_sink(link, fd, dup(fd));
}

void stdio_send_window(struct link *link)
{
	struct winsize window;

	if (!ioctl(terminal, TIOCGWINSZ, &window))
		link_send(link, MSG_RESIZE, 0, &window, sizeof(window));
}

/* Leave an input file where the command left it. Return false if the terminal lost data. */
bool stdio_finish(const struct link *link, const struct job_result *result)
{
	bool whole = true;

	if (kinds[STDIN_FILENO] == STDIO_FILE)
		lseek(STDIN_FILENO, result->stdin_offset, SEEK_SET);
	for (int fd = 0; fd < NR_STREAMS; fd++) {
		if (link->streams[fd].error) {
			warnx("standard %s: %s", names[fd], strerror(link->streams[fd].error));
			whole = false;
		}
	}
	return whole;
}
