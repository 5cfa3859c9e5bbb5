/* SPDX-License-Identifier: GPL-2.0 */
/*
 * A counter's control page and ring. buffer/ring.h explains how many CPUs write to it
 * at once, and core/context.h how the fields are marked.
 */
#ifndef _PERF_COUNTER_CORE_RING_H
#define _PERF_COUNTER_CORE_RING_H

#include <linux/atomic.h>

/* All that a writer changes is in the first 64 bytes, and its constants follow. */
struct perf_counter_ring {
	/* [atomic] */
	bool full;			/* the last record found no room */
	bool after_loss;		/* the next writer must see to that, and to a LOST record */
	atomic64_t state;		/* the position, and the writers */
	atomic64_t announced;		/* the end of the records that poll() has told of */
	atomic64_t unreported;		/* samples that are lost, and in no LOST record yet */
	atomic64_t unreported_other;
	u32 batch_end;			/* all is whole up to here once the closed batch has left */
	u32 mark;			/* the position at the last notification */

	u64 head;			/* what has been published, for the writer that publishes */

	/* [const] from the first mapping on, which stores @data and @page last */
	u64 serial;			/* no other ring has the same */
	void *data;			/* NULL if there is no ring */
	struct perf_counter_mmap_page *page;
	unsigned long size;
	struct ucounts *locker;		/* whose RLIMIT_MEMLOCK pays for it */
	bool overwrite;
	bool may_rdpmc;			/* its mappings allow that instruction */

	bool shared;			/* [owner] several CPUs may write at once; only ever set */
};

#endif /* _PERF_COUNTER_CORE_RING_H */
