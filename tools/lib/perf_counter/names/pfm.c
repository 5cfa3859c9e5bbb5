// SPDX-License-Identifier: (LGPL-2.1 OR BSD-2-Clause)
#include "kernel/encoding.h"
#include "kernel/machine.h"
#include "names/generic.h"
#include "names/pfm.h"

#if defined(NO_LIBPFM) || !defined(ON_X86) || !__has_include("perfmon/pfmlib.h")

const char *libpc_model_advice(void)
{
	return "the library was built without libpfm4; build it with that";
}

int libpc_model_find(__always_unused const char *name,
		     __always_unused struct perf_counter_event *event,
		     __always_unused struct perf_counter_error *error)
{
	return -ENOENT;
}

int libpc_model_list(perf_counter_list_fn visit __always_unused, __always_unused void *arg)
{
	return 0;
}

#else

#include <dlfcn.h>
#include <pthread.h>
#include <stdio.h>
#include <stdlib.h>
#include <perfmon/pfmlib.h>

/* libpfm4 gives a whole event select, of which these bits are the kernel's. */
#define SELECT_USER	(1ULL << 16)
#define SELECT_KERNEL	(1ULL << 17)
#define SELECT_INT	(1ULL << 20)
#define SELECT_ENABLE	(1ULL << 22)
#define SELECT_CONTROL	(SELECT_USER | SELECT_KERNEL | SELECT_INT | SELECT_ENABLE)

#define SELECT_EVENT	0xff
#define SELECT_ANY_THREAD (1ULL << 21)

/* libpfm4 numbers its tables, of which it has about a thousand. A CPU has a few for its cores. */
#define MAX_TABLE_ID	8192
#define MAX_TABLES	8

/*
 * On Intel, a code with event 0 selects nothing. libpfm4 has such codes for what
 * the fixed counters count, and the same ones by mistake for other events.
 */
static const struct fixed_event {
	const char	*name;
	__u64		code;
	__u64		config;
} fixed_events[] = {
	{ "INST_RETIRED",		0x0100, HW_CONFIG(INSTRUCTIONS) },
	{ "CPU_CLK_UNHALTED",		0x0200, HW_CONFIG(CPU_CYCLES) },
	{ "CPU_CLK_UNHALTED",		0x0300, HW_CONFIG(REF_CYCLES) },
	{ "UNHALTED_REFERENCE_CYCLES",	0x0300, HW_CONFIG(REF_CYCLES) },
};

static struct {
	bool					ready;
	pfm_pmu_info_t				tables[MAX_TABLES];
	size_t					nr_tables;
	void					*library;
	typeof(pfm_initialize)			*initialize;
	typeof(pfm_strerror)			*strerror;
	typeof(pfm_find_event)			*find_event;
	typeof(pfm_get_pmu_info)		*get_pmu_info;
	typeof(pfm_get_event_next)		*get_event_next;
	typeof(pfm_get_event_info)		*get_event_info;
	typeof(pfm_get_event_attr_info)		*get_event_attr_info;
	typeof(pfm_get_os_event_encoding)	*get_os_event_encoding;
} pfm;

#ifdef LINK_LIBPFM
#define OPEN_LIBPFM()	true
#define BIND(function)	((pfm.function = pfm_##function), true)
#else
#define OPEN_LIBPFM()	(pfm.library = dlopen("libpfm.so.4", RTLD_LAZY | RTLD_LOCAL))
#define BIND(function)	(pfm.function = dlsym(pfm.library, "pfm_" #function))
#endif

static bool get_core_pmu(pfm_pmu_t id, pfm_pmu_info_t *pmu)
{
	*pmu = (pfm_pmu_info_t){ .size = sizeof(*pmu) };
	return pfm.get_pmu_info(id, pmu) == PFM_SUCCESS && pmu->is_present &&
	       pmu->type == PFM_PMU_TYPE_CORE;
}

