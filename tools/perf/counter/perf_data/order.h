/* SPDX-License-Identifier: GPL-2.0 */
/* Puts the records of several rings in order of time. */
#ifndef PROFILE_ORDER_H
#define PROFILE_ORDER_H

#include "perf_data/format.h"
#include "util/containers.h"

struct order {
	record_fn *deliver;
	void *arg;

	struct buffer records;
	struct buffer entries;
	struct buffer spare;	/* takes turns with @records */
	uint64_t latest;	/* the greatest time so far */
	uint64_t settled;	/* @latest at the end of the round before this one */
};

void order_add(struct order *order, const struct perf_event_header *record, uint64_t time);
void order_end_round(struct order *order);
void order_flush(struct order *order);
void order_free(struct order *order);

#endif /* PROFILE_ORDER_H */
