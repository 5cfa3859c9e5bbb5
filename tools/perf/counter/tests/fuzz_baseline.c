// SPDX-License-Identifier: GPL-2.0
/* Any file is either refused with a reason, or the same when written and read again. */
#include <assert.h>
#include <stdlib.h>
#include <string.h>

#include "count/baseline.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
	struct baseline first, second;
	char *wrong = baseline_parse(&first, (const char *)data, size), *text;
	FILE *stream;

	if (wrong) {
		assert(*wrong && !first.nr);
		free(wrong);
		return 0;
	}

	stream = open_memstream(&text, &size);
	baseline_write(&first, stream);
	fclose(stream);
	wrong = baseline_parse(&second, text, size);
	assert(!wrong && first.nr && second.nr == first.nr);
	for (size_t i = 0; i < first.nr; i++)
		assert(!strcmp(first.entries[i].event, second.entries[i].event) &&
		       first.entries[i].count == second.entries[i].count);

	baseline_free(&first);
	baseline_free(&second);
	free(text);
	return 0;
}
