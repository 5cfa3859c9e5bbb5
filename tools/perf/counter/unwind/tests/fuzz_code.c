// SPDX-License-Identifier: GPL-2.0
/* For libFuzzer: follows its input as code, in both widths. */
#include <stdlib.h>
#include <string.h>
#include <sys/param.h>

#include "unwind/follow.h"

struct input {
	const uint8_t *data;
	size_t size;
};

static size_t read_code(const void *arg, uint64_t address, void *code, size_t size)
{
	const struct input *input = arg;

	if (address >= input->size)
		return 0;
	size = MIN(size, input->size - address);
	memcpy(code, input->data + address, size);
	return size;
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
	const struct input input = { data, size };
	struct rule rule;

	for (int is_32bit = 0; is_32bit < 2; is_32bit++) {
		if (follow_code(&(struct code_reader){ read_code, &input, is_32bit }, 0, &rule) &&
		    (rule.kind != RULE_PLAIN || rule.cfa_offset <= 0 ||
		     (rule.bp_offset && rule.bp_offset > -8)))
			abort();
	}
	return 0;
}
