// SPDX-License-Identifier: GPL-2.0
/* What the kernel and the CPU say about themselves. */
#include <fcntl.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "internal.h"

/* Read a small file, less its last newline. */
bool libpc_read_text(const char *path, char *text, size_t size)
{
	int fd = open(path, O_RDONLY | O_CLOEXEC);
	ssize_t length;

	if (fd < 0)
		return false;
	length = read(fd, text, size - 1);
	close(fd);
	if (length < 0)
		return false;
	if (length && text[length - 1] == '\n')
		length--;
	text[length] = '\0';
	return true;
}

long long libpc_read_number(const char *path, long long otherwise)
{
	char text[32];

	return libpc_read_text(path, text, sizeof(text)) ? strtoll(text, NULL, 10) : otherwise;
}

bool libpc_kernel_has_counters(void)
{
	return !access(PMU_DIR, F_OK);
}

bool libpc_pmu_is(const char *name)
{
	char text[32];

	return libpc_read_text(PMU_DIR "name", text, sizeof(text)) && !strcmp(text, name);
}

bool libpc_pmu_has(const char *event)
{
	char text[1024], *rest = text;

	if (!libpc_read_text(PMU_DIR "events", text, sizeof(text)))
		return false;
	while (rest)
		if (!strcmp(strsep(&rest, "\n"), event))
			return true;
	return false;
}

#if defined(__x86_64__) || defined(__i386__)
#include <cpuid.h>

#define EMULATOR_LEAF		0x40000f00
#define EMULATOR_SIGNATURE	0x554d5045	/* "EPMU" */

static bool in_emulator(void)
{
	/* In a guest, each CPUID is an exit to the hypervisor. */
	static unsigned int known;
	unsigned int eax, ebx, ecx, edx = __atomic_load_n(&known, __ATOMIC_RELAXED);

	if (!edx) {
		__cpuid(EMULATOR_LEAF, eax, ebx, ecx, edx);
		__atomic_store_n(&known, edx ?: 1, __ATOMIC_RELAXED);
	}
	return edx == EMULATOR_SIGNATURE;
}
#else
static bool in_emulator(void)
{
	return false;
}
#endif

/* The emulator counts instructions, branches and conditional branches for real. */
bool libpc_is_modelled(__u64 config)
{
	if (!uses_pmu(config) || !in_emulator())
		return false;

	switch (config) {
	case HW_CONFIG(INSTRUCTIONS):
	case HW_CONFIG(BRANCH_INSTRUCTIONS):
	case PERF_COUNTER_RAW(0x00c0):
		return false;
	case PERF_COUNTER_RAW(0x00c4):
	case PERF_COUNTER_RAW(0x01c4):
		return !libpc_pmu_is("intel");
	case PERF_COUNTER_RAW(0x00c2):
	case PERF_COUNTER_RAW(0x00d1):
		return !libpc_pmu_is("amd");
	default:
		return true;
	}
}
