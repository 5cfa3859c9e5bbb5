/* SPDX-License-Identifier: GPL-2.0 */
/*
 * Telling the reader: poll() and signals. An overflow may come in an NMI or under
 * any lock, so it only sets a bit, and irq_work does the waking. The handler of an
 * ordinary interrupt saves that second interrupt, and wakes one reader as it ends.
 */
#ifndef _PERF_COUNTER_SAMPLE_NOTIFY_H
#define _PERF_COUNTER_SAMPLE_NOTIFY_H

#include <linux/poll.h>

#include "core/counter.h"
#include "core/cpu.h"

void perf_counter_notify(struct perf_counter_instance *inst, bool spent);
void perf_counter_notify_readers(struct perf_counter *output);
void perf_counter_notify_end(struct perf_counter *counter);
__poll_t perf_counter_poll(struct file *file, struct poll_table_struct *wait);
int perf_counter_fasync(int fd, struct file *file, int on);
void perf_counter_mute_readers(struct perf_counter *output);
void perf_counter_notify_init(struct perf_counter *counter);
void perf_counter_notify_sync(struct perf_counter *output);
void perf_counter_wake_readers(struct perf_counter *output);

static inline struct perf_counter_cpu *perf_counter_enter_handler(void)
{
	return perf_counter_enter_as(SECTION_OF_HANDLER);
}

/* Nobody can close the counter before interrupts are on again: its context is loaded here. */
static inline void perf_counter_leave_handler(struct perf_counter_cpu *cpu)
{
	struct perf_counter *output = cpu->sample.to_wake;

	if (likely(!output)) {
		perf_counter_leave(cpu);
		return;
	}
	cpu->sample.to_wake = NULL;
	perf_counter_leave(cpu);
	perf_counter_wake_readers(output);
}

#endif /* _PERF_COUNTER_SAMPLE_NOTIFY_H */
