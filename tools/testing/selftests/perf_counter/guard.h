/* SPDX-License-Identifier: GPL-2.0 */
/*
 * A test need not clean up. However it ends, whatever it started is killed, and
 * whatever it changed through set_setting() is put back.
 */
#ifndef SELFTESTS_PERF_COUNTER_GUARD_H
#define SELFTESTS_PERF_COUNTER_GUARD_H

#include "check.h"

/* Returns in a new process. The old one cleans up after it, and exits with its verdict. */
void guard_test(void);

/* Write a sysctl or a sysfs file, which gets its old value back after the test. */
void set_setting(const char *path, long long value);

/* Have @fn called when the test and all of its processes are gone. */
void after_test(void (*fn)(void));

#endif /* SELFTESTS_PERF_COUNTER_GUARD_H */
