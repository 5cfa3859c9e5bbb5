/* SPDX-License-Identifier: GPL-2.0 */
/*
 * The recording, as a store for work that can wait. While the program runs, its stacks are
 * only written to the file. Afterwards that is read again, to unwind them and to see which
 * addresses need names.
 *
 * A process that compiles code is unwound at once, since that needs its memory. The kernel sends
 * only what changes, so what the file has of its stacks is read back when it begins to.
 */
#ifndef RECORD_SPOOL_H
#define RECORD_SPOOL_H

#include "perf_data/writer.h"
#include "unwind/callers.h"

#define NO_PID	(-1)

struct spool {
	struct writer *writer;
	int fd;			/* for reading; -1 if the output cannot be read */
	uint64_t limit;		/* of its size, for taking more stacks */
	struct callers *live;	/* for the stacks that it does not take; NULL if it takes none */
	bool has_stacks;
	int64_t taken;		/* a process whose stacks it takes, or NO_PID */
	struct hash starts;	/* by pid: the position at which its program began */
	struct hash owed;	/* threads no longer taken, whose samples here lack a state */
	struct buffer unspooled;
};

/* @fd is that of @writer, and @path names it. */
void spool_open(struct spool *spool, struct writer *writer, int fd, const char *path);

/* Where the next record will be. */
static inline uint64_t spool_position(const struct spool *spool)
{
	return spool->writer->header.data.size + spool->writer->pending.size;
}

static inline bool spool_is_full(const struct spool *spool)
{
	return spool->live && spool->has_stacks && spool_position(spool) > spool->limit;
}

bool spool_begins_to_take(struct spool *spool, uint32_t pid);

/* Whether the stacks of @pid go here, as one then must. @spool may be NULL. */
static inline bool spool_takes(struct spool *spool, uint32_t pid)
{
	return spool && (spool->taken == pid || spool_begins_to_take(spool, pid));
}

/* Whether this @record of another process must go here too. */
bool spool_claims(struct spool *spool, const struct perf_counter_stack_event *record);

/* Gives @machine a @record about a process, and follows that. @spool may be NULL. */
void spool_update_machine(struct spool *spool, struct machine *machine,
			  const struct perf_event_header *record);

/* From here on, all stacks are unwound as they come. This takes long, and calls @rest at times. */
void spool_stop(struct spool *spool, void (*rest)(void *arg), void *arg);

/*
 * Puts chains in the place of the stacks, and has @machine note the addresses for keep_names().
 * Return: how many chains end where Go left its goroutine's stack.
 */
uint64_t spool_finish(struct spool *spool, struct machine *machine, struct events *events);

#endif /* RECORD_SPOOL_H */
