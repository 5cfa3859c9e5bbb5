/* SPDX-License-Identifier: GPL-2.0 */
/* The gate's own child processes. */
#ifndef GATE_CHILD_H
#define GATE_CHILD_H

#include <sys/types.h>

#include "util/containers.h"

/* As fork(), but the child ends with its parent, and a failure is fatal. */
pid_t child_start(void);

/* Wait for @pid, or for any child if it is -1, and set it. Return the status as a shell does. */
int child_wait(pid_t *pid);

/* Run a program in @directory, with no input and with its output in @out. Return its status. */
int child_run(const char *directory, const char *const *words, int out);

/* Return a file in memory, for a child to write to. */
int child_file(void);

/* Return what is in such a file, followed by a NUL, and close it. */
struct buffer child_file_take(int fd);

#endif /* GATE_CHILD_H */