static void load(void)
{
	pfm.ready = OPEN_LIBPFM() && BIND(initialize) && BIND(strerror) && BIND(get_pmu_info) &&
		    BIND(get_event_next) && BIND(get_event_info) && BIND(get_event_attr_info) &&
		    BIND(get_os_event_encoding) && BIND(find_event) &&
		    pfm.initialize() == PFM_SUCCESS;

	/* A libpfm4 that is newer than its header here has tables past PFM_PMU_MAX. */
	for (int id = 0; pfm.ready && id < MAX_TABLE_ID && pfm.nr_tables < MAX_TABLES; id++)
		pfm.nr_tables += get_core_pmu(id, &pfm.tables[pfm.nr_tables]);
}

static bool available(void)
{
	static pthread_once_t once = PTHREAD_ONCE_INIT;

	pthread_once(&once, load);
	return pfm.ready;
}

static bool find_config(const pfm_pmu_info_t *pmu, const char *event, __u64 code, __u64 *config)
{
	*config = PERF_COUNTER_RAW(code);
	if (code & SELECT_EVENT || !starts_with(pmu->desc, "Intel"))
		return true;
	for (size_t i = 0; i < ARRAY_SIZE(fixed_events); i++) {
		if (code == fixed_events[i].code && same_name(event, fixed_events[i].name)) {
			*config = fixed_events[i].config;
			return true;
		}
	}
	return false;
}

/* On the other kind of core, the code would mean another event. */
static int kind_of(const pfm_pmu_info_t *pmu)
{
	if (!libpc_is_hybrid() || pmu->pmu == PFM_PMU_INTEL_X86_ARCH)
		return ANY_KIND;
	return strcasestr(pmu->desc, "E-Core") ? KIND_EFFICIENCY : KIND_PERFORMANCE;
}

const char *libpc_model_advice(void)
{
	if (!available())
		return "libpfm4 is not installed; install it";
	/* Each Intel CPU has the architectural events. */
	for (size_t i = 0; i < pfm.nr_tables; i++)
		if (pfm.tables[i].pmu != PFM_PMU_INTEL_X86_ARCH)
			return NULL;
	return "libpfm4 is older than this CPU; update it";
}

/* What one of libpfm4's tables makes of a name. */
struct match {
	pfm_pmu_info_t		pmu;
	struct core_code	code;
	__u64			select;
};

static int find_match(const char *name, struct match *match, struct perf_counter_error *error)
{
	pfm_pmu_encode_arg_t encoding = { .size = sizeof(encoding) };
	pfm_event_info_t event = { .size = sizeof(event) };
	__u64 config;
	int result;

	result = pfm.get_os_event_encoding(name, PFM_PLM0 | PFM_PLM3, PFM_OS_NONE, &encoding);
	if (result == PFM_ERR_NOTFOUND || result == PFM_ERR_ATTR || result == PFM_ERR_INVAL)
		return -ENOENT;
	if (result != PFM_SUCCESS)
		return libpc_fail(error, EINVAL,
				  "libpfm4 finds in '%s': %s; 'perf-counter list model' shows the forms",
				  name, pfm.strerror(result));
	match->select = encoding.count ? encoding.codes[0] : 0;
	match->code.config1 = encoding.count > 1 ? encoding.codes[1] : 0;
	free(encoding.codes);

	if (pfm.get_event_info(encoding.idx, PFM_OS_NONE, &event) != PFM_SUCCESS ||
	    !get_core_pmu(event.pmu, &match->pmu))
		return -ENOENT;
	if (!find_config(&match->pmu, event.name, match->select & ~SELECT_CONTROL, &config))
		return libpc_fail(error, EINVAL,
				  "libpfm4 has only a pseudo-code for '%s', which selects no event; give its raw code, or use 'perf-counter stat --topdown'",
				  name);
	match->code.config = config;
	return 0;
}

