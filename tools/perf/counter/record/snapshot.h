/* SPDX-License-Identifier: GPL-2.0 */
/* The names and mappings that were there before the counters, from /proc. */
#ifndef PROFILE_SNAPSHOT_H
#define PROFILE_SNAPSHOT_H

#include "perf_data/translate.h"

void snapshot_process(struct translator *translator, pid_t pid);
void snapshot_all(struct translator *translator);

#endif /* PROFILE_SNAPSHOT_H */
