// SPDX-License-Identifier: GPL-2.0
/* The guest's console log, and what in it makes a run fail. */
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

#include "runner.h"

/* Machine check, bad page, oops, warning and soft lockup. */
#define BAD_TAINTS	(1 << 4 | 1 << 5 | 1 << 7 | 1 << 9 | 1 << 14)

/* Not every complaint taints the kernel. */
static const char *const complaints[] = {
	"WARNING:",
	"BUG:",
	"UBSAN:",
	"Kernel panic",
	"INFO: task",
	"INFO: trying to register non-static key",
	"NMI received for unknown reason",
	"unchecked MSR access error",
	"No irq handler for vector",
	NULL
};

/* What a kernel with mitigations says of the processor, as it boots. */
static const char *const notices[] = {
	"RETBleed: WARNING:",
	"Speculative Return Stack Overflow: WARNING:",
	"Spectre V2 : WARNING:",
	NULL
};

static bool holds_any(const char *line, const char *const *texts)
{
	while (*texts && !strstr(line, *texts))
		texts++;
	return *texts;
}

static FILE *log_open(int log)
{
	FILE *file = fdopen(dup(log), "r");

	if (!file)
		die("cannot read the guest's log");
	rewind(file);
	return file;
}

static char *find_line(int log, const char *const *texts, const char *const *exceptions)
{
	FILE *file = log_open(log);
	char *line = NULL;
	bool found = false;
	size_t size;

	while (!found && getline(&line, &size, file) > 0)
		found = holds_any(line, texts) && !holds_any(line, exceptions);
	fclose(file);
	return found ? line : NULL;
}

bool kernel_complained(int log, unsigned int taint)
{
	return taint & BAD_TAINTS || find_line(log, complaints, notices);
}

/*
 * Return NULL if the guest's memory was enough. If not, return the name of the first
 * process that was killed, or "". The limit of a cgroup is the command's own affair.
 */
const char *log_lack_of_memory(int log)
{
	char *line = find_line(log, (const char *[]){ "Out of memory", NULL }, notices);
	char *start = line ? strstr(line, "Killed process") : NULL, *end;

	start = start ? strchr(start, '(') : NULL;
	end = start ? strstr(start, ") total-vm") : NULL;
	if (!end)
		return line ? "" : NULL;
	*end = '\0';
	return start + 1;
}

void log_show(int log)
{
	FILE *file = log_open(log);
	char *line = NULL;
	size_t size;

	while (getline(&line, &size, file) > 0)
		fprintf(stderr, "%.*s\n", (int)strcspn(line, "\r\n"), line);
	free(line);
	fclose(file);
}
