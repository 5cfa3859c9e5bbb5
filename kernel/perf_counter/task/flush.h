/* SPDX-License-Identifier: GPL-2.0 */
/*
 * Taking the samples of threads that are still waiting.
 *
 * A thread samples its own wait when it is back on a CPU. One that is in a deadlock
 * never will be, and to wake it would change what its program does. So whoever asks for
 * a flush reads its stacks from outside.
 *
 * The stacks of sleepers can also be sent alone, ahead of their samples. Else threads that
 * wake together fill the ring with theirs before the reader, one of as many, gets a CPU.
 */
#ifndef _PERF_COUNTER_TASK_FLUSH_H
#define _PERF_COUNTER_TASK_FLUSH_H

#include "core/counter.h"

int perf_counter_flush_waits(struct perf_counter *counter);
int perf_counter_send_sleepers_stacks(struct perf_counter *counter);

#endif /* _PERF_COUNTER_TASK_FLUSH_H */
