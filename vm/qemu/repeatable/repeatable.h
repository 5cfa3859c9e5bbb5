/* SPDX-License-Identifier: GPL-2.0 */
/*
 * A machine that runs the same way each time: "-device repeatable", with
 * "-icount shift=0,sleep=off" and one host thread. It must follow the 9p device
 * of the "synth" driver on the command line. Nothing then reaches the guest but in
 * answer to its own request, and no time passes while it waits for the answer.
 *
 * The clock also leaves out the kernel's instructions. Their number depends on
 * hash chains and free lists, and so on every path and file that the guest has
 * seen, whereas what a program does between two timer interrupts should not.
 */
#ifndef I386_REPEATABLE_H
#define I386_REPEATABLE_H

/* What the clock adds in their place, so that a wait in the kernel comes to an end */
#define REPEATABLE_SYSCALL_NS	1000
#define REPEATABLE_PORT_NS	2000
#define REPEATABLE_PAUSE_NS	10000

/* clock.c */
extern bool repeatable_clock;
void repeatable_spend(CPUState *cpu, int64_t ns);
void repeatable_skip_idle_time(void);

/* The lowest bits of a block's flags are its privilege level. */
static inline bool repeatable_is_timeless(uint32_t block_flags)
{
	return repeatable_clock && !(block_flags & 3);
}

/* channel.c */
void repeatable_open_channel(int job_fd, int input_fd, int output_fd, uint32_t seed);

/* files.c */
void repeatable_steady_files(int64_t date, const char *hidden, int opened_fd);

#endif
