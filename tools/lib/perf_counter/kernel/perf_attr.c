// SPDX-License-Identifier: (LGPL-2.1 OR BSD-2-Clause)
/* Describing our events to perf_events. */
#include "kernel/encoding.h"
#include "kernel/explain.h"
#include "kernel/perf_config.h"
#include "kernel/perf_events.h"
#include "kernel/pmus.h"

#define PMU_TYPE_SHIFT		32
#define SECOND_UNIT_MASK	(0xffULL << 40)

static void translate_other_pmu(const struct perf_counter_event *event,
				struct perf_event_attr *attr)
{
	const struct encoding *encoding = encoding_of(event);

	attr->type = event->hw.config & PERF_COUNTER_ID_MASK;
	attr->config = encoding->pmu.config[0];
	attr->config1 = encoding->pmu.config[1];
	attr->config2 = encoding->pmu.config[2];
	attr->bp_type = encoding->bp_type;
}

/* perf_events drops the bits that the CPU lacks, and would then count another event. */
static bool has_second_unit_mask(int kind)
{
	char format[64];

	return !libpc_pmu_read(libpc_kind_name(kind), "format", "umask", format, sizeof(format)) ||
	       strstr(format, "40-47");
}

static int translate_code(const struct perf_counter_event *event, int kind,
			  struct perf_event_attr *attr, struct perf_counter_error *error)
{
	struct core_code code = libpc_code_on(event, kind);
	long long pmu;

	if (!libpc_perf_config(code.config, attr))
		return libpc_refuse(error, ENOENT, PERF_COUNTER_REASON_UNKNOWN_EVENT);
	if (is_raw(code.config) && code.config & SECOND_UNIT_MASK && !has_second_unit_mask(kind))
		return libpc_refuse(error, ENOENT, PERF_COUNTER_REASON_NOT_ON_THIS_CPU);
	attr->config1 = code.config1;
	if (kind == ANY_KIND)
		return 0;

	pmu = libpc_pmu_type(libpc_kind_name(kind));
	if (pmu < 0 || !uses_pmu(code.config))
		return libpc_refuse(error, ENOENT, PERF_COUNTER_REASON_NO_SUCH_CORE);
	if (is_raw(code.config))
		attr->type = pmu;
	else
		attr->config |= (__u64)pmu << PMU_TYPE_SHIFT;
	return 0;
}

static void translate_bits(const struct perf_counter_hw_event *hw, struct perf_event_attr *attr)
{
	if (hw->read_format & PERF_COUNTER_FORMAT_TIMES)
		attr->read_format = PERF_FORMAT_TOTAL_TIME_ENABLED | PERF_FORMAT_TOTAL_TIME_RUNNING;
	if (hw->read_format & PERF_COUNTER_FORMAT_GROUP)
		attr->read_format |= PERF_FORMAT_GROUP;
	attr->disabled = hw->disabled;
	attr->enable_on_exec = hw->enable_on_exec;
	attr->pinned = hw->pinned;
	attr->exclusive = hw->exclusive;
	attr->inherit = hw->inherit || hw->inherit_thread;
	attr->inherit_thread = hw->inherit_thread;
	attr->exclude_guest = hw->exclude_guest;
	attr->exclude_host = hw->exclude_host;
	if (is_scheduler_event(attr))
		return;
	attr->exclude_user = hw->exclude_user;
	attr->exclude_kernel = hw->exclude_kernel;
	attr->exclude_hv = hw->exclude_user || hw->exclude_kernel;
}

static bool is_raised_by_kernel(const struct perf_event_attr *attr)
{
	return attr->type == PERF_TYPE_SOFTWARE || attr->type == PERF_TYPE_TRACEPOINT ||
	       attr->type == PERF_TYPE_BREAKPOINT;
}

int libpc_perf_lacks(const char *what, struct perf_counter_error *error)
{
	return libpc_fail(error, EOPNOTSUPP,
			  "%s is not offered through perf_events; do without it, or put 'perf-counter-vm --' before the command",
			  what);
}

int libpc_perf_attr(const struct perf_counter_event *event, int kind, struct perf_event_attr *attr,
		    struct perf_counter_error *error)
{
	const struct perf_counter_hw_event *hw = &event->hw;

	if (hw->exclude_irq)
		return libpc_perf_lacks("leaving out interrupt handlers (:q)", error);
	if (hw->config == SW_CONFIG(WALL_CLOCK))
		return libpc_perf_lacks("a thread's elapsed time", error);
	if ((hw->exclude_user && hw->exclude_kernel) || (hw->exclude_host && hw->exclude_guest))
		return libpc_refuse(error, EINVAL, PERF_COUNTER_REASON_EXCLUDES_ALL);
	if (encoding_of(event)->all_pmus)
		return libpc_fail(error, EINVAL,
				  "the name stands for several PMUs; name one, or open each of perf_counter_event_places()");

	if (is_of_other_pmu(event))
		translate_other_pmu(event, attr);
	else if (translate_code(event, kind, attr, error))
		return -ENOENT;
	/* perf_events would ignore the bit, and give the host's count for the guests'. */
	if (hw->exclude_host && is_raised_by_kernel(attr))
		return libpc_refuse(error, EINVAL, PERF_COUNTER_REASON_GUEST_OF_SOFTWARE);
	translate_bits(hw, attr);
	attr->precise_ip = encoding_of(event)->precise_ip;
	return 0;
}

unsigned int libpc_perf_kinds(const struct perf_counter_event *event)
{
	if (libpc_kinds_of(event) != ALL_KINDS)
		return libpc_kinds_of(event);
	return uses_pmu(event->hw.config) && libpc_perf_is_hybrid() ? libpc_core_kinds() : 0;
}

int perf_counter_event_attr(const struct perf_counter_event *event, unsigned int part,
			    struct perf_event_attr *attr, struct perf_counter_error *error)
{
	unsigned int kinds = libpc_perf_kinds(event), nr = __builtin_popcount(kinds) ?: 1;

	if (part >= nr)
		return libpc_fail(error, EINVAL, "the event has no part %u; count from 0 to %u",
				  part, nr - 1);
	while (part--)
		kinds &= kinds - 1;
	return libpc_perf_attr(event, kinds ? first_kind(kinds) : ANY_KIND, attr, error) ?: (int)nr;
}
