/* SPDX-License-Identifier: GPL-2.0 */
/* Running the command under perf-counter-vm, and what that reports. */
#ifndef GATE_GUEST_H
#define GATE_GUEST_H

#include "util/containers.h"

/* Each section is followed by a NUL. vm/runner/report.c has their formats. */
struct guest_report {
	struct buffer settings, files, code, regions;
};

/* @arguments, an array of strings, will be perf-counter-vm's. */
void guest_add_option(struct buffer *arguments, const char *option, const char *value);

/* Return the exit status. Only if that is 0 is there a @report. */
int guest_run(const struct buffer *arguments, char **command, struct guest_report *report);

#endif /* GATE_GUEST_H */
