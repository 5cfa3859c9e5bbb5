// SPDX-License-Identifier: GPL-2.0
/*
 * The guest's view of the files. It is put together under NEW_ROOT from paths
 * that the host has made canonical, and then becomes the root.
 */
#include <errno.h>
#include <fcntl.h>
#include <libgen.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/mount.h>
#include <sys/stat.h>
#include <unistd.h>

#include "init.h"

#define NEW_ROOT	"/host"
#define LAYERS		"/layers"
#define TOOL_LAYER	LAYERS "/tool"

/* The neutral path is NEUTRAL_TOP and so many steps, each a mirror of a true parent. */
#define NEUTRAL_TOP	"/dev/cwd"
#define NEUTRAL_STEP	"/_"
#define NEUTRAL_DEPTH	4
#define STEP_LAYER	LAYERS "/step"

/* Where each JVM keeps a file by its pid, which means nothing on another machine. */
#define JAVA_PID_FILES	"/tmp/hsperfdata_root"

static const struct {
	const char *type, *path, *options;
} kernel_mounts[] = {
	{ "proc",	"/proc",		NULL },
	{ "sysfs",	"/sys",			NULL },
	{ "devtmpfs",	"/dev",			NULL },
	{ "devpts",	"/dev/pts",		"mode=0620,ptmxmode=0666" },
	{ "tmpfs",	"/dev/shm",		"mode=1777" },
	{ "tracefs",	"/sys/kernel/tracing",	NULL },
	{ "debugfs",	"/sys/kernel/debug",	NULL },
	{ "securityfs",	"/sys/kernel/security",	NULL },
	{ "cgroup2",	"/sys/fs/cgroup",	NULL },
};

static const struct {
	const char *target, *path;
} device_links[] = {
	{ "/proc/self/fd",	"/dev/fd" },
	{ "/proc/self/fd/0",	"/dev/stdin" },
	{ "/proc/self/fd/1",	"/dev/stdout" },
	{ "/proc/self/fd/2",	"/dev/stderr" },
};

static int open_directory(const char *path)
{
	int fd = open(path, O_DIRECTORY | O_CLOEXEC);

	if (fd < 0)
		die("cannot open %s", path);
	return fd;
}

/* Return where @path is under NEW_ROOT, until the next call. */
static char *in_new_root(const char *path)
{
	static char *full;

	free(full);
	if (asprintf(&full, NEW_ROOT "%s", path) < 0)
		die("%s", path);
	return full;
}

/* Only below /dev can a directory be missing. mount() reports any failure. */
static char *mount_point(const char *path)
{
	char *full = in_new_root(path);

	if (!path_within(path, "/dev"))
		return full;
	for (char *slash = full; (slash = strchr(slash + 1, '/'));) {
		*slash = '\0';
		mkdir(full, 0755);
		*slash = '/';
	}
	mkdir(full, 0755);
	return full;
}

static void make_directory(const char *path, mode_t mode)
{
	if (mkdir(path, mode))
		die("cannot make %s", path);
}

/* Show the host's @dir at @path, whatever has been mounted over either. */
static void mount_host_directory(const char *dir, const char *path)
{
	char *source;

	if (asprintf(&source, HOST_FILES "%s", dir) < 0 ||
	    mount(source, mount_point(path), NULL, MS_BIND, NULL))
		die("cannot mount the host's %s", dir);
	free(source);
}

/*
 * Linux gives no cgroup the state that perf_events needs until some controller has been
 * turned on, as systemd does. A kernel given with --kernel need not have this one.
 */
static void enable_controller(void)
{
	int fd = open(in_new_root("/sys/fs/cgroup/cgroup.subtree_control"), O_WRONLY);

	dprintf(fd, "+memory");
	close(fd);
}

static void mount_kernel_files(void)
{
	for (size_t i = 0; i < ARRAY_SIZE(kernel_mounts); i++) {
		const char *type = kernel_mounts[i].type, *path = kernel_mounts[i].path;

		/* A kernel given with --kernel need not have them all. */
		if (mount(type, mount_point(path), type, 0, kernel_mounts[i].options) &&
		    errno != ENODEV && errno != ENOENT)
			die("cannot mount %s", path);
	}
	enable_controller();
	for (size_t i = 0; i < ARRAY_SIZE(device_links); i++)
		if (symlink(device_links[i].target, in_new_root(device_links[i].path)))
			die("cannot make %s", device_links[i].path);
}

