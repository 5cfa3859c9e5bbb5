/* SPDX-License-Identifier: GPL-2.0 */
/* The recorded machine at one moment: its threads, and what is mapped where. */
#ifndef PROFILE_MACHINE_H
#define PROFILE_MACHINE_H

#include "symbols/objects.h"

/* What a thread was called for a time. Outlives the thread. */
struct thread_name {
	const char *comm;
	const char *label;	/* "TID:COMM" */
};

struct machine {
	struct objects objects;
	const char *kallsyms;	/* for addresses that the recording has no symbol for */
	bool kallsyms_loaded;

	struct hash threads;
	struct hash names;
	struct hash processes;
	struct space *kernel_space;
	struct object *kernel;
	struct object *nowhere;
	struct symtab kernel_symbols;
	uint64_t recorded_anchor;
	uint64_t kernel_shift;
	struct cached_frame *cache;
	uint64_t last_version;
};

void machine_init(struct machine *machine);
bool machine_update(struct machine *machine, const struct perf_event_header *record);
const struct thread_name *machine_thread(struct machine *machine, uint32_t tid);
const struct space *machine_space(struct machine *machine, uint32_t pid);
const struct frame *machine_frame(struct machine *machine, const struct space *space,
				  uint64_t address);
void machine_free(struct machine *machine);

#endif /* PROFILE_MACHINE_H */
