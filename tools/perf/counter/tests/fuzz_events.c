// SPDX-License-Identifier: GPL-2.0
/* Any text gives either sound events or one line that says why not. */
#include <assert.h>
#include <stdint.h>
#include <stdlib.h>
#include <string.h>
#include <perf_counter/event.h>

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
	char *text = strndup((const char *)data, size);
	struct perf_counter_error error = {};
	struct perf_counter_event *events;
	int nr = perf_counter_parse(text, &events, &error);

	assert(nr);
	if (nr < 0)
		assert(error.code == -nr && strstr(error.message, "; ") &&
		       !strchr(error.message, '\n'));
	else
		assert(!(events->flags & PERF_COUNTER_MEMBER));
	for (int i = 0; i < nr; i++) {
		assert(events[i].name[0]);
		assert(strnlen(events[i].name, sizeof(events->name)) + sizeof(":u") <=
		       sizeof(events->name));
	}
	free(events);
	free(text);
	return 0;
}
