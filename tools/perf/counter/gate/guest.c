// SPDX-License-Identifier: GPL-2.0
#include <fcntl.h>
#include <libgen.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#include "gate/child.h"
#include "gate/guest.h"
#include "util/util.h"

#define LAUNCHER	"perf-counter-vm"
#define OUT_OF_STEP	LAUNCHER " gave no report; install the one that came with this perf-counter"

void guest_add_word(struct buffer *words, const char *word)
{
	buffer_add(words, &word, sizeof(word));
}

void guest_add_option(struct buffer *arguments, const char *option, const char *value)
{
	guest_add_word(arguments, option);
	guest_add_word(arguments, value);
}

static __noreturn void execute(const struct buffer *arguments, char **command, int report)
{
	char *self = realpath("/proc/self/exe", NULL);
	struct buffer words = {};

	guest_add_word(&words, LAUNCHER);
	/* The next run would choose the same random names, and find them taken. */
	guest_add_word(&words, "--discard-tmp");
	/* A copy above 2, in case a standard stream is closed. */
	guest_add_option(&words, "--report-fd",
			 xasprintf("%d", fcntl(report, F_DUPFD, STDERR_FILENO + 1)));
	buffer_add(&words, arguments->data, arguments->size);
	guest_add_word(&words, "--");
	do
		guest_add_word(&words, *command);
	while (*command++);

	if (self)
		execv(xasprintf("%s/" LAUNCHER, dirname(self)), (char **)words.data);
	execvp(LAUNCHER, (char **)words.data);
	note("cannot run " LAUNCHER ", which the gate needs beside perf-counter or on PATH: %m");
	_exit(EXIT_TROUBLE);
}

static struct buffer read_section(FILE *file, const char *name)
{
	struct buffer section = {};
	char found[16];
	size_t size;

	if (fscanf(file, "%15s %zu%*c", found, &size) != 2 || strcmp(found, name) ||
	    fread(buffer_grow(&section, size + 1), 1, size, file) != size)
		die(OUT_OF_STEP);
	section.data[size] = '\0';
	section.size = size;
	return section;
}

static void read_report(FILE *file, struct guest_report *report)
{
	rewind(file);
	report->settings = read_section(file, "settings");
	report->files = read_section(file, "files");
	report->code = read_section(file, "code");
	report->jit = read_section(file, "jit");
	report->discarded = read_section(file, "discarded");
}

void guest_report_free(struct guest_report *report)
{
	buffer_free(&report->settings);
	buffer_free(&report->files);
	buffer_free(&report->code);
	buffer_free(&report->jit);
	buffer_free(&report->discarded);
}

/* A file on standard input is read again from its start. */
static void run_unseen(void)
{
	struct stat input;
	bool is_file = !fstat(STDIN_FILENO, &input) && S_ISREG(input.st_mode);

	if (!freopen(is_file ? "/proc/self/fd/0" : "/dev/null", "r", stdin) ||
	    !freopen("/dev/null", "w", stdout) || !freopen("/dev/null", "w", stderr))
		_exit(EXIT_TROUBLE);
}

static int launch(const struct buffer *arguments, char **command, bool is_unseen,
		  struct guest_report *report)
{
	FILE *file = allocated(fdopen(child_file(), "r"));
	pid_t pid = child_start();
	int status;

	if (!pid && is_unseen)
		run_unseen();
	if (!pid)
		execute(arguments, command, fileno(file));
	status = child_wait(&pid);
	*report = (struct guest_report){};
	/* A command that fails has a report, and a launcher that fails has none. */
	if (!status || lseek(fileno(file), 0, SEEK_END))
		read_report(file, report);
	fclose(file);
	return status;
}

int guest_run(const struct buffer *arguments, char **command, struct guest_report *report)
{
	int status = launch(arguments, command, false, report);

	if (report->discarded.size)
		note("the gate keeps no temporary file, such as %s", report->discarded.data);
	if (status)
		guest_report_free(report);
	return status;
}

bool guest_try_slow_clock(const struct buffer *arguments, char **command,
			  struct guest_report *report)
{
	struct buffer all = {};

	buffer_add(&all, arguments->data, arguments->size);
	guest_add_word(&all, "--slow-clock");
	launch(&all, command, true, report);
	buffer_free(&all);
	if (report->code.size)
		return true;
	guest_report_free(report);
	return false;
}
