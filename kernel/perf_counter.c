// SPDX-License-Identifier: GPL-2.0
/*
 * Performance counters: the system call, and starting up. The work is done in the
 * layers under kernel/perf_counter/, whose Makefile lists them.
 */
#include <linux/file.h>
#include <linux/sched/signal.h>
#include <linux/syscalls.h>
#include <linux/uaccess.h>

#include "abi/access.h"
#include "abi/event.h"
#include "abi/file.h"
#include "abi/sysfs.h"
#include "core/cpu.h"
#include "core/refuse.h"
#include "sched/hotplug.h"
#include "sched/turns.h"
#include "source/clock.h"
#include "task/cgroup.h"
#include "task/close.h"
#include "task/copy.h"
#include "task/open.h"

/* The arguments of an open, and why it was refused */
struct request {
	struct perf_counter_hw_event event;
	enum perf_counter_target target;
	pid_t pid;
	int cpu;
	struct perf_counter *leader;
	enum perf_counter_reason why;
};

static int install(struct perf_counter *counter, struct request *request)
{
	struct task_struct *task;
	int err;

	if (request->target == TARGET_CGROUP)
		return perf_counter_install_in_cgroup(counter, request->pid, request->leader,
						      &request->why);
	if (request->pid == -1 || !request->pid)
		return perf_counter_install(counter, request->pid ? NULL : current, request->cpu,
					    request->leader, &request->why);

	task = find_get_task_by_vpid(request->pid);
	if (!task)
		return -ESRCH;

	/* Either an exec that gains privilege finds the counter, or we find it done. */
	err = down_read_killable(&task->signal->exec_update_lock);
	if (!err) {
		err = perf_counter_may_watch(counter, task, &request->why) ?:
		      perf_counter_install(counter, task, request->cpu, request->leader,
					   &request->why);
		up_read(&task->signal->exec_update_lock);
	}
	put_task_struct(task);
	return err;
}

/* Installing comes last, so that a counter never runs and is then taken back. */
static inline struct file *open_file(struct request *request)
{
	struct perf_counter *counter;
	struct file *file;
	int err;

	counter = perf_counter_alloc(&request->event,
				     request->target == TARGET_CPU ? -1 : request->cpu);
	if (!counter)
		return ERR_PTR(-ENOMEM);

	perf_counter_note_opener(counter);
	err = perf_counter_prepare(counter, request->target == TARGET_THREAD, &request->why);
	if (err) {
		perf_counter_put(counter);
		return ERR_PTR(err);
	}

	file = perf_counter_new_file(counter);
	if (IS_ERR(file)) {
		perf_counter_close(counter);
		return file;
	}

	err = install(counter, request);
	if (err) {
		__fput_sync(file);
		return ERR_PTR(err);
	}
	return file;
}

static struct file *open_member(struct request *request, int group_fd)
{
	CLASS(fd, group)(group_fd);

	if (!fd_file(group) || fd_file(group)->f_op != &perf_counter_fops)
		return ERR_PTR(-EBADF);

	request->leader = fd_file(group)->private_data;
	return open_file(request);
}

static int open_counter(struct request *request, int group_fd)
{
	struct perf_counter_hw_event *event = &request->event;
	struct file *file;
	int err, fd;

	event->inherit |= event->inherit_once | event->inherit_thread;
	err = perf_counter_check_event(event, request->target, request->cpu, group_fd != -1,
				       &request->why) ?:
	      perf_counter_may_open(event, request->target == TARGET_THREAD, &request->why);
	if (err)
		return err;

	fd = get_unused_fd_flags(O_CLOEXEC);
	if (fd < 0)
		return fd;

	file = group_fd == -1 ? open_file(request) : open_member(request, group_fd);
	if (IS_ERR(file)) {
		put_unused_fd(fd);
		return PTR_ERR(file);
	}
	fd_install(fd, file);
	return fd;
}

/**
 * sys_perf_counter_open - open a performance counter
 * @hw_event: what to count, and how
 * @pid: the thread to count; 0 for the caller, -1 for all that runs on @cpu
 * @cpu: the only CPU to count on, or -1 for any
 * @group_fd: the leader of the group to join, or -1 to start a group
 * @flags: 0, or %PERF_COUNTER_OPEN_CGROUP if @pid is a descriptor of a cgroup
 *
 * Return: a close-on-exec file counter, or one of the errors that
 * Documentation/perf_counter/abi.rst lists.
 */
SYSCALL_DEFINE5(perf_counter_open, struct perf_counter_hw_event __user *, hw_event,
		pid_t, pid, int, cpu, int, group_fd, unsigned long, flags)
{
	struct request request = { .pid = pid, .cpu = cpu };
	bool bad_flags = flags & ~(unsigned long)PERF_COUNTER_OPEN_CGROUP;
	int ret = perf_counter_copy_event(&request.event, hw_event);

	if (ret)
		return bad_flags ? -EINVAL : ret;

	if (flags & PERF_COUNTER_OPEN_CGROUP)
		request.target = TARGET_CGROUP;
	else if (pid == -1)
		request.target = TARGET_CPU;

	if (bad_flags)
		ret = perf_counter_refuse(&request.why, PERF_COUNTER_REASON_FLAGS);
	else
		ret = open_counter(&request, group_fd);

	if (ret < 0 && request.event.explain && put_user(request.why, &hw_event->reason))
		return -EFAULT;
	return ret;
}

static int __init perf_counter_init(void)
{
	int cpu;

	perf_counter_init_counters();
	perf_counter_init_contexts();
	perf_counter_init_copies();
	perf_counter_init_cpus();
	for_each_possible_cpu(cpu) {
		perf_counter_init_tick(per_cpu_ptr(&perf_counter_cpus, cpu));
		perf_counter_init_clock(per_cpu_ptr(&perf_counter_cpus, cpu));
	}
	return perf_counter_init_hotplug() ?: perf_counter_init_sysfs();
}
subsys_initcall(perf_counter_init);
