// SPDX-License-Identifier: GPL-2.0
/* Any file is either refused with a reason, or the same when written and read again. */
#include <assert.h>
#include <stdlib.h>
#include <string.h>

#include "count/baseline.h"
#include "util/json_file.h"

static char *parse(struct benchmark *baseline, const char *text, size_t size)
{
	json_error_t error;
	json_t *root = json_parse_text(text, size, &error);
	char *wrong = baseline_from_json(baseline, root);

	json_decref(root);
	return wrong;
}

static void assert_same(const struct event_counts *a, const struct event_counts *b)
{
	assert(a->nr && a->nr == b->nr);
	for (size_t i = 0; i < a->nr; i++)
		assert(!strcmp(a->at[i].name, b->at[i].name) && a->at[i].count == b->at[i].count &&
		       a->at[i].modelled == b->at[i].modelled);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
	struct benchmark first, second;
	char *wrong = parse(&first, (const char *)data, size), *text;
	FILE *stream;

	if (wrong) {
		assert(*wrong && !first.events.nr);
		free(wrong);
		return 0;
	}

	stream = open_memstream(&text, &size);
	baseline_write(&first, stream);
	fclose(stream);
	wrong = parse(&second, text, size);
	assert(!wrong && first.regions.nr == second.regions.nr);
	assert_same(&first.events, &second.events);
	for (size_t i = 0; i < first.regions.nr; i++) {
		assert(first.regions.at[i].calls == second.regions.at[i].calls);
		assert_same(&first.regions.at[i].events, &second.regions.at[i].events);
	}

	benchmark_free(&first);
	benchmark_free(&second);
	free(text);
	return 0;
}
