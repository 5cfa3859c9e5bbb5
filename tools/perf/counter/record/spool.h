/* SPDX-License-Identifier: GPL-2.0 */
/*
 * The recording, as a store for work that can wait. While the program runs, its stacks are
 * only written to the file. Afterwards that is read again, to unwind them and to see which
 * addresses need names.
 *
 * If the file grows too large, stacks are unwound at once from then on. The kernel sends only what
 * changes, so what the file has of them is read back.
 */
#ifndef RECORD_SPOOL_H
#define RECORD_SPOOL_H

#include "perf_data/writer.h"
#include "unwind/callers.h"

struct spool {
	struct writer *writer;
	int fd;			/* for reading; -1 if the output cannot be read */
	uint64_t limit;		/* of its size, for taking more stacks */
	bool takes_stacks, has_stacks;
	struct hash owed;	/* once it takes no more: threads whose samples here lack a state */
	struct buffer unspooled;
};

/* @fd is that of @writer, and @path names it. */
void spool_open(struct spool *spool, struct writer *writer, int fd, const char *path);

static inline bool spool_is_full(const struct spool *spool)
{
	return spool->takes_stacks && spool->has_stacks &&
	       spool->writer->header.data.size + spool->writer->pending.size > spool->limit;
}

/* Whether stacks go here, as one then must. @spool may be NULL. */
static inline bool spool_takes(struct spool *spool)
{
	if (!spool || !spool->takes_stacks)
		return false;
	spool->has_stacks = true;
	return true;
}

/* Whether this @record must go here, though it takes no more. */
bool spool_claims(struct spool *spool, const struct perf_counter_stack_event *record);

/* From here on, all stacks go to @callers. This takes long, and calls @rest at times. */
void spool_stop(struct spool *spool, struct callers *callers, void (*rest)(void *arg), void *arg);

/*
 * Puts chains in the place of the stacks, and has @machine note the addresses for keep_names().
 * Return: how many chains end where Go left its goroutine's stack.
 */
uint64_t spool_finish(struct spool *spool, struct machine *machine, struct events *events);

#endif /* RECORD_SPOOL_H */
