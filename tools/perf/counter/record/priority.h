/* SPDX-License-Identifier: GPL-2.0 */
/* Getting a CPU in time on a busy machine. Each step only helps, so none can fail. */
#ifndef RECORD_PRIORITY_H
#define RECORD_PRIORITY_H

/* For this thread and those that it starts, but not the command, which has been forked. */
void priority_raise(void);

/* For this thread, whose remaining work is in no hurry. */
void priority_restore(void);

/* Keeps this thread on @cpu, unless the user has kept us off it. */
void priority_stay_on(int cpu);

#endif /* RECORD_PRIORITY_H */
