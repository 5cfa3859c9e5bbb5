/* SPDX-License-Identifier: GPL-2.0 */
/*
 * Named regions. A thread is in those that it has begun, and in those that are open in the
 * threads from which it descends. Each such set of regions has one tally, so a region
 * has any instruction at most once, however many threads have begun it.
 */
#ifndef I386_SIM_REGIONS_H
#define I386_SIM_REGIONS_H

#include "tally.h"
#include "threads.h"

void sim_regions_clear(void);
void sim_regions_mark(struct sim_thread *thread, const char *name, bool ends);

/* From now on the costs are those of @thread. With NULL, nothing changes. */
void sim_regions_follow(struct sim_thread *thread);
struct sim_tally *sim_regions_tally(void);

void sim_regions_write(FILE *file);

#endif
