/* SPDX-License-Identifier: GPL-2.0 */
/*
 * A run as time went by: what it printed, and what it cost between readings of the clock.
 * A benchmark harness reads the clock around what it times, and then prints its name.
 * So the gate can tell from these two which code belongs to which benchmark.
 */
#ifndef I386_SIM_TIMELINE_H
#define I386_SIM_TIMELINE_H

#include "tally.h"
#include "threads.h"

void sim_timeline_clear(void);
void sim_timeline_note_clock(struct sim_thread *thread);
void sim_timeline_note_write(uint32_t space, int fd, uint64_t address, size_t size);

/* Return how often the clock has been read since the last call. */
uint64_t sim_timeline_take_reads(void);

/* That of the slice which has not ended yet */
struct sim_tally *sim_timeline_tally(void);

void sim_timeline_write(FILE *file);

#endif
