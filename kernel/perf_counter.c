// SPDX-License-Identifier: GPL-2.0
/*
 * Performance counters: the system call, the file, and all checks of user input.
 * The work is done in kernel/perf_counter/.
 */
#include <linux/anon_inodes.h>
#include <linux/compat.h>
#include <linux/file.h>
#include <linux/fs.h>
#include <linux/log2.h>
#include <linux/mm.h>
#include <linux/sched/signal.h>
#include <linux/syscalls.h>
#include <linux/uaccess.h>

#include "perf_counter/internal.h"

#define RECORD_TYPES	(2 * PERF_COUNTER_RECORD_CALLCHAIN - 1)
#define READ_FORMATS	(PERF_COUNTER_FORMAT_TIMES | PERF_COUNTER_FORMAT_GROUP)

/* Each size is the sum of its fields, so there is no padding on any ABI. */
static_assert(sizeof(struct perf_counter_hw_event) == PERF_COUNTER_HW_EVENT_SIZE_VER0);
static_assert(offsetof(struct perf_counter_hw_event, read_format) == 40);
static_assert(offsetof(struct perf_counter_hw_event, stack_size) == 56);
static_assert(sizeof(struct perf_counter_page_member) == 16);
static_assert(offsetof(struct perf_counter_mmap_page, members) == 64);
static_assert(offsetof(struct perf_counter_mmap_page, data_head) == 1024);
static_assert(offsetof(struct perf_counter_mmap_page, data_tail) == 1152);
static_assert(sizeof(struct perf_counter_event_header) == 8);
static_assert(sizeof(struct perf_counter_lost_event) == 24);
static_assert(sizeof(struct perf_counter_comm_event) == 40);
static_assert(sizeof(struct perf_counter_mmap_event) == 72);
static_assert(sizeof(struct perf_counter_task_event) == 32);
static_assert(sizeof(struct perf_counter_throttle_event) == 24);

static noinline long ioctl_with_argument(struct perf_counter_desc *desc, unsigned int cmd,
					 unsigned long arg)
{
	const struct perf_counter_hw_event *event = &desc->event;
	u64 value;

	if (cmd == PERF_COUNTER_IOC_REFRESH) {
		if (!event->irq_period || event->inherit || (u32)arg > INT_MAX)
			return -EINVAL;
		return perf_counter_refresh(desc, (u32)arg);
	}

	if (get_user(value, (u64 __user *)arg))
		return -EFAULT;
	if (cmd == PERF_COUNTER_IOC_SET_COUNT)
		return perf_counter_set_count(desc, value);

	if (!event->irq_period || !value || value > S64_MAX)
		return -EINVAL;
	return perf_counter_set_period(desc, value);
}

static long perf_counter_ioctl(struct file *file, unsigned int cmd, unsigned long arg)
{
	struct perf_counter_desc *desc = file->private_data;

	if (cmd == PERF_COUNTER_IOC_ENABLE)
		return perf_counter_enable(desc);
	if (cmd == PERF_COUNTER_IOC_DISABLE)
		return perf_counter_disable(desc);

	switch (cmd) {
	case PERF_COUNTER_IOC_RESET:
		return perf_counter_reset(desc);
	case PERF_COUNTER_IOC_RESTART:
		return perf_counter_restart(desc);
	case PERF_COUNTER_IOC_REFRESH:
	case PERF_COUNTER_IOC_SET_COUNT:
	case PERF_COUNTER_IOC_PERIOD:
		return ioctl_with_argument(desc, cmd, arg);
	default:
		return -ENOTTY;
	}
}

static int perf_counter_file_mmap(struct file *file, struct vm_area_struct *vma)
{
	unsigned long ring = vma->vm_end - vma->vm_start - PAGE_SIZE;

	if (!(vma->vm_flags & VM_SHARED) || vma->vm_pgoff)
		return -EINVAL;
	if (ring && (!is_power_of_2(ring) || ring > PERF_COUNTER_MAX_RING_SIZE))
		return -EINVAL;

	return perf_counter_map(file->private_data, vma);
}

static int perf_counter_fasync(int fd, struct file *file, int on)
{
	struct perf_counter_desc *desc = file->private_data;

	return fasync_helper(fd, file, on, &desc->fasync);
}

static int perf_counter_release(struct inode *inode, struct file *file)
{
	perf_counter_close(file->private_data);
	return 0;
}

static const struct file_operations perf_counter_fops = {
	.read		= perf_counter_read,
	.poll		= perf_counter_poll,
	.unlocked_ioctl	= perf_counter_ioctl,
	.compat_ioctl	= compat_ptr_ioctl,
	.mmap		= perf_counter_file_mmap,
	.fasync		= perf_counter_fasync,
	.release	= perf_counter_release,
};

static int copy_event(struct perf_counter_hw_event *event,
		      const struct perf_counter_hw_event __user *from)
{
	u32 size;

	if (get_user(size, &from->size))
		return -EFAULT;
	if (!size)
		size = PERF_COUNTER_HW_EVENT_SIZE_VER0;
	if (size < PERF_COUNTER_HW_EVENT_SIZE_VER0)
		return -EINVAL;
	if (size > PAGE_SIZE)
		return -E2BIG;

	return copy_struct_from_user(event, sizeof(*event), from, size);
}

