// SPDX-License-Identifier: GPL-2.0
#include <errno.h>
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

static int open_afterwards(const struct objects *objects, uint32_t pid)
{
	char *path = xasprintf("%s/tmp/" MAP_NAME, objects->symfs ?: "", pid);
	int fd = open_regular(AT_FDCWD, path);

	free(path);
	return fd;
}

/* A compiler tells profilers of its dump by mapping it. */
void jit_add_dump(struct jit *jit, uint32_t pid, struct object *dump)
{
	struct jit_process *process = jit_get(jit, pid);
	struct object **known = (void *)process->dumps.data;

	for (size_t i = 0; i < buffer_count(&process->dumps, dump); i++) {
		if (known[i] == dump)
			return;
	}
	buffer_add(&process->dumps, &dump, sizeof(dump));
	jit->has_dumps = true;
}

/* Its times show whether a dump is of the process, which may have added to it since. */
static int open_dump(const struct objects *objects, const struct object *dump)
{
	char *path;
	int fd;

	errno = ENOENT;
	if (objects->live)
		return dump->fd < 0 ? -1 : fcntl(dump->fd, F_DUPFD_CLOEXEC, 0);
	path = xasprintf("%s%s", objects->symfs ?: "", dump->file.path);
	fd = open_regular(AT_FDCWD, path);
	free(path);
	return fd;
}

static void read_dump(struct jit *jit, struct objects *objects, struct jit_process *process,
		      const struct object *dump)
{
	struct strings *strings = &objects->frames.strings;
	int fd = open_dump(objects, dump);
	FILE *file = fd < 0 ? NULL : fdopen(fd, "r");
	struct buffer list = {};
	char *problem;

	problem = file ? jit_dump_read(file, &list, strings) : xasprintf("cannot be read: %m");
	if (file)
		fclose(file);
	if (problem)
		process->damage = strings_take(strings,
					       xasprintf("%s %s", dump->file.path, problem));
	for (size_t i = 0; i < buffer_count(&list, struct jit_code); i++) {
		const struct jit_code *code = (struct jit_code *)list.data + i;

		if (code->time && !jit->has_other_clock)
			buffer_add(&process->history.list, code, sizeof(*code));
		else
			jit_map_add(&process->code, strings, (struct mapping){
				.start = code->start, .end = code->end, .symbol = code->name,
			});
	}
	buffer_free(&list);
	free(problem);
}

static void read_dumps(struct jit *jit, struct objects *objects, struct jit_process *process)
{
	struct object **dumps = (void *)process->dumps.data;

	jit_history_free(&process->history);
	process->damage = NULL;
	for (size_t i = 0; i < buffer_count(&process->dumps, *dumps); i++)
		read_dump(jit, objects, process, dumps[i]);
	jit_history_sort(&process->history);
}

/* Return: NULL if @pid has no files. Nothing is kept of the many processes that have none. */
struct jit_process *jit_load(struct jit *jit, struct objects *objects, uint32_t pid)
{
	struct jit_process *process;
	FILE *file;
	int fd;

	/* What the recorder looked for in vain can only be of a later process with the same pid. */
	if (objects->origin.has_names && !objects->symfs)
		return NULL;
	fd = objects->live ? open_live(jit_get(jit, pid)) : open_afterwards(objects, pid);
	if (fd < 0 && !hash_find(&jit->by_pid, pid, 0))
		return NULL;
	process = jit_get(jit, pid);
	process->loaded = true;
	file = fd < 0 ? NULL : fdopen(fd, "r");
	if (file || process->dumps.size)
		space_clear(&process->code);
	if (file) {
		process->bad_lines = jit_map_read(file, &process->code, &objects->frames.strings);
		fclose(file);
	}
	read_dumps(jit, objects, process);
	return process;
}

/* Call it for each sample. Return: whether addresses of @pid now have other names. */
bool jit_set_time(struct jit *jit, uint32_t pid, uint64_t time)
{
	struct jit_process *process = jit->has_dumps ? hash_find(&jit->by_pid, pid, 0) : NULL;

	jit->now = time;
	return process && jit_history_play(&process->history, time);
}

/* Return: the interned name of the function that is now at @address, or NULL. */
const char *jit_find(struct jit *jit, struct objects *objects, uint32_t pid, uint64_t address)
{
	struct jit_process *process = hash_find(&jit->by_pid, pid, 0);
	const struct mapping *function;

	if (!process || !process->loaded)
		process = jit_load(jit, objects, pid);
	if (!process)
		return NULL;
	jit_history_play(&process->history, jit->now);
	function = space_find(&process->history.now, address);
	if (function)
		return function->symbol;
	function = space_find(&process->code, address);
	if (!function)
		return NULL;
	process->on_trust = !objects->live && !objects->symfs && !objects->origin.has_names &&
			    !process->dumps.size;
	return function->symbol;
}

/* Return: whether @pid, as far as jit_find() has seen, was told to name its code. */
bool jit_has_names(const struct jit *jit, uint32_t pid)
{
	const struct jit_process *process = hash_find(&jit->by_pid, pid, 0);

	return process && (process->code.root || process->dumps.size);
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
		if (process->damage)
			note("names of compiled code may be missing or out of date: %s",
			     process->damage);
	}
}

void jit_free(struct jit *jit)
{
	while (jit->list) {
		struct jit_process *process = jit->list;

		jit->list = process->next;
		space_clear(&process->code);
		jit_history_free(&process->history);
		buffer_free(&process->dumps);
		buffer_free(&process->sampled);
		free(process);
	}
	hash_free(&jit->by_pid, NULL);
	hash_free(&jit->tmps, close_tmp);
}
