// SPDX-License-Identifier: GPL-2.0
#include <errno.h>
#include <limits.h>
#include <stdarg.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>

#include "util/quote.h"
#include "util/util.h"

/* Messages quote names and paths, which must not be able to drive the terminal. */
static __printf(1, 0) void say(const char *format, va_list args)
{
	char text[8192], *rest = text;

	vsnprintf(text, sizeof(text), format, args);
	fflush(stdout);
	fputs("perf-counter: ", stderr);
	while (rest) {
		put_text(stderr, strsep(&rest, "\n"));
		fputc('\n', stderr);
	}
}

void note(const char *format, ...)
{
	va_list args;

	va_start(args, format);
	say(format, args);
	va_end(args);
}

void die(const char *format, ...)
{
	va_list args;

	va_start(args, format);
	say(format, args);
	va_end(args);
	exit(EXIT_TROUBLE);
}

void *allocated(void *memory)
{
	if (!memory)
		die("out of memory");
	return memory;
}

void *xcalloc(size_t nr, size_t size)
{
	return allocated(calloc(nr ?: 1, size ?: 1));
}

void *xreallocarray(void *old, size_t nr, size_t size)
{
	return allocated(reallocarray(old, nr ?: 1, size ?: 1));
}

/* It doubles at each power of two. */
void *grow_array(void *array, size_t nr, size_t size)
{
	return nr & (nr - 1) ? array : xreallocarray(array, 2 * nr, size);
}

char *xstrdup(const char *text)
{
	return allocated(strdup(text));
}

char *xasprintf(const char *format, ...)
{
	va_list args;
	char *text;

	va_start(args, format);
	if (vasprintf(&text, format, args) < 0)
		text = NULL;
	va_end(args);
	return allocated(text);
}

bool starts_with(const char *text, const char *start)
{
	return !strncmp(text, start, strlen(start));
}

bool starts_with_any(const char *text, const char *const *starts)
{
	while (*starts && !starts_with(text, *starts))
		starts++;
	return *starts;
}

void xfclose(FILE *file, const char *name)
{
	/* An earlier write may have failed, and errno has changed since. */
	bool failed = ferror(file);

	if (fclose(file))
		die("cannot write %s: %m", name);
	if (failed)
		die("cannot write all of %s; is the disk full, or the pipe closed?", name);
}

char *read_line(const char *format, ...)
{
	char path[PATH_MAX], *line = NULL;
	size_t size = 0;
	va_list args;
	FILE *file;

	va_start(args, format);
	vsnprintf(path, sizeof(path), format, args);
	va_end(args);
	file = fopen(path, "re");
	if (!file)
		return NULL;
	if (getline(&line, &size, file) < 0) {
		free(line);
		line = NULL;
	}
	fclose(file);
	return line ? strsep(&line, "\n") : NULL;
}

uint64_t now_ns(void)
{
	struct timespec now;

	clock_gettime(CLOCK_MONOTONIC, &now);
	return now.tv_sec * NSEC_PER_SEC + now.tv_nsec;
}
