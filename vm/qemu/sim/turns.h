/* SPDX-License-Identifier: GPL-2.0 */
/* The clock that follows estimated time: what the rest of QEMU calls. See turns.c. */
#ifndef I386_SIM_TURNS_H
#define I386_SIM_TURNS_H

struct sim_turn {
	int64_t idle_ns;		/* the CPU's time, less what the model has given it */
	int64_t end_ns;
	int64_t paused_until_ns;	/* or 0 */
	bool is_on;
};

extern bool sim_drives_clock;

/* Run the CPUs until all are idle, or QEMU has something else for them. This needs the BQL. */
void sim_take_turns(void);

/* Bring QEMU's clock up to the running CPU's time, before that reads it. */
void sim_show_time(void);

/* The same, for RDTSC. See timeline.c. */
void sim_read_clock(void);

/* The kernel is waiting in a loop, which must take time and let others run. */
void sim_pause(CPUState *cpu);

#endif
