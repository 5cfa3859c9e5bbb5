/* SPDX-License-Identifier: GPL-2.0 */
/* The guest's threads, and which started which, as their system calls show it. */
#ifndef I386_SIM_THREADS_H
#define I386_SIM_THREADS_H

#include "sim.h"

struct sim_thread {
	uint64_t space, local_storage;	/* which tell it from all others that are alive */
	struct sim_thread *parent;

	/* These belong to regions.c. */
	GSList *open;
	struct sim_place *place;
	uint64_t place_version;

	/* And this to timeline.c. */
	unsigned int cuts;
};

void sim_threads_clear(void);
struct sim_thread *sim_find_thread(const struct timing_thread *registers);
void sim_threads_note_call(struct sim_thread *thread, enum timing_effect effect,
			   const struct timing_call *call);

#endif
