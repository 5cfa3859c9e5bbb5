// SPDX-License-Identifier: GPL-2.0
/* Intel's architectural performance monitoring, after the SDM, volume 3B. */
#include "qemu/osdep.h"
#include "model.h"

#define PMC0			0xc1
#define TSX_FORCE_ABORT		0x10f
#define PERFEVTSEL0		0x186
#define FIXED_CTR0		0x309
#define PERF_METRICS		0x329
#define PERF_CAPABILITIES	0x345
#define FIXED_CTR_CTRL		0x38d
#define GLOBAL_STATUS		0x38e
#define GLOBAL_CTRL		0x38f
#define GLOBAL_STATUS_RESET	0x390
#define GLOBAL_STATUS_SET	0x391
#define GLOBAL_INUSE		0x392
#define PEBS_ENABLE		0x3f1
#define A_PMC0			0x4c1

/* Version 6 also gives each counter a row of MSRs, with its value first. */
#define V6_GENERAL0		0x1900
#define V6_SELECT0		0x1901
#define V6_FIXED0		0x1980
#define V6_CFG_B		2	/* columns */
#define V6_CFG_C		3
#define V6_ROW			4

#define TSX_COUNTER		3

#define CAP_SMM_FREEZE		BIT_ULL(12)
#define CAP_FULL_WIDTH		BIT_ULL(13)
#define CAP_METRICS		BIT_ULL(15)
#define SELECT_ANY_THREAD	BIT_ULL(21)
#define SELECT_EQUAL		BIT_ULL(36)
#define SELECT_SECOND_MASK	MAKE_64BIT_MASK(40, 8)
#define RDPMC_METRICS		BIT(29)
#define RDPMC_FIXED		BIT(30)

/* Each byte of PERF_METRICS is a share of the slots in this fixed counter. */
#define FIXED_SLOTS		3
#define ALL_SLOTS		0xff

/* Each fixed counter's field of FIXED_CTR_CTRL */
#define FIXED_FIELD_BITS	4
#define FIXED_KERNEL		BIT(0)
#define FIXED_USER		BIT(1)
#define FIXED_ANY_THREAD	BIT(2)
#define FIXED_INTERRUPT		BIT(3)

/* The global registers */
#define STATUS_FROZEN		MAKE_64BIT_MASK(58, 2)
#define STATUS_UNCORE		BIT_ULL(61)
#define STATUS_BUFFER		BIT_ULL(62)
#define STATUS_CHANGED		BIT_ULL(63)
#define INUSE_INTERRUPT		BIT_ULL(63)

static const enum pmu_event fixed_events[] = {
	PMU_INSTRUCTIONS, PMU_CYCLES, PMU_REF_CYCLES, PMU_SLOTS,
	PMU_BAD_SPECULATION_SLOTS, PMU_FRONT_END_SLOTS, PMU_RETIRING_SLOTS,
};

#define MAX_FIXED		ARRAY_SIZE(fixed_events)

static struct pmu_counter *general(struct X86PMU *pmu, uint32_t index)
{
	return index < pmu->model->general ? &pmu->counters[index] : NULL;
}

static struct pmu_counter *fixed(struct X86PMU *pmu, uint32_t index)
{
	if (index >= MAX_FIXED || !(pmu->model->fixed & BIT(index)))
		return NULL;
	return &pmu->counters[PMU_FIXED + index];
}

/* The row that has @msr in the column of @first; a wild one if there is none */
static uint32_t v6_row(const struct X86PMU *pmu, uint32_t msr, uint32_t first)
{
	if (pmu->model->version < 6 || (msr - first) % V6_ROW)
		return UINT32_MAX;
	return (msr - first) / V6_ROW;
}

static struct pmu_counter *select_of(struct X86PMU *pmu, uint32_t msr)
{
	return general(pmu, msr - PERFEVTSEL0) ?: general(pmu, v6_row(pmu, msr, V6_SELECT0));
}

/*
 * Hidden counters stand behind the first four bytes. Each of the last four is a
 * part of one of those: here, all of it, but that no operation is heavy.
 */
static uint64_t read_metrics(const struct X86PMU *pmu)
{
	const struct pmu_counter *hidden = &pmu->counters[PMU_METRICS];
	uint64_t all = 0, so_far = 0, given = 0, metrics = 0;

	for (int i = 0; i < PMU_METRIC_COUNT; i++)
		all += hidden[i].value;
	for (int i = 0; all && i < PMU_METRIC_COUNT; i++) {
		uint64_t share;

		so_far += hidden[i].value;
		share = (so_far * ALL_SLOTS + all / 2) / all - given;
		given += share;
		metrics |= share << (8 * i);
	}
	return metrics | (metrics & ~ALL_SLOTS) << 32;
}

