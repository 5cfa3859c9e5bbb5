// SPDX-License-Identifier: GPL-2.0
#include <errno.h>
#include <limits.h>
#include <perf_counter/cgroup.h>
#include <perf_counter/pmu.h>
#include <sched.h>
#include <stdlib.h>
#include <unistd.h>
#include <linux/magic.h>
#include <sys/vfs.h>

#include "record/perf_event.h"
#include "target/site.h"
#include "util/util.h"

/* On a hybrid CPU an event has a part for each kind of core, and a CPU refuses the others. */
static int open_some_part(const struct perf_counter_event *event,
			  const struct perf_event_attr *sampling, const struct site *site,
			  int group_fd, struct perf_counter_error *error)
{
	const struct perf_counter_event known = as_perf_knows_it(*event);
	int fd = -ENOENT;

	for (int part = 0, nr = 1; fd == -ENOENT && part < nr; part++) {
		struct perf_event_attr attr = *sampling;

		nr = perf_counter_event_attr(&known, part, &attr, error);
		if (nr < 0)
			return nr;
		attr.enable_on_exec = sampling->enable_on_exec;
		attr.exclude_callchain_kernel = attr.exclude_kernel;
		fd = site_open_attr(site, &attr, group_fd, error);
		/* AMD's precise samples cannot leave guests out. */
		if (fd == -EOPNOTSUPP && event->flags & PERF_COUNTER_HOST_BY_DEFAULT) {
			attr.exclude_guest = 0;
			fd = site_open_attr(site, &attr, group_fd, error);
		}
	}
	return fd;
}

int perf_event_open_as(const struct perf_counter_event *event,
		       const struct perf_event_attr *sampling, const struct site *site,
		       int group_fd, struct perf_counter_error *error)
{
	char *message;
	int fd;

	if (!event)
		return perf_counter_attr_open(sampling, site->pid, site->cpu, group_fd, error);
	fd = open_some_part(event, sampling, site, group_fd, error);
	if (fd >= 0)
		return fd;
	message = xasprintf("cannot sample %s: %s", event->name, error->message);
	snprintf(error->message, sizeof(error->message), "%s", message);
	free(message);
	return fd;
}

/* Until the true root of v2 has turned on a controller, perf_events takes all cgroups for it. */
static bool has_only_root(void)
{
	char root[PATH_MAX], *controllers, *type;
	struct statfs system;
	bool only;

	if (perf_counter_cgroup_root(root, sizeof(root), NULL))
		return true;
	controllers = read_line("%s/cgroup.subtree_control", root);
	type = read_line("%s/cgroup.type", root);
	only = !statfs(root, &system) && system.f_type == CGROUP2_SUPER_MAGIC && !type &&
	       !(controllers && *controllers);
	free(controllers);
	free(type);
	return only;
}

/* Who may not count a cgroup may still sample the ids, if the kernel has them. */
bool perf_event_has_cgroups(void)
{
	const struct perf_event_attr attr = {
		.size = sizeof(attr), .type = PERF_TYPE_SOFTWARE, .config = PERF_COUNT_SW_DUMMY,
		.sample_type = PERF_SAMPLE_CGROUP, .disabled = 1, .exclude_kernel = 1,
	};
	const struct cgroup root = { .path = "/" };
	const struct site site = { .cpu = sched_getcpu(), .cgroup = &root };
	int fd = site_open_attr(&site, &attr, -1, NULL);

	if (fd == -EACCES)
		fd = perf_counter_attr_open(&attr, 0, -1, -1, NULL);
	return fd >= 0 && !close(fd) && !has_only_root();
}

static bool try_as_is(const struct perf_counter_event *event, const struct target *target,
		      struct perf_counter_error *error)
{
	const struct perf_event_attr sampling = {
		.size = sizeof(sampling), .sample_period = event->hw.irq_period,
	};
	struct perf_counter_event stopped = *event;

	stopped.hw.disabled = 1;
	for (size_t i = 0; i < target->nr_sites; i++) {
		struct site site = site_of_event(target, target->sites[i], event_index(event));
		int fd;

		if (site.offline)
			continue;
		fd = perf_event_open_as(&stopped, &sampling, &site, -1, error);
		if (fd >= 0)
			return !close(fd);
		/* A thread may have gone, and a CPU may be of another kind. */
		if (fd != -ESRCH && (fd != -ENOENT || site.cpu < 0))
			break;
	}
	return false;
}

bool perf_event_try(struct perf_counter_event *event, const struct target *target,
		    struct perf_counter_error *error)
{
	struct perf_counter_event narrowed = *event;

	if (event->flags & (PERF_COUNTER_UNCORE | PERF_COUNTER_TOOL))
		die("cannot sample %s: it belongs to no instruction; use 'perf-counter stat'",
		    event->name);
	if (try_as_is(event, target, error))
		return true;
	if (error->code != EACCES || !(event->flags & PERF_COUNTER_ANY_MODE))
		return false;

	narrowed.hw.exclude_kernel = 1;
	if (!try_as_is(&narrowed, target, error))
		return false;
	*event = narrowed;
	event->flags |= PERF_COUNTER_NARROWED;
	strncat(event->name, ":u", sizeof(event->name) - 1 - strlen(event->name));
	return true;
}
