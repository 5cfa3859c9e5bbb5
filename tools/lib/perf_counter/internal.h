/* SPDX-License-Identifier: GPL-2.0 */
/* What the library's files share. The prefix keeps out of a static link's way. */
#ifndef LIBPERF_COUNTER_INTERNAL_H
#define LIBPERF_COUNTER_INTERNAL_H

#include <errno.h>
#include <stdbool.h>
#include <string.h>

#include "include/perf_counter/perf_counter.h"

#pragma GCC visibility push(hidden)

#define ARRAY_SIZE(array)	(sizeof(array) / sizeof(*(array)))
#define __printf(string, first)	__attribute__((__format__(__printf__, string, first)))
#define __always_unused		__attribute__((__unused__))
#define likely(condition)	__builtin_expect(!!(condition), 1)
#define unlikely(condition)	__builtin_expect(!!(condition), 0)

#define PAGE_BYTES	4096
#define NAME_BYTES	sizeof(((struct perf_counter_event *)0)->name)
#define PMU_DIR		"/sys/devices/system/cpu/perf_counters/"
#define SPACES		" \t\n\r"

#define HW_CONFIG(id)	PERF_COUNTER_CONFIG(PERF_COUNTER_TYPE_HARDWARE, PERF_COUNTER_HW_##id)
#define SW_CONFIG(id)	PERF_COUNTER_CONFIG(PERF_COUNTER_TYPE_SOFTWARE, PERF_COUNTER_SW_##id)

static inline bool is_raw(__u64 config)
{
	return config & PERF_COUNTER_RAW_FLAG;
}

static inline bool has_type(__u64 config, enum perf_counter_type type)
{
	return config >> PERF_COUNTER_TYPE_SHIFT == type;
}

static inline bool uses_pmu(__u64 config)
{
	return is_raw(config) || has_type(config, PERF_COUNTER_TYPE_HARDWARE);
}

/* Names ignore case in the same way in every locale. */
static inline char fold(char c)
{
	return c >= 'A' && c <= 'Z' ? c - 'A' + 'a' : c;
}

static inline bool starts_with(const char *text, const char *prefix)
{
	while (*prefix && fold(*text) == fold(*prefix))
		text++, prefix++;
	return !*prefix;
}

static inline bool same_name(const char *a, const char *b)
{
	return starts_with(a, b) && !a[strlen(b)];
}

/*
 * A group is three pages, and what callers hold is the address of the second:
 *
 *	struct group_state	copied by fork
 *	__reader and the rest	zero in a forked child
 *	the control page	a hole in a forked child; zero if it is not mapped
 */
struct group_state {
	unsigned int			nr;
	bool				mapped;
	struct perf_counter_event	*events;
	int				fds[PERF_COUNTER_MAX_MEMBERS];
};

static inline struct group_state *state_of(const struct perf_counter_group *group)
{
	return (struct group_state *)((char *)group - PAGE_BYTES);
}

/* error.c: fill in @error, set errno, and return -@code. */
__printf(3, 4) int libpc_fail(struct perf_counter_error *error, int code, const char *format, ...);
int libpc_no_memory(struct perf_counter_error *error);

/* machine.c */
bool libpc_read_text(const char *path, char *text, size_t size);
long long libpc_read_number(const char *path, long long otherwise);
bool libpc_kernel_has_counters(void);
bool libpc_pmu_is(const char *name);
bool libpc_pmu_has(const char *event);
bool libpc_is_modelled(__u64 config);

/*
 * The sources of names. A find function fills in the config of @hw, and gives
 * -ENOENT, leaving @error alone, for a name that is not its own.
 */

/* names.c */
int libpc_generic_find(const char *name, struct perf_counter_hw_event *hw);
const char *libpc_generic_name(__u64 config);
unsigned int libpc_config_flags(__u64 config);
int libpc_unknown_name(const char *name, struct perf_counter_error *error);

/* raw.c; @label receives the value of a "name=" term, in NAME_BYTES. */
int libpc_raw_find(const char *name, struct perf_counter_hw_event *hw, char *label,
		   struct perf_counter_error *error);

/* tracefs.c */
int libpc_tracefs_check(const char *name, struct perf_counter_error *error);
int libpc_tracepoint_find(const char *name, struct perf_counter_hw_event *hw);
int libpc_tracepoint_list(perf_counter_list_fn *visit, void *arg);

/* pfm.c */
int libpc_model_find(const char *name, struct perf_counter_hw_event *hw,
		     struct perf_counter_error *error);
int libpc_model_list(perf_counter_list_fn *visit, void *arg);

#pragma GCC visibility pop

#endif /* LIBPERF_COUNTER_INTERNAL_H */