static void write_metrics(struct X86PMU *pmu, uint64_t metrics)
{
	uint64_t slots = fixed(pmu, FIXED_SLOTS)->value;

	for (int i = 0; i < PMU_METRIC_COUNT; i++)
		pmu->counters[PMU_METRICS + i].value =
			slots * extract64(metrics, 8 * i, 8) / ALL_SLOTS;
}

static bool intel_rdpmc(struct X86PMU *pmu, uint32_t ecx, uint64_t *value)
{
	struct pmu_counter *counter = general(pmu, ecx) ?: fixed(pmu, ecx - RDPMC_FIXED);

	if (ecx == RDPMC_METRICS && pmu->model->metrics) {
		*value = read_metrics(pmu);
		return true;
	}
	if (counter)
		*value = counter->value;
	return counter;
}

static bool has_aliases(const struct X86PMU *pmu)
{
	return pmu->model->version >= 4;
}

/* The counter behind an MSR that takes all of its bits in one write */
static struct pmu_counter *full_width(struct X86PMU *pmu, uint32_t msr)
{
	if (msr >= V6_GENERAL0)
		return general(pmu, v6_row(pmu, msr, V6_GENERAL0)) ?:
		       fixed(pmu, v6_row(pmu, msr, V6_FIXED0));
	if (has_aliases(pmu) && msr >= A_PMC0)
		return general(pmu, msr - A_PMC0);
	return fixed(pmu, msr - FIXED_CTR0);
}

static uint64_t *reload_register(struct X86PMU *pmu, uint32_t msr)
{
	uint32_t column = msr % V6_ROW;
	struct pmu_counter *counter;

	if (msr < V6_GENERAL0 || column < V6_CFG_B)
		return NULL;
	counter = full_width(pmu, msr - column);
	if (!counter)
		return NULL;
	return column == V6_CFG_C ? &counter->reload : &counter->reload_after;
}

static unsigned int fixed_field(const struct X86PMU *pmu, int index)
{
	return extract64(pmu->fixed_control, index * FIXED_FIELD_BITS,
			 FIXED_FIELD_BITS);
}

static uint64_t valid_select(const struct X86PMU *pmu)
{
	if (pmu->model->version >= 6)
		return UINT32_MAX | SELECT_EQUAL | SELECT_SECOND_MASK;
	return pmu->model->version >= 3 ? UINT32_MAX : UINT32_MAX & ~SELECT_ANY_THREAD;
}

static uint64_t valid_fixed_control(const struct X86PMU *pmu)
{
	uint64_t field = FIXED_KERNEL | FIXED_USER | FIXED_INTERRUPT;
	uint64_t valid = 0;

	if (pmu->model->version >= 3)
		field |= FIXED_ANY_THREAD;
	for (int i = 0; i < MAX_FIXED; i++)
		if (pmu->model->fixed & BIT(i))
			valid |= field << (i * FIXED_FIELD_BITS);
	return valid;
}

static uint64_t status_bits(const struct X86PMU *pmu)
{
	uint64_t bits = pmu_control_bits(pmu) | STATUS_BUFFER | STATUS_CHANGED;

	return pmu->model->version >= 4 ? bits | STATUS_UNCORE | STATUS_FROZEN : bits;
}

static uint64_t in_use(struct X86PMU *pmu)
{
	uint64_t bits = 0;

	for (int i = 0; i < pmu->model->general; i++) {
		if (pmu->counters[i].select & 0xff)
			bits |= BIT_ULL(i);
		if (pmu->counters[i].select & SELECT_INTERRUPT)
			bits |= INUSE_INTERRUPT;
	}
	for (int i = 0; i < MAX_FIXED; i++) {
		if (fixed_field(pmu, i) & (FIXED_KERNEL | FIXED_USER))
			bits |= BIT_ULL(GLOBAL_FIXED_SHIFT + i);
		if (fixed_field(pmu, i) & FIXED_INTERRUPT)
			bits |= INUSE_INTERRUPT;
	}
	return bits;
}

static bool read_global(struct X86PMU *pmu, uint32_t msr, uint64_t *value)
{
	switch (msr) {
	case TSX_FORCE_ABORT:
		*value = pmu->aborts_transactions;
		return pmu->model->tsx_erratum;
	case PERF_CAPABILITIES:
		*value = CAP_SMM_FREEZE | (has_aliases(pmu) ? CAP_FULL_WIDTH : 0) |
			 (pmu->model->metrics ? CAP_METRICS : 0);
		return true;
	case PERF_METRICS:
		*value = read_metrics(pmu);
		return pmu->model->metrics;
	case FIXED_CTR_CTRL:
		*value = pmu->fixed_control;
		return true;
	case GLOBAL_STATUS:
		*value = pmu->global_status;
		return true;
	case GLOBAL_CTRL:
		*value = pmu->global_control;
		return true;
	case GLOBAL_STATUS_RESET:
	case PEBS_ENABLE:
		*value = 0;
		return true;
	case GLOBAL_STATUS_SET:
		*value = 0;
		return pmu->model->version >= 4;
	case GLOBAL_INUSE:
		*value = in_use(pmu);
		return pmu->model->version >= 4;
	default:
		return false;
	}
}

