// SPDX-License-Identifier: GPL-2.0
/* For libFuzzer: reads its input as an ELF file, a JIT's map and dump, kallsyms and a name. */
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <unistd.h>

#include "symbols/binary.h"
#include "symbols/demangle.h"
#include "symbols/jit_history.h"
#include "symbols/jit_map.h"
#include "symbols/kallsyms.h"
#include "util/util.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size);

static void read_as_elf(int fd, size_t size)
{
	/* No debug file can be opened below this. */
	struct debug_search search = { "/dev/null", size & 1 ? "/dev/null/a" : "[vdso]", false };
	struct buffer scopes = {};
	struct binary *binary;
	const char *problem;

	binary = binary_open(fd, &search, &problem);
	for (size_t offset = 0; binary && offset < size; offset += 7) {
		scopes.size = 0;
		binary_describe(binary, offset, true, &scopes);
	}
	binary_close(binary);
	buffer_free(&scopes);
}

static void read_as_lists(const char *path)
{
	FILE *file = fopen(path, "r");
	struct strings names = {};
	struct symtab symtab = {};
	struct space code = {};
	uint64_t anchor, end = 0;

	jit_map_read(file, &code, &names);
	for (const struct mapping *next; (next = space_next(&code, end)); end = next->end) {
		if (next->start < end || next->end <= next->start || !next->symbol)
			abort();
	}
	fclose(file);
	space_clear(&code);
	strings_free(&names);

	kallsyms_load(&symtab, path, KERNEL_ANCHOR, &anchor);
	symtab_free(&symtab);
}

static void read_as_dump(const char *path)
{
	struct jit_history history = {};
	FILE *file = fopen(path, "r");
	struct strings names = {};

	free(jit_dump_read(file, &history.list, &names));
	jit_history_sort(&history);
	jit_history_play(&history, UINT64_MAX);
	jit_history_free(&history);
	strings_free(&names);
	fclose(file);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
	char *name = xasprintf("%.*s", (int)size, size ? (const char *)data : "");
	int fd = memfd_create("names", 0);
	char *path = xasprintf("/proc/self/fd/%d", fd);

	if (write(fd, data, size) != (ssize_t)size)
		abort();
	read_as_elf(fd, size);
	read_as_lists(path);
	read_as_dump(path);
	free(shorten_templates(name, size % 64));
	free(path);
	free(name);
	close(fd);
	return 0;
}
