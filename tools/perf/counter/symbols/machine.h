/* SPDX-License-Identifier: GPL-2.0 */
/* The recorded machine at one moment, as its records describe it. */
#ifndef SYMBOLS_MACHINE_H
#define SYMBOLS_MACHINE_H

#include "symbols/jit.h"
#include "symbols/kernel.h"
#include "symbols/tasks.h"

struct machine {
	struct objects objects;
	struct tasks tasks;
	struct kernel kernel;
	struct jit jit;
	struct hash build_ids;		/* by path, for records that have none */
	struct runtime_use {
		bool was_sampled;
		bool has_made_code;
		bool lacks_names;	/* for sampled code, in a process that names none */
	} uses[NR_RUNTIMES];
	struct file_number mapped;	/* of the next mapping, whose record may lack it */
	bool was_rewound;
	struct cached_place *cache;
	uint64_t seen[4096];		/* by keep_sample(): addresses, mixed with their space */
};

void machine_init(struct machine *machine);
void machine_add_build_id(struct machine *machine, const char *path, const struct build_id *id);
bool machine_update(struct machine *machine, const struct perf_event_header *record);
void machine_rewind(struct machine *machine);
void machine_set_time(struct machine *machine, uint32_t pid, uint64_t time);
const struct space *machine_space(struct machine *machine, uint32_t pid);
const struct place *machine_place(struct machine *machine, const struct space *space, uint32_t pid,
				  uint64_t address);
const struct place *machine_kernel_place(struct machine *machine, uint64_t address);
void machine_refresh(struct machine *machine);
void machine_explain(const struct machine *machine);
void machine_advise(const struct machine *machine, bool shows_callers);
void machine_free(struct machine *machine);

#endif /* SYMBOLS_MACHINE_H */
