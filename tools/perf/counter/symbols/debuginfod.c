// SPDX-License-Identifier: GPL-2.0
/*
 * The library is loaded only when it is needed. With libcurl, that takes 16 million
 * instructions, as many as all the names of a short recording.
 */
#include <dlfcn.h>
#include <elfutils/debuginfod.h>
#include <errno.h>
#include <fcntl.h>
#include <stdlib.h>
#include <string.h>

#include "symbols/debuginfod.h"
#include "util/util.h"

#define LIBRARY		"libdebuginfod.so.1"

static debuginfod_client *client;
static typeof(debuginfod_find_debuginfo) *find[NR_FETCH_KINDS];
static bool has_given_up;

static void give_up(const char *reason)
{
	note("cannot fetch from DEBUGINFOD_URLS: %s", reason);
	has_given_up = true;
}

#ifdef STATIC
static void start_client(void)
{
	give_up("this perf-counter is linked statically, and cannot load " LIBRARY);
}
#else
static void start_client(void)
{
	void *library = dlopen(LIBRARY, RTLD_LAZY);
	typeof(debuginfod_begin) *begin;

	if (!library) {
		give_up(dlerror());
		return;
	}
	find[FETCH_DEBUG_FILE] = dlsym(library, "debuginfod_find_debuginfo");
	find[FETCH_PROGRAM] = dlsym(library, "debuginfod_find_executable");
	begin = dlsym(library, "debuginfod_begin");
	client = allocated(begin());
}
#endif

int debuginfod_fetch(enum fetch_kind kind, const void *build_id, size_t size)
{
	const char *urls = getenv(DEBUGINFOD_URLS_ENV_VAR) ?: "";
	int fd;

	if (!urls[strspn(urls, " ")] || !size)
		return -1;
	if (!client && !has_given_up)
		start_client();
	if (has_given_up)
		return -1;

	fd = find[kind](client, build_id, size, NULL);
	if (fd >= 0)
		fcntl(fd, F_SETFD, FD_CLOEXEC);
	/* A server that is out of reach would cost its timeout for each file. */
	else if (fd != -ENOENT && fd != -EINVAL)
		give_up(strerror(-fd));
	return fd < 0 ? -1 : fd;
}