/* libpfm4 takes a name from the first table that has it. Return the kinds that have it. */
static unsigned int add_other_kinds(const char *name, unsigned int kinds, struct core_code *codes)
{
	for (size_t i = 0; !strstr(name, "::") && i < pfm.nr_tables; i++) {
		int kind = kind_of(&pfm.tables[i]);
		char whole[2 * NAME_BYTES];
		struct match match;

		snprintf(whole, sizeof(whole), "%s::%s", pfm.tables[i].name, name);
		if (kind == ANY_KIND || kinds & KIND_BIT(kind) || find_match(whole, &match, NULL))
			continue;
		codes[kind] = match.code;
		kinds |= KIND_BIT(kind);
	}
	return kinds;
}

int libpc_model_find(const char *name, struct perf_counter_event *event,
		     struct perf_counter_error *error)
{
	struct core_code codes[NR_KINDS] = {};
	struct match match;
	int result, kind;

	/* It would take the part before a comma for the whole. */
	if (strchr(name, ',') || !available())
		return -ENOENT;
	result = find_match(name, &match, error);
	if (result)
		return result;

	kind = kind_of(&match.pmu);
	codes[kind == ANY_KIND ? 0 : kind] = match.code;
	libpc_set_codes(event, kind == ANY_KIND ? 0 : add_other_kinds(name, KIND_BIT(kind), codes),
			codes);
	if (match.select & SELECT_ANY_THREAD)
		event->flags |= PERF_COUNTER_VIA_PERF_EVENTS;
	event->hw.exclude_user = !(match.select & SELECT_USER);
	event->hw.exclude_kernel = !(match.select & SELECT_KERNEL);
	return 0;
}

/* Only what parses is listed. */
static int offer(const char *name, const char *description, perf_counter_list_fn *visit, void *arg)
{
	struct perf_counter_event_info info = {
		.name = name,
		.description = description,
		.kind = PERF_COUNTER_KIND_MODEL,
	};
	struct perf_counter_event event = {};

	if (libpc_model_find(name, &event, NULL))
		return 0;
	info.flags = (event.flags & ~HAS_ENCODING) | libpc_config_flags(event.hw.config);
	return visit(&info, arg);
}

/* An event once for each of its unit masks, or alone if it has none. */
static int list_event(const char *pmu, int index, perf_counter_list_fn *visit, void *arg)
{
	pfm_event_info_t event = { .size = sizeof(event) };
	char base[NAME_BYTES / 2], name[NAME_BYTES];
	bool masks = false;
	int result = 0;

	if (pfm.get_event_info(index, PFM_OS_NONE, &event) != PFM_SUCCESS)
		return 0;
	/* Two tables may have the same name, and the bare one means the first. */
	if (pfm.find_event(event.name) == index)
		snprintf(base, sizeof(base), "%s", event.name);
	else
		snprintf(base, sizeof(base), "%s::%s", pmu, event.name);

	for (int i = 0; !result && i < event.nattrs; i++) {
		pfm_event_attr_info_t attr = { .size = sizeof(attr) };

		if (pfm.get_event_attr_info(index, i, PFM_OS_NONE, &attr) != PFM_SUCCESS ||
		    attr.type != PFM_ATTR_UMASK)
			continue;
		masks = true;
		snprintf(name, sizeof(name), "%s:%s", base, attr.name);
		result = offer(name, attr.desc, visit, arg);
	}
	return masks ? result : offer(base, event.desc, visit, arg);
}

int libpc_model_list(perf_counter_list_fn *visit, void *arg)
{
	int result = 0;

	for (size_t table = 0; available() && table < pfm.nr_tables; table++) {
		const pfm_pmu_info_t *pmu = &pfm.tables[table];

		for (int i = pmu->first_event; !result && i != -1; i = pfm.get_event_next(i))
			result = list_event(pmu->name, i, visit, arg);
	}
	return result;
}

#endif /* NO_LIBPFM */