static bool write_global(struct X86PMU *pmu, uint32_t msr, uint64_t value)
{
	switch (msr) {
	case TSX_FORCE_ABORT:
		if (!pmu->model->tsx_erratum || value > 1)
			return false;
		pmu->aborts_transactions = value;
		return true;
	case PERF_METRICS:
		if (pmu->model->metrics)
			write_metrics(pmu, value);
		return pmu->model->metrics;
	case FIXED_CTR_CTRL:
		return pmu_store(&pmu->fixed_control, value, valid_fixed_control(pmu));
	case GLOBAL_CTRL:
		return pmu_store(&pmu->global_control, value, pmu_control_bits(pmu));
	case GLOBAL_STATUS_RESET:
		if (value & ~status_bits(pmu))
			return false;
		pmu->global_status &= ~value;
		return true;
	case GLOBAL_STATUS_SET:
		return pmu->model->version >= 4 && !(value & STATUS_CHANGED) &&
		       pmu_store(&pmu->global_status, pmu->global_status | value,
				 status_bits(pmu));
	case PEBS_ENABLE:
		/* These processors have the register, but we offer no PEBS. */
		return !value;
	default:
		return false;
	}
}

static bool intel_read(struct X86PMU *pmu, uint32_t msr, uint64_t *value)
{
	struct pmu_counter *counter = select_of(pmu, msr);
	const uint64_t *reload = reload_register(pmu, msr);

	if (reload) {
		*value = *reload;
		return true;
	}
	if (counter) {
		*value = counter->select;
		return true;
	}
	counter = general(pmu, msr - PMC0) ?: full_width(pmu, msr);
	if (counter) {
		*value = counter->value;
		return true;
	}
	return pmu->model->version >= 2 && read_global(pmu, msr, value);
}

static bool intel_write(struct X86PMU *pmu, uint32_t msr, uint64_t value)
{
	struct pmu_counter *counter = select_of(pmu, msr);
	uint64_t *reload = reload_register(pmu, msr);

	if (reload)
		return pmu_store(reload, value, UINT64_MAX);
	if (counter)
		return pmu_store(&counter->select, value, valid_select(pmu));

	/* IA32_PMCx ignores EDX, and fills its upper bits from bit 31. */
	counter = general(pmu, msr - PMC0);
	if (counter) {
		counter->value = (int32_t)value & pmu_value_mask(pmu);
		return true;
	}
	counter = full_width(pmu, msr);
	if (counter)
		return pmu_store(&counter->value, value, pmu_value_mask(pmu));

	return pmu->model->version >= 2 && write_global(pmu, msr, value);
}

/* Have @counter count @event, if its global @bit is set, as fixed counter @index says. */
static void decode_fixed(struct X86PMU *pmu, struct pmu_counter *counter, int index,
			 enum pmu_event event, int bit)
{
	unsigned int field = fixed_field(pmu, index);

	if (event == PMU_REF_CYCLES && pmu_follows_tsc(pmu))
		event = PMU_CLOCK;
	counter->event = pmu->global_control & BIT_ULL(bit) ? event : PMU_NOTHING;
	counter->counts[PMU_KERNEL] = field & FIXED_KERNEL;
	counter->counts[PMU_USER] = field & FIXED_USER;
	counter->interrupts = field & FIXED_INTERRUPT;
}

static void intel_decode(struct X86PMU *pmu)
{
	for (int i = 0; i < pmu->model->general; i++)
		pmu_decode_select(pmu, i,
				  pmu->counters[i].select & (SELECT_EVENT | SELECT_SECOND_MASK),
				  pmu->global_control & BIT_ULL(i));
	if (pmu->model->tsx_erratum && !pmu->aborts_transactions)
		pmu->counters[TSX_COUNTER].event = PMU_NOTHING;

	for (int i = 0; i < MAX_FIXED; i++)
		if (fixed(pmu, i))
			decode_fixed(pmu, fixed(pmu, i), i, fixed_events[i],
				     GLOBAL_FIXED_SHIFT + i);

	for (int i = 0; pmu->model->metrics && i < PMU_METRIC_COUNT; i++)
		decode_fixed(pmu, &pmu->counters[PMU_METRICS + i], FIXED_SLOTS,
			     fixed(pmu, FIXED_SLOTS)->event ? PMU_RETIRING_SLOTS + i : PMU_NOTHING,
			     GLOBAL_METRICS_SHIFT);
}

const struct pmu_vendor pmu_intel = {
	.cpuid		= pmu_intel_cpuid,
	.read		= intel_read,
	.write		= intel_write,
	.decode		= intel_decode,
	.rdpmc		= intel_rdpmc,
	.masks_lvt	= true,
};
