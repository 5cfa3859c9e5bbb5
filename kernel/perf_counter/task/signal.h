/* SPDX-License-Identifier: GPL-2.0 */
/*
 * The signals of a counter, and the programs that they are meant for.
 *
 * Most signals kill a program that has no handler, and an exec takes the handlers
 * away. So once a counter's signal has been seen to have one, it is sent only
 * while it has, and never after an exec. A signal that nobody ever handled is
 * meant to have its default effect, and goes on.
 */
#ifndef _PERF_COUNTER_TASK_SIGNAL_H
#define _PERF_COUNTER_TASK_SIGNAL_H

#include "core/counter.h"

void perf_counter_signal_self(struct perf_counter *counter, unsigned int nr, bool hang_up);
void perf_counter_note_handlers(struct perf_counter_instance *leader);
void perf_counter_mute_signals(struct perf_counter_instance *leader);

#endif /* _PERF_COUNTER_TASK_SIGNAL_H */