static bool is_valid(const struct perf_counter_hw_event *event, bool on_thread, bool is_member)
{
	bool hardware = perf_counter_event_type(event) == PERF_COUNTER_TYPE_HARDWARE;

	if (event->__reserved_1 || event->__reserved_2 ||
	    (event->record_type & ~RECORD_TYPES) || (event->read_format & ~READ_FORMATS))
		return false;
	if (event->irq_period > S64_MAX || event->restart_period > S64_MAX)
		return false;

	if ((event->exclude_user && event->exclude_kernel) || (event->block && event->signal_self))
		return false;
	if (!event->irq_period && (event->block || event->signal_self || event->restart_period))
		return false;
	if (is_member && (event->pinned || event->exclusive))
		return false;
	if (event->sole_owner && (on_thread || !hardware))
		return false;
	return on_thread ||
	       !(event->inherit || event->enable_on_exec || event->block || event->signal_self);
}

static int check_cpu(int cpu, bool on_thread)
{
	if (cpu == -1 && on_thread)
		return 0;
	if (cpu < 0 || cpu >= nr_cpu_ids || !cpu_possible(cpu))
		return -EINVAL;
	return cpu_online(cpu) ? 0 : -ENODEV;
}

static int install_on_thread(struct perf_counter_desc *desc, pid_t pid, int cpu,
			     struct perf_counter_desc *leader)
{
	struct task_struct *task;
	int err;

	if (!pid)
		return perf_counter_install(desc, current, cpu, leader);

	task = find_get_task_by_vpid(pid);
	if (!task)
		return -ESRCH;

	/* Either an exec that gains privilege finds the counter, or we find it done. */
	err = down_read_killable(&task->signal->exec_update_lock);
	if (!err) {
		err = perf_counter_may_watch(desc, task) ?:
		      perf_counter_install(desc, task, cpu, leader);
		up_read(&task->signal->exec_update_lock);
	}
	put_task_struct(task);
	return err;
}

/* Installing comes last, so that a counter never runs and is then taken back. */
static struct file *open_file(const struct perf_counter_hw_event *event, pid_t pid, int cpu,
			      struct perf_counter_desc *leader)
{
	struct perf_counter_desc *desc = perf_counter_create(event, pid != -1, cpu);
	struct file *file;
	int err;

	if (IS_ERR(desc))
		return ERR_CAST(desc);

	file = anon_inode_getfile_fmode("[perf_counter]", &perf_counter_fops, desc, O_RDWR,
					FMODE_STREAM | FMODE_NONOTIFY);
	if (IS_ERR(file)) {
		perf_counter_close(desc);
		return file;
	}

	err = pid == -1 ? perf_counter_install(desc, NULL, cpu, leader) :
			  install_on_thread(desc, pid, cpu, leader);
	if (err) {
		__fput_sync(file);
		return ERR_PTR(err);
	}
	return file;
}

static struct file *open_member(const struct perf_counter_hw_event *event, pid_t pid, int cpu,
				int group_fd)
{
	CLASS(fd, group)(group_fd);

	if (!fd_file(group) || fd_file(group)->f_op != &perf_counter_fops)
		return ERR_PTR(-EBADF);
	return open_file(event, pid, cpu, fd_file(group)->private_data);
}

/**
 * sys_perf_counter_open - open a performance counter
 * @hw_event: what to count, and how
 * @pid: the thread to count; 0 for the caller, -1 for all that runs on @cpu
 * @cpu: the only CPU to count on, or -1 for any
 * @group_fd: the leader of the group to join, or -1 to start a group
 * @flags: must be 0
 *
 * Return: a close-on-exec file descriptor, or one of the errors that
 * Documentation/perf_counter/abi.rst lists.
 */
SYSCALL_DEFINE5(perf_counter_open, struct perf_counter_hw_event __user *, hw_event,
		pid_t, pid, int, cpu, int, group_fd, unsigned long, flags)
{
	struct perf_counter_hw_event event;
	bool on_thread = pid != -1;
	struct file *file;
	int err, fd;

	if (flags)
		return -EINVAL;
	err = copy_event(&event, hw_event);
	if (err)
		return err;

	event.inherit |= event.inherit_once | event.inherit_thread;
	if (!is_valid(&event, on_thread, group_fd != -1))
		return -EINVAL;
	err = check_cpu(cpu, on_thread) ?: perf_counter_may_open(&event, on_thread);
	if (err)
		return err;

	fd = get_unused_fd_flags(O_CLOEXEC);
	if (fd < 0)
		return fd;

	file = group_fd == -1 ? open_file(&event, pid, cpu, NULL) :
				open_member(&event, pid, cpu, group_fd);
	if (IS_ERR(file)) {
		put_unused_fd(fd);
		return PTR_ERR(file);
	}
	fd_install(fd, file);
	return fd;
}

static int __init perf_counter_setup(void)
{
	perf_counter_init_contexts();
	perf_counter_init_inherit();
	return perf_counter_init_cpus() ?: perf_counter_init_sysfs();
}
subsys_initcall(perf_counter_setup);
