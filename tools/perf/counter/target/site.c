// SPDX-License-Identifier: GPL-2.0
#include <unistd.h>
#include <perf_counter/cgroup.h>

#include "target/site.h"

/* Opens @event or, if that is NULL, @attr. */
static int open_in_cgroup(const struct site *site, struct perf_counter_event *event,
			  const struct perf_event_attr *attr, int group_fd,
			  struct perf_counter_error *error)
{
	int directory = perf_counter_cgroup_open(site->cgroup->path, error), fd;

	if (directory < 0)
		return directory;
	fd = event ? perf_counter_event_open_cgroup(event, directory, site->cpu, group_fd, error) :
		     perf_counter_attr_open_cgroup(attr, directory, site->cpu, group_fd, error);
	close(directory);
	return fd;
}

int site_open_event(const struct site *site, struct perf_counter_event *event, int group_fd,
		    struct perf_counter_error *error)
{
	return site->cgroup ? open_in_cgroup(site, event, NULL, group_fd, error) :
			      perf_counter_event_open(event, site->pid, site->cpu, group_fd, error);
}

int site_open_attr(const struct site *site, const struct perf_event_attr *attr, int group_fd,
		   struct perf_counter_error *error)
{
	return site->cgroup ? open_in_cgroup(site, NULL, attr, group_fd, error) :
			      perf_counter_attr_open(attr, site->pid, site->cpu, group_fd, error);
}
