/* SPDX-License-Identifier: GPL-2.0 */
/* The names of code that processes compile as they run, from their maps and dumps. */
#ifndef SYMBOLS_JIT_H
#define SYMBOLS_JIT_H

#include <sys/types.h>

#include "symbols/jit_history.h"
#include "symbols/objects.h"

struct jit_process {
	struct jit_process *next;
	uint32_t pid;
	struct space code;	/* what has no times; each mapping has a symbol */
	struct jit_history history;
	struct buffer dumps;	/* pointers to the objects of the files that tell it */
	const char *damage;	/* a sentence on one of those, or NULL */
	bool loaded;
	bool on_trust;		/* a name came from a list that only has the right pid */
	uint64_t bad_lines;
	struct buffer sampled;	/* addresses, while recording */

	/* Of a live process, which may be gone when its list is read: */
	int tmp;		/* its own /tmp, from jit->tmps; or -1 */
	uint32_t inner_pid;	/* what it calls itself */
	uid_t owner;
	time_t born;		/* an older list is that of another process */
};

/* Zeroed, it is empty. */
struct jit {
	time_t began;		/* when live: the recording */
	bool has_other_clock;	/* than dumps have, so their times are of no use */
	bool has_dumps;
	uint64_t now;		/* the time of the sample in hand */
	struct jit_process *list;
	struct hash by_pid;
	struct hash tmps;	/* descriptors, by device and inode */
};

struct jit_process *jit_get(struct jit *jit, uint32_t pid);
void jit_reach(struct jit *jit, uint32_t pid);
void jit_add_dump(struct jit *jit, uint32_t pid, struct object *dump);
bool jit_set_time(struct jit *jit, uint32_t pid, uint64_t time);
bool jit_has_names(const struct jit *jit, uint32_t pid);
struct jit_process *jit_load(struct jit *jit, struct objects *objects, uint32_t pid);
const char *jit_find(struct jit *jit, struct objects *objects, uint32_t pid, uint64_t address);
void jit_refresh(struct jit *jit);
void jit_explain(const struct jit *jit);
void jit_free(struct jit *jit);

#endif /* SYMBOLS_JIT_H */
