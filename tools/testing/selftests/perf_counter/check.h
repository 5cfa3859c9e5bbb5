/* SPDX-License-Identifier: GPL-2.0 */
/*
 * Checks that may fail anywhere in a test: in a helper, a signal handler, or any
 * thread or descendant. kselftest's ASSERT_EQ() and its kin cannot: they need
 * the test's _metadata, and leave by longjmp() to the stack of its first thread.
 */
#ifndef SELFTESTS_PERF_COUNTER_CHECK_H
#define SELFTESTS_PERF_COUNTER_CHECK_H

#include <errno.h>
#include <stdbool.h>
#include <stddef.h>
#include <linux/types.h>

#ifndef __printf
#define __printf(a, b)	__attribute__((__format__(printf, a, b)))
#endif
#ifndef __noreturn
#define __noreturn	__attribute__((__noreturn__))
#endif
#ifndef __constructor
#define __constructor	__attribute__((__constructor__))
#endif
#ifndef __maybe_unused
#define __maybe_unused	__attribute__((__unused__))
#endif
#ifndef noinline
#define noinline	__attribute__((__noinline__))
#endif
#ifndef ARRAY_SIZE
#define ARRAY_SIZE(a)	(sizeof(a) / sizeof(*(a)))
#endif

#define SELF	"/proc/self/exe"

void __printf(1, 2) note(const char *fmt, ...);
void __noreturn __printf(3, 4) fail_at(const char *file, int line, const char *fmt, ...);

/* Say what a table-driven test is at; shown only if a check then fails. */
void __printf(1, 2) context(const char *fmt, ...);

enum relation { IS_EQ, IS_NE, IS_LT, IS_LE, IS_GT, IS_GE };

void check_relation(const char *file, int line, const char *text,
		    enum relation relation, long long a, long long b);
void check_range(const char *file, int line, const char *text,
		 long long value, long long low, long long high);
long check_sys(const char *file, int line, const char *text, long ret);
void check_errno(const char *file, int line, const char *text, long ret, int expected);

#define FAIL(...)	fail_at(__FILE__, __LINE__, __VA_ARGS__)
#define CHECK(cond)	((cond) ? (void)0 : FAIL("%s", #cond))

/* Both sides are compared as signed 64-bit numbers. */
#define CHECK_EQ(a, b)	check_relation(__FILE__, __LINE__, #a " == " #b, IS_EQ, a, b)
#define CHECK_NE(a, b)	check_relation(__FILE__, __LINE__, #a " != " #b, IS_NE, a, b)
#define CHECK_LT(a, b)	check_relation(__FILE__, __LINE__, #a " < " #b, IS_LT, a, b)
#define CHECK_LE(a, b)	check_relation(__FILE__, __LINE__, #a " <= " #b, IS_LE, a, b)
#define CHECK_GT(a, b)	check_relation(__FILE__, __LINE__, #a " > " #b, IS_GT, a, b)
#define CHECK_GE(a, b)	check_relation(__FILE__, __LINE__, #a " >= " #b, IS_GE, a, b)

/* Both ends are included. */
#define CHECK_RANGE(value, low, high) check_range(__FILE__, __LINE__, #value, value, low, high)

/* @call must not return -1; gives its result. */
#define CHECK_SYS(call)	check_sys(__FILE__, __LINE__, #call, (long)(call))

/* @call must return -1 (or MAP_FAILED) with errno @err. */
#define CHECK_ERRNO(call, err) check_errno(__FILE__, __LINE__, #call, (long)(call), err)

/* Read a small file into @buf, less its last newline. False if that fails. */
bool read_text(const char *path, char *buf, size_t size);
long long read_number(const char *path);

/* Write a small file. Returns 0, or -1 with errno set. */
int write_text(const char *path, const char *text);

/* A sequence that SEED, in the environment, repeats. The first call reports the seed. */
__u32 random_below(__u32 limit);

/* Unless this is NULL, a check that fails sets it and kills its process group. */
extern bool *test_failed;

#endif /* SELFTESTS_PERF_COUNTER_CHECK_H */
