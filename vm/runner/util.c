// SPDX-License-Identifier: GPL-2.0
#include <libgen.h>
#include <limits.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/mman.h>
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

char *library_file(const char *name)
{
	char *path = installed_path(format(LIBRARY "%s", name));

	if (access(path, R_OK))
		die("%s is not built or not installed (see 'make' and 'make install'): %s",
		    name, path);
	return path;
}

/* QEMU inherits it. */
int memory_file(const char *name)
{
	int fd = memfd_create(name, 0);

	if (fd < 0)
		die("cannot make a file in memory");
	return fd;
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
