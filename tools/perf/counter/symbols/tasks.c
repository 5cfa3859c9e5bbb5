// SPDX-License-Identifier: GPL-2.0
#include <stdlib.h>

#include "symbols/tasks.h"
#include "util/util.h"

struct process {
	uint32_t pid;
	struct space space;
	unsigned int nr_threads;
};

struct thread {
	uint32_t pid, tid;
	const char *comm;
	const struct thread_name *names[2];	/* without its tid and with it, once asked for */
	uint64_t exit;				/* the how-manieth it was, or 0 */
};

static struct process *get_process(struct tasks *tasks, uint32_t pid)
{
	struct process *process = tasks->last;

	if (process && process->pid == pid)
		return process;
	process = hash_find(&tasks->processes, pid, 0);
	if (!process) {
		process = xcalloc(1, sizeof(*process));
		process->pid = pid;
		hash_insert(&tasks->processes, pid, 0, process);
	}
	tasks->last = process;
	return process;
}

static void free_process(void *item)
{
	struct process *process = item;

	space_clear(&process->space);
	free(process);
}

static void leave_process(struct tasks *tasks, const struct thread *thread)
{
	struct process *process = get_process(tasks, thread->pid);

	if (--process->nr_threads)
		return;
	hash_remove(&tasks->processes, thread->pid, 0);
	tasks->last = NULL;
	free_process(process);
}

/* Return: the address space of @pid. It lasts until the next change to @tasks. */
struct space *tasks_space(struct tasks *tasks, uint32_t pid)
{
	return &get_process(tasks, pid)->space;
}

void tasks_rename(struct tasks *tasks, uint32_t pid, uint32_t tid, const char *comm)
{
	struct thread *thread = hash_find(&tasks->threads, tid, 0);

	get_process(tasks, pid)->nr_threads++;
	if (thread) {
		leave_process(tasks, thread);
	} else {
		thread = xcalloc(1, sizeof(*thread));
		hash_insert(&tasks->threads, tid, 0, thread);
	}
	*thread = (struct thread){
		.pid = pid, .tid = tid, .comm = strings_intern(&tasks->strings, comm),
	};
}

static const char *default_comm(uint32_t tid)
{
	return tid ? "[unknown]" : "swapper";
}

static struct thread **recent_slot(struct tasks *tasks, uint32_t tid)
{
	return &tasks->recent[tid % ARRAY_SIZE(tasks->recent)];
}

static struct thread *get_thread(struct tasks *tasks, uint32_t pid, uint32_t tid)
{
	struct thread **recent = recent_slot(tasks, tid);

	if (*recent && (*recent)->tid == tid)
		return *recent;
	if (!hash_find(&tasks->threads, tid, 0))
		tasks_rename(tasks, pid, tid, default_comm(tid));
	*recent = hash_find(&tasks->threads, tid, 0);
	return *recent;
}

static const struct thread_name *get_name(struct tasks *tasks, const char *comm, const char *label)
{
	struct thread_name *name = hash_find(&tasks->names, (uintptr_t)comm, (uintptr_t)label);

	if (!name) {
		name = xcalloc(1, sizeof(*name));
		*name = (struct thread_name){ comm, label };
		hash_insert(&tasks->names, (uintptr_t)comm, (uintptr_t)label, name);
	}
	return name;
}

/* Return: "TID:COMM", interned. The thread need not be known. */
const char *tasks_label(struct tasks *tasks, uint32_t tid, const char *comm)
{
	return strings_take(&tasks->strings, xasprintf("%d:%s", (int)tid, comm));
}

/* Unless @with_tid, all threads of one command have the same name, with that as its label. */
const struct thread_name *tasks_name(struct tasks *tasks, uint32_t pid, uint32_t tid,
				     bool with_tid)
{
	struct thread *thread = get_thread(tasks, pid, tid);

	if (!thread->names[with_tid]) {
		const char *label = with_tid ? tasks_label(tasks, tid, thread->comm) : thread->comm;

		thread->names[with_tid] = get_name(tasks, thread->comm, label);
	}
	return thread->names[with_tid];
}

void tasks_fork(struct tasks *tasks, uint32_t pid, uint32_t tid, uint32_t parent_tid)
{
	const struct thread *parent = hash_find(&tasks->threads, parent_tid, 0);

	tasks_rename(tasks, pid, tid, parent ? parent->comm : default_comm(parent_tid));
}

void tasks_exit(struct tasks *tasks, uint32_t tid)
{
	struct thread *thread = hash_find(&tasks->threads, tid, 0), *oldest;
	uint32_t *slot;

	if (!thread || thread->exit)
		return;
	thread->exit = ++tasks->nr_exits;
	slot = &tasks->lingering[thread->exit % NR_LINGERING];

	/* Its tid may be another thread's by now. */
	oldest = hash_find(&tasks->threads, *slot, 0);
	if (oldest && oldest->exit && oldest->exit + NR_LINGERING == thread->exit) {
		leave_process(tasks, oldest);
		hash_remove(&tasks->threads, *slot, 0);
		*recent_slot(tasks, oldest->tid) = NULL;
		free(oldest);
	}
	*slot = tid;
}

void tasks_free(struct tasks *tasks)
{
	hash_free(&tasks->threads, free);
	hash_free(&tasks->processes, free_process);
	tasks->last = NULL;
	memset(tasks->recent, 0, sizeof(tasks->recent));
	hash_free(&tasks->names, free);
	strings_free(&tasks->strings);
}
