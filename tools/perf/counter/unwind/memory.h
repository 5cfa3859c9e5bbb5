/* SPDX-License-Identifier: GPL-2.0 */
/*
 * The outer frames of a thread's last chain. Most of them are still there at its
 * next sample, so a walk that comes to one of them need go no further.
 */
#ifndef UNWIND_MEMORY_H
#define UNWIND_MEMORY_H

#include "unwind/step.h"

/* A frame that a walk has passed. */
struct visit {
	uint64_t ip, sp, bp;
	const struct rule *rule;	/* that it was left by */
};

/* Zero it. The user of unwind() sets @changed_end. */
struct unwind_memory {
	uint64_t changed_end;	/* no byte from here up has changed since the last unwind() */

	uint64_t version;	/* of the address space */
	size_t nr, room;
	struct kept_frame {
		uint64_t sp;
		uint64_t bp;		/* 0 if no step from here outwards depends on it */
		uint64_t bp_slot;	/* where the frame that it called has saved @bp, or 0 */
	} *frames;		/* the root first */
	uint64_t *ips;		/* the root's last, at the end of their room, as in a chain */
};

static inline const uint64_t *memory_chain(const struct unwind_memory *memory)
{
	return memory->ips + memory->room - memory->nr;
}

/* Forgets the frames that do not lead to the root any more. */
void memory_check(struct unwind_memory *memory, uint64_t version, const struct user_state *state);

/* Forgets the frames that a walk has passed. Return: true if @cursor is at the next. */
static inline bool memory_meets(struct unwind_memory *memory, const struct cursor *cursor)
{
	for (; memory->nr; memory->nr--) {
		const struct kept_frame *frame = &memory->frames[memory->nr - 1];

		if (frame->sp > cursor->sp)
			break;
		if (frame->sp == cursor->sp && *memory_chain(memory) == cursor->ip &&
		    (!frame->bp || frame->bp == cursor->bp) && !cursor->is_exact)
			return true;
	}
	return false;
}

/* Whether all that a plain step from @sp to @cfa reads lies in between, in either width. */
static inline bool stays_in_frame(const struct rule *rule, uint64_t sp, uint64_t cfa)
{
	int64_t size = cfa - sp;

	return cfa > sp && size >= (int64_t)sizeof(uint64_t) && size + rule->bp_offset >= 0;
}

/*
 * @visits, innermost first, lead to the innermost frame of @memory if it has any. All
 * but the first @nr_passing are kept, and must have stayed in their frames or be the root.
 * Return: the addresses of them all, and then the old ones, until the next call.
 */
const uint64_t *memory_extend(struct unwind_memory *memory, const struct visit *visits, size_t nr,
			      size_t nr_passing);
void unwind_memory_free(struct unwind_memory *memory);

#endif /* UNWIND_MEMORY_H */