/* @options call the directory ".", which spares its name any quoting. */
static void mount_overlay(const char *path, const char *options)
{
	const char *full = mount_point(path);

	if (chdir(full) || mount("overlay", full, "overlay", 0, options))
		die("cannot mount an overlay on %s", path);
}

/* Keep the host's files in sight, and take what is written into the layer that is returned. */
static int mount_throwaway(const char *path, size_t nr)
{
	char upper[48], work[48], options[128];

	snprintf(upper, sizeof(upper), LAYERS "/upper%zu", nr);
	snprintf(work, sizeof(work), LAYERS "/work%zu", nr);
	snprintf(options, sizeof(options), "lowerdir=.,upperdir=%s,workdir=%s", upper, work);
	make_directory(upper, 01777);
	make_directory(work, 0700);
	mount_overlay(path, options);
	return open_directory(upper);
}

/* Return whether one of them hides the current directory. */
static bool mount_temporary(struct job *job)
{
	bool discards = job->settings.discard_temporary, is_hidden = false;

	for (size_t i = 0; i < job->temporary.count; i++) {
		const char *dir = job->temporary.items[i];

		if (discards)
			job->layers[i] = mount_throwaway(dir, i);
		else if (path_within(dir, "/dev/shm"))
			mount_host_directory(dir, dir);
		is_hidden |= discards && path_within(job->cwd, dir);
	}
	/* Ours would read those of the host, and remove them as stale. There may be none. */
	if (discards && !path_within("/tmp", job->cwd))
		mkdir(in_new_root(JAVA_PID_FILES), 0755);
	mount("tmpfs", in_new_root(JAVA_PID_FILES), "tmpfs", 0, "mode=755");
	return is_hidden;
}

static void mount_tool(const char *tool, const char *dir)
{
	make_directory(TOOL_LAYER, 0755);
	if (symlink(tool, TOOL_LAYER "/perf-counter"))
		die("cannot link to %s", tool);
	mount_overlay(dir, "lowerdir=" TOOL_LAYER ":.");
}

/*
 * Interpreters work on the paths of their scripts, so a checkout in another place
 * would have other counts. Return a path for @cwd that is always the same, and from
 * which ".." still leads to the same files.
 */
static const char *mount_neutral_parents(const char *cwd)
{
	static char path[64] = NEUTRAL_TOP;

	make_directory(STEP_LAYER, 0755);
	make_directory(STEP_LAYER NEUTRAL_STEP, 0755);
	for (int steps = NEUTRAL_DEPTH; steps; steps--) {
		char *parent = strdupa(cwd);

		for (int i = 0; i < steps; i++)
			parent = dirname(parent);
		if (chdir(in_new_root(parent)) ||
		    mount("overlay", mount_point(path), "overlay", 0, "lowerdir=" STEP_LAYER ":."))
			die("cannot show %s as %s", parent, path);
		strcat(path, NEUTRAL_STEP);
	}
	return path;
}

/* A second mount would make a rename across its edge fail, so there is none without need. */
void enter_host_files(struct job *job)
{
	const char *cwd_path = job->cwd;
	bool is_hidden;

	make_directory(NEW_ROOT, 0755);
	make_directory(LAYERS, 0755);
	if (mount("tmpfs", LAYERS, "tmpfs", 0, NULL))
		die("cannot mount tmpfs");

	mount_host_directory("/", "/");
	mount_kernel_files();
	if (job->settings.repeatable)
		make_directory(NEW_ROOT FIXED_HOME, 0777);
	is_hidden = mount_temporary(job) || path_within(job->cwd, "/dev/shm");
	if (job->tool)
		mount_tool(job->tool, job->tool_dir);
	if (job->settings.neutral_cwd)
		cwd_path = mount_neutral_parents(job->cwd);
	if (is_hidden || job->settings.neutral_cwd)
		mount_host_directory(job->cwd, cwd_path);
	/* An overlay on the root would hide the kernel's files. */
	if (job->settings.slow_clock && strcmp(cwd_path, "/"))
		mount_throwaway(cwd_path, MAX_TEMPORARY);

	if (chdir(NEW_ROOT) || mount(".", "/", NULL, MS_MOVE, NULL) || chroot("."))
		die("cannot change the root");
	if (chdir(cwd_path))
		die("cannot enter %s", job->cwd);
}
