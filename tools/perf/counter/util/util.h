/* SPDX-License-Identifier: GPL-2.0 */
/* Messages, and allocation that cannot fail. */
#ifndef UTIL_H
#define UTIL_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>
#include <stdio.h>

#define ARRAY_SIZE(array)	(sizeof(array) / sizeof(*(array)))
#define __printf(string, first)	__attribute__((__format__(__printf__, string, first)))
#define __always_unused		__attribute__((__unused__))
#define __noreturn		__attribute__((__noreturn__))

#define NSEC_PER_MSEC		1000000ULL
#define NSEC_PER_SEC		1000000000ULL

/* Some editors start a text file with it. */
#define UTF8_BOM		"\xef\xbb\xbf"

/* As from env(1), so that the tool's failure differs from the command's. */
#define EXIT_TROUBLE		125

/* Each writes "perf-counter: ", the message and a newline to stderr. %m works. */
__printf(1, 2) void note(const char *format, ...);
__printf(1, 2) __noreturn void die(const char *format, ...);

/* Returns @memory, unless that is NULL. */
void *allocated(void *memory);

void *xcalloc(size_t nr, size_t size);
void *xreallocarray(void *old, size_t nr, size_t size);

/* Make room for one more in an array of @nr, which only this has allocated. */
void *grow_array(void *array, size_t nr, size_t size);

char *xstrdup(const char *text);
__printf(1, 2) char *xasprintf(const char *format, ...);

bool starts_with(const char *text, const char *start);

/* @starts ends in NULL. */
bool starts_with_any(const char *text, const char *const *starts);

/* Flush and close a stream, or die saying that @name could not be written. */
void xfclose(FILE *file, const char *name);

/* The first line of the file with this path, less its newline, or NULL. The caller frees it. */
__printf(1, 2) char *read_line(const char *format, ...);

/* CLOCK_MONOTONIC. */
uint64_t now_ns(void);

#endif /* UTIL_H */
