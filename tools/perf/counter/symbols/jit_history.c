// SPDX-License-Identifier: GPL-2.0
#include <stdlib.h>

#include "symbols/jit_history.h"
#include "util/util.h"

static int compare_times(const void *left, const void *right)
{
	const struct jit_code *a = *(void *const *)left, *b = *(void *const *)right;

	return compare_u64(a->time, b->time) ?: (a > b) - (a < b);
}

/* Threads write to one file, each a little after it has read the clock. */
void jit_history_sort(struct jit_history *history)
{
	size_t nr = buffer_count(&history->list, struct jit_code);
	const struct jit_code **order = xcalloc(nr, sizeof(*order));
	struct buffer sorted = {};

	for (size_t i = 0; i < nr; i++)
		order[i] = (struct jit_code *)history->list.data + i;
	qsort(order, nr, sizeof(*order), compare_times);
	for (size_t i = 0; i < nr; i++)
		buffer_add(&sorted, order[i], sizeof(**order));
	free(order);
	buffer_free(&history->list);
	history->list = sorted;
}

bool jit_history_play(struct jit_history *history, uint64_t until)
{
	size_t nr = buffer_count(&history->list, struct jit_code), before = history->nr_played;
	const struct jit_code *list = (void *)history->list.data;

	while (history->nr_played < nr && list[history->nr_played].time <= until) {
		const struct jit_code *code = &list[history->nr_played++];

		space_add(&history->now, &(struct mapping){
			.start = code->start, .end = code->end, .symbol = code->name,
		});
	}
	return history->nr_played != before;
}

void jit_history_free(struct jit_history *history)
{
	buffer_free(&history->list);
	space_clear(&history->now);
	*history = (struct jit_history){};
}
