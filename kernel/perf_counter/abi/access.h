/* SPDX-License-Identifier: GPL-2.0 */
/*
 * Who may count what. Documentation/perf_counter/security.rst gives the reasons.
 */
#ifndef _PERF_COUNTER_ABI_ACCESS_H
#define _PERF_COUNTER_ABI_ACCESS_H

#include "core/counter.h"

extern int perf_counter_paranoid;	/* 0 until the administrator sets it */

int perf_counter_paranoid_level(void);
int perf_counter_may_open(const struct perf_counter_hw_event *event, bool on_thread,
			  enum perf_counter_reason *why);
int perf_counter_may_watch(const struct perf_counter *counter, struct task_struct *task,
			   enum perf_counter_reason *why);
bool perf_counter_may_attach(const struct perf_counter *counter, struct task_struct *task);
void perf_counter_note_opener(struct perf_counter *counter);
bool perf_counter_is_forced(const struct perf_counter *counter);

#endif /* _PERF_COUNTER_ABI_ACCESS_H */
