// SPDX-License-Identifier: (LGPL-2.1 OR BSD-2-Clause)
#include <dirent.h>
#include <fnmatch.h>
#include <limits.h>
#include <stdio.h>
#include <stdlib.h>

#include "internal.h"
#include "kernel/machine.h"
#include "kernel/pmus.h"

#define UNCORE_PREFIX	"uncore_"

bool libpc_pmu_read(const char *pmu, const char *folder, const char *name, char *text, size_t size)
{
	char path[PATH_MAX];
	int length = snprintf(path, sizeof(path), PMUS_DIR "%s/%s/%s", pmu, folder, name);

	if (strchr(name, '/') || length >= (int)sizeof(path))
		return false;
	if (libpc_read_text(path, text, size))
		return true;

	/* Names ignore case, and the kernel's are nearly all in small letters. */
	fold_all(path + length - strlen(name));
	return libpc_read_text(path, text, size);
}

long long libpc_pmu_type(const char *pmu)
{
	char path[PATH_MAX];

	snprintf(path, sizeof(path), PMUS_DIR "%s/type", pmu);
	return libpc_read_number(path, -1);
}

bool libpc_pmu_is_uncore(const char *pmu)
{
	char cpus[8];

	return libpc_pmu_read(pmu, ".", "cpumask", cpus, sizeof(cpus));
}

static bool matches_either_way(const char *name, const char *wanted)
{
	return !fnmatch(wanted, name, FNM_CASEFOLD) ||
	       (starts_with(name, UNCORE_PREFIX) &&
		!fnmatch(wanted, name + strlen(UNCORE_PREFIX), FNM_CASEFOLD));
}

void libpc_pmu_sort(const char *pmu, char *sort)
{
	const char *last = strrchr(pmu, '_');
	bool numbered = last && last[1] && !last[1 + strspn(last + 1, "0123456789")];

	snprintf(sort, NAME_BYTES, "%.*s", numbered ? (int)(last - pmu) : INT_MAX, pmu);
}

bool libpc_pmu_matches(const char *pmu, const char *wanted)
{
	char sort[NAME_BYTES];

	libpc_pmu_sort(pmu, sort);
	return matches_either_way(pmu, wanted) || matches_either_way(sort, wanted);
}

/* This leaves out "." and "..", and what describes an event, such as "energy-pkg.unit". */
static int has_no_dot(const struct dirent *entry)
{
	return !strchr(entry->d_name, '.');
}

static int is_not_hidden(const struct dirent *entry)
{
	return entry->d_name[0] != '.';
}

static int each_entry(const char *path, int (*filter)(const struct dirent *),
		      visit_name_fn *visit, void *arg)
{
	struct dirent **entries = NULL;
	int nr = scandir(path, &entries, filter, versionsort), result = 0;

	for (int i = 0; i < nr; i++) {
		result = result ?: visit(entries[i]->d_name, arg);
		free(entries[i]);
	}
	free(entries);
	return result;
}

int libpc_each_pmu(visit_name_fn *visit, void *arg)
{
	return each_entry(PMUS_DIR, is_not_hidden, visit, arg);
}

int libpc_each_pmu_event(const char *pmu, visit_name_fn *visit, void *arg)
{
	char path[PATH_MAX];

	snprintf(path, sizeof(path), PMUS_DIR "%s/events", pmu);
	return each_entry(path, has_no_dot, visit, arg);
}
