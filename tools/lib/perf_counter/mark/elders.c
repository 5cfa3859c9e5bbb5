// SPDX-License-Identifier: (LGPL-2.1 OR BSD-2-Clause)
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "mark/elders.h"
#include "mark/family.h"

/* Of any name, in the part of the table that has been @scanned */
static const struct mark_record **all;
static size_t nr_all;
static __u64 scanned;

void libpc_elders_forget(void)
{
	nr_all = 0;
	scanned = 0;
}

static bool is_elders(const struct mark_record *record)
{
	const struct mark_owner *owner = (void *)((char *)record + record->size - sizeof(*owner));

	switch (owner->reach) {
	case MARK_REACHES_ALL:
		return owner->tid != getpid();
	case MARK_REACHES_CHILDREN:
		return owner->tid == getppid() || libpc_family_is_elder(owner->tid);
	case MARK_REACHES_LATER:
		return libpc_family_is_elder(owner->tid);
	default:
		return false;
	}
}

static void scan_table(struct watcher *watcher)
{
	const struct mark_record *record, **grown;

	for (; (record = libpc_watcher_record_at(watcher, scanned)); scanned += record->size) {
		if (!is_elders(record))
			continue;
		grown = reallocarray(all, nr_all + 1, sizeof(*all));
		if (!grown) {
			libpc_watcher_no_memory(watcher);
			return;
		}
		all = grown;
		all[nr_all++] = record;
	}
}

/* Past MAX_NAMESAKES, the latest are kept. */
bool libpc_elders_have_open(struct elders *elders, struct watcher *watcher, const char *name)
{
	scan_table(watcher);
	for (; elders->nr_seen < nr_all; elders->nr_seen++) {
		const struct mark_record *record = all[elders->nr_seen];

		if (!strcmp((const char *)&record->tallies[watcher->nr_events], name))
			elders->records[elders->nr++ % MAX_NAMESAKES] = record;
	}
	for (size_t i = 0; i < MAX_NAMESAKES && elders->records[i]; i++)
		if (__atomic_load_n(&elders->records[i]->depth, __ATOMIC_RELAXED))
			return true;
	return false;
}
