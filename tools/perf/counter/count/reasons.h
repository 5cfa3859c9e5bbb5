/* SPDX-License-Identifier: GPL-2.0 */
/* What stat says beside its counts: who counts an event, and why one has no count. */
#ifndef STAT_REASONS_H
#define STAT_REASONS_H

#include "count/results.h"

/* For -v, once the counters are open. */
void say_who_counts(const struct results *results);

/* Each reason is given once, for the first event that it holds for. */
void say_why_not_counted(const struct results *results);

/* Whether the NMI watchdog holds a counter of each CPU. */
bool watchdog_is_on(void);

#endif /* STAT_REASONS_H */
