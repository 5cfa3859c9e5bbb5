/* SPDX-License-Identifier: GPL-2.0 */
/* The names and mappings that were there before the counters, from /proc. */
#ifndef RECORD_SNAPSHOT_H
#define RECORD_SNAPSHOT_H

#include <perf_counter/ring.h>

#include "target/target.h"

void snapshot_target(const struct target *target, perf_counter_record_fn visit, void *arg);

#endif /* RECORD_SNAPSHOT_H */
