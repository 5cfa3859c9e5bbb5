// SPDX-License-Identifier: GPL-2.0
/*
 * The records that let a reader turn numbers into names: COMM, MMAP, FORK, EXIT and
 * CGROUP. They go to the enabled `track` counters of the thread that acts, and of
 * its CPU, whether or not these are on the PMU. A cgroup's counters get those of all
 * threads, since any may be moved into it.
 */
#include <linux/buildid.h>
#include <linux/cgroup.h>
#include <linux/fs.h>
#include <linux/mm.h>
#include <linux/mman.h>
#include <linux/slab.h>
#include <linux/timekeeping.h>

#include "core/cpu.h"
#include "sample/ids.h"
#include "sample/output.h"

DEFINE_STATIC_KEY_DEFERRED_FALSE(perf_counter_tracking, HZ);

/* All of these records start like this one, and are filled in through it. */
#define STARTS_ALIKE(type) \
	(offsetof(type, pid) == offsetof(struct perf_counter_task_event, pid) && \
	 offsetof(type, time) == offsetof(struct perf_counter_task_event, time))
static_assert(STARTS_ALIKE(struct perf_counter_comm_event));
static_assert(STARTS_ALIKE(struct perf_counter_mmap_event));
static_assert(STARTS_ALIKE(struct perf_counter_cgroup_event));

/* The hooks are on for everybody, so this comes before any work. */
static bool is_tracked(void)
{
	guard(irqsave)();
	return perf_counter_hook_is_used(HOOK_TRACK);
}

static bool tracks(const struct perf_counter_instance *inst, u32 type)
{
	const struct perf_counter *counter = inst->counter;

	if (!counter->event.track || (counter->cpu >= 0 && counter->cpu != smp_processor_id()))
		return false;
	if ((inst->sched.off | inst->sched.leader->sched.off) & ~OFF_OUTSIDE)
		return false;
	return type != PERF_COUNTER_EVENT_CGROUP ||
	       (counter->event.record_type & PERF_COUNTER_RECORD_CGROUP);
}

/* A record that ends in a build ID is shorter for those who have not asked for one. */
static void emit(struct perf_counter_instance *inst, struct perf_counter_event_header *record)
{
	struct perf_counter_event_header whole = *record;

	if ((whole.flags & PERF_COUNTER_FLAG_BUILD_ID) && !inst->counter->event.build_id) {
		record->flags &= ~PERF_COUNTER_FLAG_BUILD_ID;
		record->size -= sizeof(struct perf_counter_build_id);
	}
	perf_counter_emit(inst, record);
	*record = whole;
}

/* Only a FORK or an EXIT has a @parent. */
static void send(void *buffer, struct task_struct *task, struct task_struct *parent)
{
	struct perf_counter_task_event *record = buffer;
	struct perf_counter_instance *leader, *inst;
	struct perf_counter_context *ctx;
	struct perf_counter_cpu *cpu;

	guard(irqsave)();
	cpu = perf_counter_enter();
	record->time = ktime_get_mono_fast_ns();
	for_each_loaded(ctx, cpu) {
		for_each_group(leader, ctx) {
			for_each_in_group(inst, leader) {
				const struct perf_counter *counter = inst->counter;

				if (!tracks(inst, record->header.type))
					continue;
				perf_counter_task_ids(counter, task, &record->pid, &record->tid);
				if (parent)
					perf_counter_task_ids(counter, parent, &record->ppid,
							      &record->ptid);
				emit(inst, &record->header);
			}
		}
	}
	perf_counter_leave(cpu);
}

static void send_task(u32 type, struct task_struct *task, struct task_struct *parent)
{
	struct perf_counter_task_event record = { .header = { type, 0, sizeof(record) } };

	if (is_tracked())
		send(&record, task, parent);
}

void __perf_counter_track_fork(struct task_struct *child)
{
	send_task(PERF_COUNTER_EVENT_FORK, child, current);
}

void __perf_counter_track_exit(void)
{
	guard(rcu)();
	send_task(PERF_COUNTER_EVENT_EXIT, current, rcu_dereference(current->real_parent));
}

