/* SPDX-License-Identifier: GPL-2.0 */
/*
 * A machine that runs the same way each time: "-device repeatable", with
 * "-icount shift=0,sleep=off" and one host thread. It must come before "-device host"
 * on the command line. Nothing then reaches the guest but in answer to its own
 * request, and no time passes while it waits for the answer.
 *
 * The clock also leaves out the kernel's instructions. Their number depends on
 * hash chains and free lists, and so on every path and file that the guest has
 * seen, whereas what a program does between two timer interrupts should not.
 * Where the clock follows estimated time, sim/turns.c keeps it instead.
 */
#ifndef I386_REPEATABLE_H
#define I386_REPEATABLE_H

/* What the clock adds in their place, so that a wait in the kernel comes to an end */
#define REPEATABLE_SYSCALL_NS	1000
#define REPEATABLE_PORT_NS	2000
#define REPEATABLE_PAUSE_NS	10000

/* The st_blksize of files and of input. Buffers are sized by it, so baselines depend on it. */
#define REPEATABLE_IO_SIZE	262144
#define REPEATABLE_INPUT_SIZE	262120

/* clock.c */
extern bool repeatable_clock;
void repeatable_advance(int64_t ns);
void repeatable_enter_syscall(CPUState *cpu);
void repeatable_pause(CPUState *cpu, uint32_t hflags);
void repeatable_use_port(CPUState *cpu, uint32_t port);
void repeatable_skip_idle_time(void);

/* The lowest bits of a block's flags are its privilege level. */
static inline bool repeatable_is_kernel(uint32_t block_flags)
{
	return !(block_flags & 3);
}

static inline bool repeatable_is_timeless(uint32_t block_flags)
{
	return repeatable_clock && repeatable_is_kernel(block_flags);
}

/* random.c */
void repeatable_start_random(uint32_t seed);
int64_t repeatable_random(char *bytes, size_t size);

/* files.c. The last three do nothing for a guest that does not repeat. */
struct vmhost_attr;
struct vmhost_id;
struct vmhost_statfs;
struct vmhost_time;

void repeatable_start_files(int64_t date, const char *hidden, int opened_fd);
void repeatable_steady_attr(struct vmhost_attr *attr, const struct vmhost_id *parent,
			    const char *name);
void repeatable_steady_owner(struct vmhost_attr *attr);
void repeatable_steady_statfs(struct vmhost_statfs *fs);
bool repeatable_hides(const struct vmhost_id *id, int dir, const char *name);
void repeatable_set_date(const struct vmhost_id *id, const struct vmhost_time *date);
void repeatable_note_new_file(int fd, const struct vmhost_id *parent, const char *name,
			      const struct vmhost_time *date);
void repeatable_note_open(const char *link);

#endif
