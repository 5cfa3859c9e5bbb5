// SPDX-License-Identifier: GPL-2.0
/* How an Intel processor describes its PMU. */
#include "qemu/osdep.h"
#include "model.h"

#define LEAF_FEATURES		0x01
#define LEAF_MORE_FEATURES	0x07
#define LEAF_PERFMON		0x0a
#define LEAF_CORE_TYPE		0x1a
#define LEAF_MORE_PERFMON	0x23

#define HAS_TSX_FORCE_ABORT	BIT(13)		/* 0x07.0, EDX */
#define HYBRID			BIT(15)		/* 0x07.0, EDX */
#define HAS_MORE_PERFMON	BIT(8)		/* 0x07.1, EAX */
#define ANY_THREAD_DEPRECATED	BIT(15)		/* 0x0a, EDX */
#define SECOND_MASK_AND_EQUAL	0x3		/* 0x23.0, EBX */

enum { SUBLEAF_LIST, SUBLEAF_COUNTERS, SUBLEAF_EVENTS = 3 };

/* On a hybrid CPU, this leaf tells only what both kinds of core have. */
static void describe_perfmon(const struct pmu_model *model, target_ulong *regs)
{
	const struct pmu_model *other = model->other_core ?: model;
	int general = MIN(model->general, other->general);
	uint32_t fixed = model->fixed & other->fixed;
	uint32_t events = model->events & other->events;
	int listed = 32 - clz32(events);

	regs[R_EAX] = model->version | general << 8 | model->width << 16 | listed << 24;
	regs[R_EBX] = ~events & MAKE_64BIT_MASK(0, listed);
	regs[R_ECX] = model->version >= 5 ? fixed : 0;
	regs[R_EDX] = fixed ? ctpop32(fixed) | model->width << 5 : 0;
	if (model->version >= 5)
		regs[R_EDX] |= ANY_THREAD_DEPRECATED;
}

static void describe_this_core(const struct pmu_model *model, uint32_t subleaf,
			       target_ulong *regs)
{
	switch (subleaf) {
	case SUBLEAF_LIST:
		regs[R_EAX] = BIT(SUBLEAF_LIST) | BIT(SUBLEAF_COUNTERS) | BIT(SUBLEAF_EVENTS);
		regs[R_EBX] = SECOND_MASK_AND_EQUAL;
		regs[R_ECX] = model->slots;
		break;
	case SUBLEAF_COUNTERS:
		regs[R_EAX] = BIT(model->general) - 1;
		regs[R_EBX] = model->fixed;
		break;
	case SUBLEAF_EVENTS:
		regs[R_EAX] = model->events;
		break;
	}
}

void pmu_intel_cpuid(const struct pmu_model *model, uint32_t leaf, uint32_t subleaf,
		     target_ulong *regs)
{
	switch (leaf) {
	case LEAF_FEATURES:
		if (model->version >= 2)
			regs[R_ECX] |= CPUID_EXT_PDCM;
		break;
	case LEAF_MORE_FEATURES:
		if (subleaf == 0 && model->tsx_erratum)
			regs[R_EDX] |= HAS_TSX_FORCE_ABORT;
		if (subleaf == 0 && model->core_type)
			regs[R_EDX] |= HYBRID;
		if (subleaf == 0 && model->version >= 6)
			regs[R_EAX] = 1;
		if (subleaf == 1 && model->version >= 6)
			regs[R_EAX] |= HAS_MORE_PERFMON;
		break;
	case LEAF_PERFMON:
		if (model->version)
			describe_perfmon(model, regs);
		break;
	case LEAF_CORE_TYPE:
		if (model->core_type)
			regs[R_EAX] = model->core_type;
		break;
	case LEAF_MORE_PERFMON:
		if (model->version >= 6)
			describe_this_core(model, subleaf, regs);
		break;
	}
}