void __perf_counter_track_comm(struct task_struct *task, bool exec)
{
	struct perf_counter_comm_event record = {
		.header.type	= PERF_COUNTER_EVENT_COMM,
		.header.flags	= exec ? PERF_COUNTER_FLAG_EXEC : 0,
		.header.size	= sizeof(record),
	};

	if (!is_tracked())
		return;

	get_task_comm(record.comm, task);
	send(&record, task, NULL);
}

#ifdef CONFIG_CGROUPS
/* The name is a part of a path, so it is shorter than PATH_MAX. */
void __perf_counter_track_cgroup(struct cgroup *cgroup, const char *name)
{
	size_t padded = round_up(strlen(name) + 1, sizeof(u64));
	struct perf_counter_cgroup_event *record;

	if (cgroup->root != &cgrp_dfl_root || !is_tracked())
		return;

	record = kzalloc(struct_size(record, name, padded), GFP_KERNEL | __GFP_NOFAIL);
	record->header.type = PERF_COUNTER_EVENT_CGROUP;
	record->header.size = struct_size(record, name, padded);
	record->id = cgroup_id(cgroup);
	record->parent_id = cgroup_id(cgroup_parent(cgroup));
	strscpy(record->name, name, padded);
	send(record, current, NULL);
	kfree(record);
}
#endif

static const char *name_of(struct vm_area_struct *vma, char *buffer, size_t size)
{
	const char *name = NULL;

	if (vma->vm_file) {
		name = d_path(file_user_path(vma->vm_file), buffer, size);
		return IS_ERR(name) ? "//toolong" : name;
	}
	if (vma->vm_ops && vma->vm_ops->name)
		name = vma->vm_ops->name(vma);
	return name ?: "//anon";
}

static void describe(struct perf_counter_mmap_event *record, struct vm_area_struct *vma)
{
	record->start = vma->vm_start;
	record->len = vma->vm_end - vma->vm_start;
	record->prot = PROT_EXEC | (vma->vm_flags & VM_READ ? PROT_READ : 0) |
		       (vma->vm_flags & VM_WRITE ? PROT_WRITE : 0);
	record->flags = vma->vm_flags & VM_MAYSHARE ? MAP_SHARED : MAP_PRIVATE;

	if (vma->vm_file) {
		const struct inode *inode = file_user_inode(vma->vm_file);

		record->file_offset = (u64)vma->vm_pgoff << PAGE_SHIFT;
		record->inode = inode->i_ino;
		record->major = MAJOR(inode->i_sb->s_dev);
		record->minor = MINOR(inode->i_sb->s_dev);
	}
}

/*
 * The caller holds mmap_lock for writing, so the file is not read. Whoever maps a
 * program or a library has just read its first page, where the note is.
 */
static void add_build_id(struct perf_counter_mmap_event *record, struct vm_area_struct *vma)
{
	struct perf_counter_build_id *id = (void *)record + record->header.size;
	u32 size;

	BUILD_BUG_ON(sizeof(id->bytes) != BUILD_ID_SIZE_MAX);
	memset(id, 0, sizeof(*id));
	if (build_id_parse_nofault(vma, id->bytes, &size))
		return;

	id->size = size;
	record->header.flags |= PERF_COUNTER_FLAG_BUILD_ID;
	record->header.size += sizeof(*id);
}

void __perf_counter_track_mmap(struct vm_area_struct *vma)
{
	DEFINE_RAW_FLEX(struct perf_counter_mmap_event, fallback, filename, 16);
	struct perf_counter_mmap_event *record;
	const char *name = "//enomem";
	size_t length, padded;

	if (!(vma->vm_flags & VM_EXEC) || !is_tracked())
		return;

	record = kmalloc(sizeof(*record) + PATH_MAX + sizeof(struct perf_counter_build_id),
			 GFP_KERNEL | __GFP_NOWARN);
	if (record) {
		memset(record, 0, sizeof(*record));
		name = name_of(vma, record->filename, PATH_MAX);
	} else {
		record = fallback;
	}

	length = strlen(name);
	padded = round_up(length + 1, sizeof(u64));
	memmove(record->filename, name, length);
	memset(record->filename + length, 0, padded - length);

	record->header.type = PERF_COUNTER_EVENT_MMAP;
	record->header.size = sizeof(*record) + padded;
	describe(record, vma);
	if (record != fallback)
		add_build_id(record, vma);
	send(record, current, NULL);

	if (record != fallback)
		kfree(record);
}
