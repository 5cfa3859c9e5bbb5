/* SPDX-License-Identifier: GPL-2.0 */
/* The threads and processes of the recorded machine. Those that are long gone are forgotten. */
#ifndef SYMBOLS_TASKS_H
#define SYMBOLS_TASKS_H

#include <stdbool.h>

#include "symbols/space.h"
#include "util/containers.h"

/* A thread is still sampled after its EXIT record, but not after so many more. */
#define NR_LINGERING	4096

/* What a thread was called for a time. Outlives the thread. */
struct thread_name {
	const char *comm;
	const char *label;	/* "TID:COMM" */
};

/* Zeroed, it is empty. */
struct tasks {
	struct hash threads;
	struct hash processes;
	struct process *last;		/* that was looked up */
	struct thread *recent[64];	/* likewise, by the low bits of their tids */
	struct hash names;
	struct strings strings;
	uint64_t nr_exits;
	uint32_t lingering[NR_LINGERING];
};

struct space *tasks_space(struct tasks *tasks, uint32_t pid);
const struct thread_name *tasks_name(struct tasks *tasks, uint32_t pid, uint32_t tid,
				     bool with_tid);
const char *tasks_label(struct tasks *tasks, uint32_t tid, const char *comm);
void tasks_rename(struct tasks *tasks, uint32_t pid, uint32_t tid, const char *comm);
void tasks_fork(struct tasks *tasks, uint32_t pid, uint32_t tid, uint32_t parent_tid);
void tasks_exit(struct tasks *tasks, uint32_t tid);
void tasks_free(struct tasks *tasks);

#endif /* SYMBOLS_TASKS_H */
