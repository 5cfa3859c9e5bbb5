// SPDX-License-Identifier: GPL-2.0
/*
 * Usage: encode intel FAMILY MODEL [KIND] | encode amd FAMILY GENERATION
 *
 * Runs the kernel's x86 back end on a made-up CPU, which is a hybrid if KIND is given.
 * Prints the name of the core, and then a line for each config on standard input:
 *
 *	CODE GENERAL-COUNTERS REFUSAL
 */
#include <err.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "amd.h"
#include "events.h"
#include "intel.h"
#include "registers.h"

struct cpuinfo boot_cpu_data = { .cpuid_level = 0x23 };
struct x86_registers x86_registers;

/* Perfmon version 6, with the second unit mask: the tables do not depend on these. */
void cpuid_count(u32 leaf, u32 subleaf, u32 *eax, u32 *ebx, u32 *ecx, u32 *edx)
{
	*ecx = 0;
	*edx = 0;
	*ebx = leaf == 0x23 ? 3 : 0;
	*eax = leaf == 0x0a ? 7 << 24 | 48 << 16 | 8 << 8 | 6 : 0;
}

int rdmsrl_safe(u32 msr, u64 *value)
{
	*value = 0;
	return 0;
}

void x86_describe_slot(unsigned int slot, u32 select, u32 counter, unsigned int width)
{
}

void x86_describe_general(struct perf_counter_pmu *pmu, u32 select, u32 counter,
			  unsigned int stride, unsigned int width)
{
}

bool x86_slot_exists(unsigned int slot)
{
	return true;
}

bool x86_slot_works(unsigned int slot)
{
	return true;
}

static const char *find_pmu(struct perf_counter_pmu *pmu, char **argv)
{
	int number = atoi(argv[3]);

	boot_cpu_data.x86 = atoi(argv[2]);
	if (!strcmp(argv[1], "amd")) {
		boot_cpu_data.features = BIT(X86_FEATURE_PERFCTR_CORE) |
					 (number == 2) << X86_FEATURE_ZEN2 |
					 (number == 4) << X86_FEATURE_ZEN4 |
					 (number == 5) << X86_FEATURE_ZEN5;
		return amd_perf_counter_init(pmu);
	}
	boot_cpu_data.x86_vfm = VFM_MAKE(X86_VENDOR_INTEL, boot_cpu_data.x86, number);
	boot_cpu_data.features = BIT(X86_FEATURE_ARCH_PERFMON) | BIT(X86_FEATURE_ARCH_PERFMON_EXT) |
				 !!argv[4] << X86_FEATURE_HYBRID_CPU;
	return intel_perf_counter_init(pmu);
}

static const char *refusal_name(enum perf_counter_reason reason)
{
	if (reason == PERF_COUNTER_REASON_SECOND_REGISTER)
		return "second-register";
	return reason ? "refused" : "-";
}

int main(int argc, char **argv)
{
	const u64 modes = EVSEL_USER | EVSEL_KERNEL | EVSEL_INTERRUPT | EVSEL_ENABLE;
	struct perf_counter_hw_event event = { };
	struct perf_counter_pmu pmu = { };
	int kind = argc > 4 ? atoi(argv[4]) : 0;

	if (argc < 4)
		errx(1, "which CPU?");
	if (find_pmu(&pmu, argv))
		return puts("unusable") < 0;

	puts(pmu.microarchitecture[kind]);
	while (scanf("%llu", &event.config) == 1) {
		struct perf_counter_hw hw = { };
		enum perf_counter_reason reason = pmu.encode(&event, kind, &hw);

		printf("%llu %u %s\n", hw.config & ~modes, hw.slots >> X86_FIRST_GENERAL_SLOT,
		       refusal_name(reason));
	}
	return 0;
}
