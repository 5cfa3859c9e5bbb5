// SPDX-License-Identifier: GPL-2.0
#include <glob.h>
#include <stdlib.h>
#include <string.h>

#include "count/split.h"
#include "util/util.h"

#define CPU_DIR		"/sys/devices/system/cpu/cpu%d/"

struct labelled {
	char	*label;
	size_t	site;
};

const char *split_key(enum split split)
{
	static const char *const keys[] = {
		[SPLIT_THREAD] = "thread", [SPLIT_CPU] = "cpu", [SPLIT_CORE] = "core",
		[SPLIT_DIE] = "die", [SPLIT_SOCKET] = "socket", [SPLIT_NODE] = "node",
	};

	return keys[split];
}

/* A kernel that does not know of dies has one in each socket. */
static int read_id(int cpu, const char *name)
{
	char *text = read_line(CPU_DIR "topology/%s_id", cpu, name);
	int id = text ? atoi(text) : 0;

	free(text);
	return id < 0 ? 0 : id;
}

static int node_of(int cpu)
{
	char *pattern = xasprintf(CPU_DIR "node[0-9]*", cpu);
	glob_t found;
	int node = 0;

	if (!glob(pattern, 0, NULL, &found))
		node = atoi(strrchr(found.gl_pathv[0], '/') + strlen("/node"));
	globfree(&found);
	free(pattern);
	return node;
}

static char *label_of_thread(pid_t tid)
{
	char *name = read_line("/proc/%d/comm", tid);
	char *label = xasprintf("%s-%d", name ?: "", tid);

	free(name);
	return label;
}

static char *label_of(enum split split, const struct site *site)
{
	int cpu = site->cpu;

	switch (split) {
	case SPLIT_THREAD:
		return label_of_thread(site->pid);
	case SPLIT_CORE:
		return xasprintf("S%d-D%d-C%d", read_id(cpu, "physical_package"),
				 read_id(cpu, "die"), read_id(cpu, "core"));
	case SPLIT_DIE:
		return xasprintf("S%d-D%d", read_id(cpu, "physical_package"),
				 read_id(cpu, "die"));
	case SPLIT_SOCKET:
		return xasprintf("S%d", read_id(cpu, "physical_package"));
	case SPLIT_NODE:
		return xasprintf("N%d", node_of(cpu));
	default:
		return xasprintf("CPU%d", cpu);
	}
}

static int compare_labels(const void *a, const void *b)
{
	return strverscmp(((const struct labelled *)a)->label, ((const struct labelled *)b)->label);
}

void parts_find(struct parts *parts, enum split split, const struct target *target)
{
	size_t nr_sites = target->nr_sites;
	struct labelled *sites;

	*parts = (struct parts){
		.labels = xcalloc(nr_sites, sizeof(*parts->labels)),
		.nr = split == SPLIT_NONE,
		.of_site = xcalloc(nr_sites, sizeof(*parts->of_site)),
	};
	if (split == SPLIT_NONE)
		return;

	sites = xcalloc(nr_sites, sizeof(*sites));
	for (size_t i = 0; i < nr_sites; i++)
		sites[i] = (struct labelled){ label_of(split, &target->sites[i]), i };
	if (split_adds_cpus(split))
		qsort(sites, nr_sites, sizeof(*sites), compare_labels);

	for (size_t i = 0; i < nr_sites; i++) {
		if (parts->nr && !strcmp(parts->labels[parts->nr - 1], sites[i].label))
			free(sites[i].label);
		else
			parts->labels[parts->nr++] = sites[i].label;
		parts->of_site[sites[i].site] = parts->nr - 1;
	}
	free(sites);
}

void parts_free(struct parts *parts)
{
	for (size_t i = 0; i < parts->nr; i++)
		free(parts->labels[i]);
	free(parts->labels);
	free(parts->of_site);
	*parts = (struct parts){};
}
