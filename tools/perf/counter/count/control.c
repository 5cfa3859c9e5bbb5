// SPDX-License-Identifier: GPL-2.0
#include <ctype.h>
#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>
#include <sys/stat.h>

#include "count/control.h"
#include "util/command.h"
#include "util/util.h"

/* perf sends the NUL too, and its clients read five bytes. */
static const char answer[] = "ack\n";

/* For both reading and writing, so that the open does not wait and no client's close ends it. */
static int open_fifo(const char *path)
{
	struct stat status;
	int fd;

	if (!stat(path, &status) && !S_ISFIFO(status.st_mode))
		die("--control: %s is not a FIFO; make one with mkfifo", path);
	fd = open(path, O_RDWR | O_NONBLOCK | O_CLOEXEC);
	if (fd < 0)
		die("--control: cannot open the FIFO %s: %m", path);
	return fd;
}

static int take_fd(const char *text, int wrong_mode)
{
	int fd = parse_number("--control", text, 0, INT_MAX), flags = fcntl(fd, F_GETFL);

	if (flags < 0 || (flags & O_ACCMODE) == wrong_mode)
		die("--control: descriptor %d is not open for %s", fd,
		    wrong_mode == O_WRONLY ? "reading" : "writing");
	return fd;
}

void control_open(struct control *control, const char *how)
{
	char *copy = xstrdup(how), *second = copy, *kind = strsep(&second, ":");
	char *first = strsep(&second, ",");
	bool fifo = !strcmp(kind, "fifo");

	if (!first || (!fifo && strcmp(kind, "fd")))
		die("--control takes fifo:COMMANDS[,ANSWERS] or fd:N[,N], not '%s'", how);
	*control = (struct control){ .wanted = true, .answers = -1 };
	control->commands = fifo ? open_fifo(first) : take_fd(first, O_WRONLY);
	if (second)
		control->answers = fifo ? open_fifo(second) : take_fd(second, O_RDONLY);
	free(copy);
}

/* False if the word is no command, or not yet. */
static bool obey(const struct control *control, void (*turn)(void *arg, bool on), void *arg)
{
	if (!strcmp(control->word, "enable") || !strcmp(control->word, "disable"))
		turn(arg, control->word[0] == 'e');
	else if (strcmp(control->word, "ping"))
		return false;

	/* A client may leave the answers unread, or be gone. */
	if (control->answers >= 0 &&
	    write(control->answers, answer, sizeof(answer)) < 0 &&
	    errno != EAGAIN && errno != EPIPE)
		note("--control: cannot acknowledge a command: %m");
	return true;
}

void control_serve(struct control *control, void (*turn)(void *arg, bool on), void *arg)
{
	char bytes[PIPE_BUF];
	ssize_t size = read(control->commands, bytes, sizeof(bytes));

	if (!size || (size < 0 && errno != EAGAIN && errno != EINTR))
		control->commands = -1;

	/* Clients end a command with a newline, a NUL, both or nothing. */
	for (ssize_t i = 0; i < size; i++) {
		bool ends = !bytes[i] || isspace((unsigned char)bytes[i]);

		if (!ends && control->length < sizeof(control->word) - 1)
			control->word[control->length++] = bytes[i];
		control->word[control->length] = '\0';
		if (ends && control->length)
			note("--control: '%s' is not a command; write enable, disable or ping",
			     control->word);
		if (ends || obey(control, turn, arg))
			control->length = 0;
	}
}
