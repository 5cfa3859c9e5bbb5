// SPDX-License-Identifier: GPL-2.0
#include <stdlib.h>
#include <sys/param.h>

#include "perf_data/format.h"
#include "unwind/code_copies.h"
#include "util/util.h"

bool code_copies_add(struct code_copies *copies, const struct perf_counter_stack_event *record)
{
	if (record->header.size != CODE_RECORD_SIZE)
		return false;
	memcpy(hash_get(&copies->pages, record->address, record->pid, CODE_PAGE_SIZE), record->data,
	       CODE_PAGE_SIZE);
	return true;
}

size_t code_copies_read(const struct code_copies *copies, uint32_t pid, uint64_t address,
			void *code, size_t size)
{
	size_t done, part;

	for (done = 0; done < size; done += part, address += part) {
		size_t offset = address % CODE_PAGE_SIZE;
		const char *page = hash_find(&copies->pages, address - offset, pid);

		if (!page)
			break;
		part = MIN(size - done, CODE_PAGE_SIZE - offset);
		memcpy(code + done, page + offset, part);
	}
	return done;
}

void code_copies_free(struct code_copies *copies)
{
	hash_free(&copies->pages, free);
}
