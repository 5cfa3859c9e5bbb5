/* SPDX-License-Identifier: GPL-2.0 */
/*
 * The recording, as a store for work that can wait. While the program runs, its stacks are
 * only written to the file. Afterwards that is read again, to unwind them and to see which
 * addresses need names.
 */
#ifndef RECORD_SPOOL_H
#define RECORD_SPOOL_H

#include "perf_data/writer.h"
#include "symbols/machine.h"

struct spool {
	struct writer *writer;
	int fd;			/* for reading; -1 if the output cannot be read */
	uint64_t limit;		/* of its size, for taking more stacks */
	bool has_stacks;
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
	return spool->has_stacks && spool_position(spool) > spool->limit;
}

/* Gives @fn all records from a @position on. */
void spool_read(struct spool *spool, uint64_t position, record_fn fn, void *arg);

/*
 * Puts chains in the place of the stacks, and has @machine note the addresses for keep_names().
 * Return: how many chains end where Go left its goroutine's stack.
 */
uint64_t spool_finish(struct spool *spool, struct machine *machine, struct events *events);

#endif /* RECORD_SPOOL_H */
