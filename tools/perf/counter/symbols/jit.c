// SPDX-License-Identifier: GPL-2.0
#include <fcntl.h>
#include <inttypes.h>
#include <stdlib.h>
#include <sys/stat.h>
#include <unistd.h>

#include "symbols/jit.h"
#include "symbols/jit_map.h"
#include "util/util.h"

#define MAP_NAME	"perf-%u.map"

struct jit_process *jit_get(struct jit *jit, uint32_t pid)
{
	struct jit_process *process = hash_find(&jit->by_pid, pid, 0);

	if (!process) {
		process = xcalloc(1, sizeof(*process));
		*process = (struct jit_process){
			.next = jit->list, .pid = pid, .tmp = -1, .inner_pid = pid,
			.owner = geteuid(), .born = jit->began,
		};
		jit->list = process;
		hash_insert(&jit->by_pid, pid, 0, process);
	}
	return process;
}

static FILE *open_in_proc(uint32_t pid, const char *name)
{
	char *path = xasprintf("/proc/%u/%s", pid, name);
	FILE *file = fopen(path, "re");

	free(path);
	return file;
}

static void read_status(struct jit_process *process)
{
	FILE *file = open_in_proc(process->pid, "status");
	char line[512];

	if (!file)
		return;
	while (fgets(line, sizeof(line), file)) {
		const char *last = strrchr(line, '\t');

		/* It is 0 while the process is being reaped. */
		if (last && !strncmp(line, "NStgid:", 7))
			process->inner_pid = strtoul(last, NULL, 10) ?: process->pid;
		if (last && !strncmp(line, "Uid:", 4))
			process->owner = strtoul(last, NULL, 10);
	}
	fclose(file);
}

static void read_birth(struct jit_process *process)
{
	FILE *file = open_in_proc(process->pid, "stat");
	/* Before the uptime, so that a delay between the two errs on the early side. */
	time_t now = time(NULL);
	struct timespec uptime;
	char line[1024] = "";
	const char *field;

	if (!file)
		return;
	/* It is the 20th field after the name, in ticks since the boot. */
	field = fread(line, 1, sizeof(line) - 1, file) ? strrchr(line, ')') : NULL;
	for (int i = 0; field && i < 20; i++)
		field = strchr(field + 1, ' ');
	if (field && !clock_gettime(CLOCK_BOOTTIME, &uptime))
		process->born = now - uptime.tv_sec - 1 +
				strtoull(field, NULL, 10) / sysconf(_SC_CLK_TCK);
	fclose(file);
}

/* Nearly all processes have the same, and a recording may see any number of them. */
static int open_tmp(struct jit *jit, uint32_t pid)
{
	char *path = xasprintf("/proc/%u/root/tmp", pid);
	int fd = open(path, O_PATH | O_DIRECTORY | O_CLOEXEC), *known;
	struct stat st;

	free(path);
	if (fd < 0 || fstat(fd, &st))
		return -1;
	known = hash_find(&jit->tmps, st.st_dev, st.st_ino);
	if (known) {
		close(fd);
		return *known;
	}
	known = xcalloc(1, sizeof(*known));
	*known = fd;
	hash_insert(&jit->tmps, st.st_dev, st.st_ino, known);
	return fd;
}

static void close_tmp(void *item)
{
	close(*(int *)item);
	free(item);
}

/* Notes where the list of @pid will be. Java writes it only as it exits. */
void jit_reach(struct jit *jit, uint32_t pid)
{
	struct jit_process *process;

	if (hash_find(&jit->by_pid, pid, 0))
		return;
	process = jit_get(jit, pid);
	process->tmp = open_tmp(jit, pid);
	read_status(process);
	read_birth(process);
}

/* Anyone may write to /tmp, so a link there leads nowhere, and others' files say nothing. */
static int open_live(const struct jit_process *process)
{
	char *path = xasprintf(process->tmp < 0 ? "/tmp/" MAP_NAME : MAP_NAME, process->inner_pid);
	struct stat st;
	int fd = -1;

	if (!fstatat(process->tmp, path, &st, AT_SYMLINK_NOFOLLOW) && S_ISREG(st.st_mode))
		fd = openat(process->tmp, path, O_RDONLY | O_CLOEXEC | O_NONBLOCK | O_NOFOLLOW);
	free(path);
	if (fd >= 0 && (fstat(fd, &st) || (st.st_uid && st.st_uid != process->owner) ||
			st.st_mtime < process->born)) {
		close(fd);
		return -1;
	}
	return fd;
}

/* A list that the recorder looked for in vain is that of a later process with the same pid. */
static int open_afterwards(const struct objects *objects, uint32_t pid)
{
	char *path;
	int fd;

	if (objects->origin.has_names && !objects->symfs)
		return -1;
	path = xasprintf("%s/tmp/" MAP_NAME, objects->symfs ?: "", pid);
	fd = open_regular(AT_FDCWD, path);
	free(path);
	return fd;
}

/* Return: NULL if @pid has no list. Nothing is kept of the many processes that have none. */
struct jit_process *jit_load(struct jit *jit, struct objects *objects, uint32_t pid)
{
	int fd = objects->live ? open_live(jit_get(jit, pid)) : open_afterwards(objects, pid);
	struct jit_process *process;
	FILE *file;

	if (fd < 0 && !objects->live)
		return NULL;
	process = jit_get(jit, pid);
	process->loaded = true;
	file = fd < 0 ? NULL : fdopen(fd, "r");
	if (file) {
		space_clear(&process->code);
		process->bad_lines = jit_map_read(file, &process->code, &objects->frames.strings);
		fclose(file);
	}
	return process;
}

/* Return: the interned name of the function at @address, or NULL. */
const char *jit_find(struct jit *jit, struct objects *objects, uint32_t pid, uint64_t address)
{
	struct jit_process *process = hash_find(&jit->by_pid, pid, 0);
	const struct mapping *function;

	if (!process || !process->loaded)
		process = jit_load(jit, objects, pid);
	function = process ? space_find(&process->code, address) : NULL;
	if (!function)
		return NULL;
	process->on_trust = !objects->live && !objects->symfs && !objects->origin.has_names;
	return function->symbol;
}

/* The lists of live processes grow: each is read again when it is next needed. */
void jit_refresh(struct jit *jit)
{
	for (struct jit_process *process = jit->list; process; process = process->next)
		process->loaded = false;
}

void jit_explain(const struct jit *jit)
{
	for (const struct jit_process *process = jit->list; process; process = process->next) {
		if (process->on_trust)
			note("taking /tmp/" MAP_NAME " to be from the process that was recorded",
			     process->pid);
		if (process->bad_lines)
			note("/tmp/" MAP_NAME " has %" PRIu64 " damaged lines, which are left out",
			     process->inner_pid, process->bad_lines);
	}
}

void jit_free(struct jit *jit)
{
	while (jit->list) {
		struct jit_process *process = jit->list;

		jit->list = process->next;
		space_clear(&process->code);
		buffer_free(&process->sampled);
		free(process);
	}
	hash_free(&jit->by_pid, NULL);
	hash_free(&jit->tmps, close_tmp);
}
