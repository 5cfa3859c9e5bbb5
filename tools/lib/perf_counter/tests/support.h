/* SPDX-License-Identifier: GPL-2.0 */
/* What the library's tests share. Those that count need the emulator's exact counts. */
#ifndef SUPPORT_H
#define SUPPORT_H

#include <fcntl.h>
#include <grp.h>
#include <pthread.h>
#include <sched.h>
#include <signal.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>
#include <sys/mman.h>
#include <sys/prctl.h>
#include <sys/wait.h>
#include <perf_counter/perf_counter.h>

#include "test.h"

#define PMU_DIR		"/sys/devices/system/cpu/perf_counters/"
#define PAGE_BYTES	4096
#define LOOP		100000
#define SLACK		3000	/* more than the instructions around any loop here */

#define HW(id)	PERF_COUNTER_CONFIG(PERF_COUNTER_TYPE_HARDWARE, PERF_COUNTER_HW_##id)
#define SW(id)	PERF_COUNTER_CONFIG(PERF_COUNTER_TYPE_SOFTWARE, PERF_COUNTER_SW_##id)

static struct perf_counter_error error __maybe_unused;

/* The last failure must have @wanted as its code, and @words in its sentence. */
#define CHECK_SAYS(wanted, words)					\
	do {								\
		CHECK_EQ(error.code, wanted);				\
		check_words(__FILE__, __LINE__, words);			\
	} while (0)

static inline void check_words(const char *file, int line, const char *words)
{
	if (!strstr(error.message, words) || !strstr(error.message, "; ") ||
	    strchr(error.message, '\n'))
		fail_at(file, line, "wanted one line with '%s' and a remedy, got: %s", words,
			error.message);
}

/* 2 * @turns instructions, half of them branches. */
static inline void spin(unsigned long turns)
{
	asm volatile("1: dec %0; jnz 1b" : "+r" (turns) : : "cc", "memory");
}

static inline bool has_pmu(void)
{
	return read_number(PMU_DIR "counters");
}

static inline bool is_native(void)
{
	return perf_counter_backend(NULL) == PERF_COUNTER_BACKEND_NATIVE;
}

static inline int general_counters(void)
{
	return read_number(PMU_DIR "counters") - read_number(PMU_DIR "fixed_counters");
}

static inline struct perf_counter_event *parse(const char *names)
{
	struct perf_counter_event *events;

	if (perf_counter_parse(names, &events, &error) < 0)
		FAIL("%s", error.message);
	return events;
}

static inline struct perf_counter_group *open_group(const char *names)
{
	struct perf_counter_group *group = perf_counter_group_open(names, &error);

	if (!group)
		FAIL("%s", error.message);
	return group;
}

/* @first, then branches, which only general registers count, up to @nr in all. */
static inline const char *long_group(const char *first, int nr)
{
	static char names[512];
	char *end = stpcpy(names, first);

	while (--nr)
		end = stpcpy(end, ",branches:u");
	return names;
}

static inline void become_ordinary(void)
{
	CHECK_SYS(setgroups(0, NULL));
	CHECK_SYS(setresgid(60001, 60001, 60001));
	CHECK_SYS(setresuid(60001, 60001, 60001));
	CHECK_SYS(prctl(PR_SET_DUMPABLE, 1));
}

static inline void wait_for_success(pid_t child)
{
	int status;

	CHECK_SYS(waitpid(child, &status, 0));
	CHECK_EQ(status, 0);
}

#endif /* SUPPORT_H */
