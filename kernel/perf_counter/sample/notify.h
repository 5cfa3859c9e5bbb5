/* SPDX-License-Identifier: GPL-2.0 */
/*
 * Telling the reader: poll() and signals. An overflow may come in an NMI or under
 * any lock, so it only sets a bit, and irq_work does the waking.
 */
#ifndef _PERF_COUNTER_SAMPLE_NOTIFY_H
#define _PERF_COUNTER_SAMPLE_NOTIFY_H

#include <linux/poll.h>

#include "core/counter.h"

void perf_counter_notify(struct perf_counter_instance *inst, bool spent);
void perf_counter_notify_readers(struct perf_counter *output);
void perf_counter_notify_end(struct perf_counter *counter);
__poll_t perf_counter_poll(struct file *file, struct poll_table_struct *wait);
void perf_counter_notify_init(struct perf_counter *counter);
void perf_counter_notify_sync(struct perf_counter *output);

#endif /* _PERF_COUNTER_SAMPLE_NOTIFY_H */
