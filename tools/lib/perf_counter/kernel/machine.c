// SPDX-License-Identifier: (LGPL-2.1 OR BSD-2-Clause)
#include <fcntl.h>
#include <pthread.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>
#include <internal/stand_in.h>

#include "internal.h"
#include "kernel/machine.h"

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

enum trait {
	KNOWN		= 1U << 0,
	INTEL		= 1U << 1,
	HYBRID		= 1U << 2,
	EMULATED	= 1U << 3,
	SIMULATING	= 1U << 4,
};

#ifdef ON_X86
#include <cpuid.h>

#define FEATURES_LEAF		7
#define HYBRID_FEATURE		(1U << 15)	/* in EDX */
#define EMULATOR_LEAF		0x40000f00
#define EMULATOR_SIGNATURE	0x554d5045	/* "EPMU" */
#define SIMULATION_LEAF		0x40000f01
#define NO_SUCH_REQUEST		~0U

static unsigned int ask_cpu(void)
{
	unsigned int traits = KNOWN, eax, ebx, ecx, edx;

	__cpuid(0, eax, ebx, ecx, edx);
	if (ebx == signature_INTEL_ebx) {
		traits |= INTEL;
		if (__get_cpuid_count(FEATURES_LEAF, 0, &eax, &ebx, &ecx, &edx) &&
		    edx & HYBRID_FEATURE)
			traits |= HYBRID;
	}
	__cpuid(EMULATOR_LEAF, eax, ebx, ecx, edx);
	if (edx != EMULATOR_SIGNATURE)
		return traits;
	__cpuid_count(SIMULATION_LEAF, NO_SUCH_REQUEST, eax, ebx, ecx, edx);
	return traits | EMULATED | (eax == ENODEV ? 0 : SIMULATING);
}

static bool cpu_is(enum trait trait)
{
	/* In a guest, each CPUID is an exit to the hypervisor. */
	static unsigned int known;
	unsigned int traits = __atomic_load_n(&known, __ATOMIC_RELAXED) ?: ask_cpu();

	__atomic_store_n(&known, traits, __ATOMIC_RELAXED);
	return traits & trait;
}

static void identify_cpu(char *id, size_t size)
{
	unsigned int vendor[3], eax, ebx, ecx, edx, family, model;

	__cpuid(0, eax, vendor[0], vendor[2], vendor[1]);
	__cpuid(1, eax, ebx, ecx, edx);
	family = eax >> 8 & 0xf;
	model = eax >> 4 & 0xf;
	if (family >= 6)
		model |= eax >> 12 & 0xf0;
	if (family == 0xf)
		family += eax >> 20 & 0xff;
	snprintf(id, size, "%.12s-%u-%X-%X", (const char *)vendor, family, model, eax & 0xf);
}
#else
static void identify_cpu(char *id __always_unused, size_t size __always_unused)
{
}

static bool cpu_is(enum trait trait __always_unused)
{
	return false;
}
#endif

static char cpu_id[32];

static void learn_cpu_id(void)
{
	identify_cpu(cpu_id, sizeof(cpu_id));
}

const char *perf_counter_cpu_id(void)
{
	static pthread_once_t once = PTHREAD_ONCE_INIT;

	pthread_once(&once, learn_cpu_id);
	return secure_getenv("PERF_CPUID") ?: cpu_id;
}

bool libpc_is_hybrid(void)
{
	return cpu_is(HYBRID);
}

unsigned int libpc_emulation_flags(__u64 config)
{
	if (!uses_pmu(config) || !cpu_is(EMULATED) || !libpc_is_stand_in(config, cpu_is(INTEL)))
		return 0;
	return PERF_COUNTER_MODELLED | (cpu_is(SIMULATING) ? PERF_COUNTER_SIMULATED : 0);
}
