// SPDX-License-Identifier: GPL-2.0
/* Any file is either refused with a reason, or the same when written and read again. */
#include <assert.h>
#include <stdlib.h>
#include <string.h>

#include "count/baseline.h"
#include "util/json_file.h"

static char *parse(struct baseline *baseline, const char *text, size_t size)
{
	json_error_t error;
	json_t *root = json_parse_text(text, size, &error);
	char *wrong = baseline_from_json(baseline, root);

	json_decref(root);
	return wrong;
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
	struct baseline first, second;
	char *wrong = parse(&first, (const char *)data, size), *text;
	FILE *stream;

	if (wrong) {
		assert(*wrong && !first.nr);
		free(wrong);
		return 0;
	}

	stream = open_memstream(&text, &size);
	baseline_write(&first, stream);
	fclose(stream);
	wrong = parse(&second, text, size);
	assert(!wrong && first.nr && second.nr == first.nr);
	for (size_t i = 0; i < first.nr; i++)
		assert(!strcmp(first.entries[i].event, second.entries[i].event) &&
		       first.entries[i].count == second.entries[i].count &&
		       !first.entries[i].region == !second.entries[i].region);

	baseline_free(&first);
	baseline_free(&second);
	free(text);
	return 0;
}
