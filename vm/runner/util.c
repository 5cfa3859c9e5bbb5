// SPDX-License-Identifier: GPL-2.0
#include <libgen.h>
#include <limits.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/stat.h>
#include <time.h>
#include <unistd.h>

#include "runner.h"

/* The result lives until exit. */
char *format(const char *fmt, ...)
{
	va_list args;
	char *text;

	va_start(args, fmt);
	if (vasprintf(&text, fmt, args) < 0)
		die("cannot make a string");
	va_end(args);
	return text;
}

/* Return the path of @name, given from the directory that holds this program. */
char *installed_path(const char *name)
{
	char self[PATH_MAX] = "";

	/* Unlike realpath(), this still works once an upgrade has replaced the program. */
	if (readlink("/proc/self/exe", self, sizeof(self) - 1) < 0)
		die("cannot find out where this program is installed");
	return format("%s/%s", dirname(self), name);
}

/* Return the canonical name of @path, if that is a directory. */
char *real_directory(const char *path)
{
	char *real = path ? realpath(path, NULL) : NULL;
	struct stat st;

	return real && !stat(real, &st) && S_ISDIR(st.st_mode) ? real : NULL;
}

int64_t clock_ns(void)
{
	struct timespec now;

	clock_gettime(CLOCK_MONOTONIC, &now);
	return now.tv_sec * 1000000000LL + now.tv_nsec;
}
