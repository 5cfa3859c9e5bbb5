/* SPDX-License-Identifier: GPL-2.0 */
/*
 * The user mode of a thread that is off the CPU, as another thread reads it.
 *
 * Nothing keeps that thread from running meanwhile, so the caller has each record written
 * only if it has not. Nor may a thread hold up the reader: a page that would have to
 * come from a file or a userfaultfd is not read.
 */
#ifndef _PERF_COUNTER_SAMPLE_REMOTE_H
#define _PERF_COUNTER_SAMPLE_REMOTE_H

#include <linux/ptrace.h>

#include "core/counter.h"
#include "sample/site.h"

struct perf_counter_remote {
	struct perf_counter_instance *inst;
	struct perf_counter_remote_user user;
	struct perf_counter_state_event state;
	struct pt_regs regs;
	struct perf_counter_stack *image;	/* of what has been sent */
	bool may_send_stack;
	bool notify;			/* the ring's reader is to be told */
	u64 frames[PERF_COUNTER_MAX_FRAMES];
};

/* Has @size bytes at @data written for @address. Returns false if they were not. */
typedef bool (*perf_counter_send_fn)(struct perf_counter_remote *remote, unsigned long address,
				     const void *data, unsigned int size);

/* For the owner of the context of @inst */
bool perf_counter_remote_begin(struct perf_counter_remote *remote,
			       struct perf_counter_instance *inst);
bool perf_counter_remote_has_news(const struct perf_counter_remote *remote);
bool perf_counter_remote_write_stack(struct perf_counter_remote *remote, unsigned long address,
				     const void *data, unsigned int size);
void perf_counter_remote_write_state(struct perf_counter_remote *remote);

/* In between, with the mmap_lock of the thread's @mm held */
size_t perf_counter_remote_plan(struct perf_counter_remote *remote, struct mm_struct *mm);
void perf_counter_remote_read(struct perf_counter_remote *remote, struct mm_struct *mm,
			      perf_counter_send_fn send);

/* Afterwards */
void perf_counter_remote_end(struct perf_counter_remote *remote);

#endif /* _PERF_COUNTER_SAMPLE_REMOTE_H */
