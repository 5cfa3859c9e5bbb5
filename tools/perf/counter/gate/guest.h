/* SPDX-License-Identifier: GPL-2.0 */
/* Running the command under perf-counter-vm, and what that reports. */
#ifndef GATE_GUEST_H
#define GATE_GUEST_H

#include <stdbool.h>

#include "util/containers.h"

/* Each section is followed by a NUL. vm/runner/report.c has their formats. */
struct guest_report {
	struct buffer settings, files, code, jit, discarded;
};

/* @words is an array of strings. */
void guest_add_word(struct buffer *words, const char *word);

/* @arguments, an array of strings, will be perf-counter-vm's. */
void guest_add_option(struct buffer *arguments, const char *option, const char *value);

/* Return the exit status. Only if that is 0 is there a @report. */
int guest_run(const struct buffer *arguments, char **command, struct guest_report *report);

/*
 * Run it with a clock at half the speed, and with no output. What it writes to the current
 * directory is thrown away. Return whether there is a @report.
 */
bool guest_try_slow_clock(const struct buffer *arguments, char **command,
			  struct guest_report *report);

void guest_report_free(struct guest_report *report);

#endif /* GATE_GUEST_H */
