// SPDX-License-Identifier: GPL-2.0
/* What each model is said to have, and the instructions that reach it. */
#include "bare.h"

#define CR4_PCE		0x100

static const struct model models[] = {
	/* name, Intel, version, general, fixed, width, family, fake, lesser_general */
	{ "none",	  true,  0,  0, 0,  0, 0x06, false, 0 },
	{ "intel-v1",	  true,  1,  2, 0, 40, 0x06, false, 0 },
	{ "intel-v2",	  true,  2,  2, 3, 40, 0x06, false, 0 },
	{ "intel-v4",	  true,  4,  4, 3, 48, 0x06, false, 0 },
	{ "intel-fake",	  true,  4,  4, 3, 48, 0x06, true,  0 },
	{ "intel-v5",	  true,  5,  8, 4, 48, 0x06, false, 0 },
	{ "intel-hybrid", true,  5,  8, 4, 48, 0x06, false, 6 },
	{ "intel-v6",	  true,  6, 10, 4, 48, 0x06, false, 8 },
	{ "amd-k7-32",	  false, 0,  4, 0, 48, 0x06, false, 0 },
	{ "amd-k7",	  false, 0,  4, 0, 48, 0x0f, false, 0 },
	{ "amd-15h",	  false, 1,  6, 0, 48, 0x15, false, 0 },
	{ "amd-core",	  false, 1,  6, 0, 48, 0x17, false, 0 },
	{ "amd-v2",	  false, 2,  6, 0, 48, 0x19, false, 0 },
	{ "amd-zen5",	  false, 2,  6, 0, 48, 0x1a, false, 0 },
};

const struct model *model;
unsigned int skid;
bool simulated;
__u64 control_at_reset;

/* @name ends at a space. */
bool find_model(const char *name)
{
	for (model = models; model < models + ARRAY_SIZE(models); model++) {
		int i = 0;

		while (model->name[i] && model->name[i] == name[i])
			i++;
		if (!model->name[i] && name[i] == ' ')
			return true;
	}
	return false;
}

struct cpuid cpuid_at(__u32 leaf, __u32 subleaf)
{
	struct cpuid r;

	asm volatile("cpuid" : "=a"(r.eax), "=b"(r.ebx), "=c"(r.ecx), "=d"(r.edx)
		     : "a"(leaf), "c"(subleaf));
	return r;
}

struct cpuid cpuid(__u32 leaf)
{
	return cpuid_at(leaf, 0);
}

__u64 rdmsr(__u32 msr)
{
	__u64 value;

	asm volatile("rdmsr" : "=A"(value) : "c"(msr) : "memory");
	return value;
}

void wrmsr(__u32 msr, __u64 value)
{
	asm volatile("wrmsr" : : "c"(msr), "A"(value) : "memory");
}

__u64 rdpmc(__u32 index)
{
	__u64 value;

	asm volatile("rdpmc" : "=A"(value) : "c"(index) : "memory");
	return value;
}

void allow_user_rdpmc(bool allow)
{
	asm volatile("mov %0, %%cr4" : : "r"(allow ? CR4_PCE : 0));
}

bool has_pmu(void)
{
	return model->general && !model->fake;
}

bool has_global(void)
{
	return has_pmu() && model->version >= 2;
}

bool has_stand_ins(void)
{
	return has_pmu() && !simulated;
}

bool is_intel(int least_version)
{
	return has_pmu() && model->intel && model->version >= least_version;
}

__u32 select_msr(int index)
{
	if (model->intel)
		return INTEL_SELECT0 + index;
	return model->version ? AMD_CORE_SELECT0 + 2 * index : AMD_LEGACY_SELECT0 + index;
}

__u32 counter_msr(int index)
{
	if (model->intel)
		return INTEL_PMC0 + index;
	return model->version ? select_msr(index) + 1 : AMD_LEGACY_COUNTER0 + index;
}

__u32 control_msr(void)
{
	return model->intel ? INTEL_CONTROL : AMD_CONTROL;
}

__u32 status_msr(void)
{
	return model->intel ? INTEL_STATUS : AMD_STATUS;
}

__u32 status_clear_msr(void)
{
	return model->intel ? INTEL_STATUS_CLEAR : AMD_STATUS_CLEAR;
}

__u64 value_mask(void)
{
	return BIT(model->width) - 1;
}

__u64 branches_event(void)
{
	return model->intel ? 0xc4 : 0xc2;
}

__u64 cycles_event(void)
{
	return model->intel ? 0x3c : 0x76;
}

void clear_pmu(void)
{
	if (!has_pmu())
		return;
	for (int i = 0; i < model->general; i++)
		start_counter(i, 0, 0);
	if (model->fixed)
		wrmsr(INTEL_FIXED_CONTROL, 0);
	for (int i = 0; i < model->fixed; i++)
		wrmsr(INTEL_FIXED0 + i, 0);
	if (has_global()) {
		wrmsr(status_clear_msr(), rdmsr(status_msr()));
		wrmsr(control_msr(), BIT(model->general) - 1);
	}
}

void start_counter(int index, __u64 select, int value)
{
	wrmsr(select_msr(index), 0);
	wrmsr(counter_msr(index), value & value_mask());
	wrmsr(select_msr(index), select);
}

__u64 count_on(int index, __u64 event, const char *routine, __u32 ecx)
{
	start_counter(index, event | USER | ENABLE, 0);
	run(routine, ecx, 3, 0);
	return rdpmc(index);
}

__u64 count(__u64 event, const char *routine, __u32 ecx)
{
	return count_on(0, event, routine, ecx);
}
