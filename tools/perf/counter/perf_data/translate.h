/* SPDX-License-Identifier: GPL-2.0 */
/* Turns the kernel's records into those of perf.data. */
#ifndef PROFILE_TRANSLATE_H
#define PROFILE_TRANSLATE_H

#include <perf_counter/event.h>

#include "perf_data/events.h"
#include "symbols/symtab.h"

#define OUR_RECORD_TYPE	(PERF_COUNTER_RECORD_IP | PERF_COUNTER_RECORD_TID |	\
			 PERF_COUNTER_RECORD_TIME | PERF_COUNTER_RECORD_CPU |	\
			 PERF_COUNTER_RECORD_PERIOD)

/* Zero it and set the first three. */
struct translator {
	const struct events *events;
	record_fn *deliver;
	void *arg;

	struct buffer record;		/* being put together */
	struct symtab kernel_symbols;	/* ->user is set on those delivered */
	uint64_t named[1024];		/* a cache of addresses that need no more */
	struct hash build_ids;
};

void translate_event(struct event *to, const struct perf_counter_event *from);
bool translate_kernel(struct translator *translator, const char *kallsyms);
void translate_record(struct translator *translator, size_t event,
		      const struct perf_counter_event_header *record);
void translate_losses(struct translator *translator, size_t event, uint64_t samples,
		      uint64_t others);
void translate_end_round(struct translator *translator);
void translator_free(struct translator *translator);

#endif /* PROFILE_TRANSLATE_H */
