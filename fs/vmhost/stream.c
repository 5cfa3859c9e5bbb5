// SPDX-License-Identifier: GPL-2.0
/* The launcher's streams and the host's FIFOs, which behave as pipes do. */
#include <linux/cred.h>
#include <linux/file.h>
#include <linux/fs_context.h>
#include <linux/mount.h>
#include <linux/poll.h>
#include <linux/pseudo_fs.h>
#include <linux/sched/signal.h>
#include <linux/uaccess.h>
#include <linux/uio.h>
#include <asm/ioctls.h>

#include "vmhost.h"

static struct vfsmount *streams;

static __poll_t ask_host(struct file *file, __poll_t events)
{
	struct vmhost_request request = {
		VMHOST_ON_FILE(VMHOST_POLL, file), .flags = mangle_poll(events),
	};

	return demangle_poll(vmhost_call(&request));
}

static __poll_t poll_stream(struct file *file, poll_table *table)
{
	__poll_t events = 0;

	if (file->f_mode & FMODE_READ)
		events |= EPOLLIN | EPOLLRDNORM;
	if (file->f_mode & FMODE_WRITE)
		events |= EPOLLOUT | EPOLLWRNORM;
	poll_wait(file, vmhost_queue(vmhost_file(file)->handle), table);
	return ask_host(file, events & poll_requested_events(table));
}

static int wait_for(struct kiocb *iocb, __poll_t event)
{
	struct file *file = iocb->ki_filp;

	if (file->f_flags & O_NONBLOCK || iocb->ki_flags & IOCB_NOWAIT)
		return -EAGAIN;
	return wait_event_interruptible(*vmhost_queue(vmhost_file(file)->handle),
					ask_host(file, event));
}

static ssize_t read_stream(struct kiocb *iocb, struct iov_iter *to)
{
	struct vmhost_request request = { VMHOST_ON_FILE(VMHOST_RECEIVE, iocb->ki_filp) };
	ssize_t done;

	if (!iov_iter_count(to))
		return 0;
	/* What has been taken from the host's stream cannot be put back. */
	if (fault_in_iov_iter_writeable(to, 1))
		return -EFAULT;
	while ((done = vmhost_read_piece(&request, to, VMHOST_CHUNK)) == -EAGAIN) {
		done = wait_for(iocb, EPOLLIN);
		if (done)
			break;
	}
	return done;
}

static ssize_t write_stream(struct kiocb *iocb, struct iov_iter *from)
{
	struct vmhost_request request = { VMHOST_ON_FILE(VMHOST_SEND, iocb->ki_filp) };
	ssize_t done = 0, total = 0;

	while (iov_iter_count(from) && done >= 0) {
		done = vmhost_write_piece(&request, from, VMHOST_CHUNK);
		if (done == -EAGAIN)
			done = wait_for(iocb, EPOLLOUT);
		else if (done > 0)
			total += done;
		if (fatal_signal_pending(current))
			done = -EINTR;
		cond_resched();
	}
	if (done == -EPIPE || done == -EFBIG)
		send_sig(done == -EPIPE ? SIGPIPE : SIGXFSZ, current, 0);
	return total ?: done;
}

static long ioctl_stream(struct file *file, unsigned int command, unsigned long argument)
{
	struct vmhost_request request = { VMHOST_ON_FILE(VMHOST_AVAILABLE, file) };

	if (command != FIONREAD)
		return -ENOTTY;
	return put_user((int)vmhost_call(&request), (int __user *)argument);
}

static int wait_for_writer(struct file *file)
{
	struct vmhost_request request = { VMHOST_ON_FILE(VMHOST_HAS_WRITER, file) };
	int err = 0;

	while (!err && !vmhost_call(&request))
		err = vmhost_pause();
	return err;
}

/* The host opens a FIFO without waiting for its other end, so that is left to us. */
static int open_stream(struct inode *inode, struct file *file)
{
	bool waits = inode->i_sb != streams->mnt_sb && !(file->f_flags & O_NONBLOCK);
	int err;

	while ((err = vmhost_open(inode, file)) == -ENXIO && waits) {
		err = vmhost_pause();
		if (err)
			break;
	}
	if (err)
		return err;
	vmhost_end_pauses();
	if (waits && !(file->f_mode & FMODE_WRITE))
		err = wait_for_writer(file);
	if (err)
		vmhost_release(inode, file);
	return err ?: stream_open(inode, file);
}

const struct file_operations vmhost_stream_ops = {
	.open		= open_stream,
	.release	= vmhost_release,
	.read_iter	= read_stream,
	.write_iter	= write_stream,
	.splice_read	= copy_splice_read,
	.splice_write	= iter_file_splice_write,
	.poll		= poll_stream,
	.unlocked_ioctl	= ioctl_stream,
	.compat_ioctl	= compat_ptr_ioctl,
};

static struct file *open_inode(struct inode *inode, int flags)
{
	struct path path = { .mnt = streams, .dentry = d_alloc_anon(inode->i_sb) };
	struct file *file;

	if (!path.dentry) {
		iput(inode);
		return ERR_PTR(-ENOMEM);
	}
	d_instantiate(path.dentry, inode);
	file = dentry_open(&path, flags | O_LARGEFILE, current_cred());
	dput(path.dentry);
	return file;
}

/* Return: a descriptor, which an exec closes. */
int vmhost_take_stream(unsigned long which)
{
	struct vmhost_request request = { .op = VMHOST_TAKE_STREAM, .other = which };
	struct inode *inode = vmhost_get_inode(streams->mnt_sb, &request);
	int flags = which == VMHOST_LINK_STREAM ? O_RDWR :
		    which == VMHOST_OUTPUT || which == VMHOST_ERROR ? O_WRONLY : O_RDONLY;
	struct file *file = IS_ERR(inode) ? ERR_CAST(inode) : open_inode(inode, flags);
	int fd;

	if (IS_ERR(file))
		return PTR_ERR(file);
	fd = get_unused_fd_flags(O_CLOEXEC);
	if (fd < 0)
		fput(file);
	else
		fd_install(fd, file);
	return fd;
}

static char *name_stream(struct dentry *dentry, char *buffer, int size)
{
	return dynamic_dname(buffer, size, "pipe:[%u]", (unsigned int)d_inode(dentry)->i_ino);
}

static const struct dentry_operations stream_dentry_ops = {
	.d_dname	= name_stream,
};

static int init_context(struct fs_context *fc)
{
	struct pseudo_fs_context *pseudo = init_pseudo(fc, VMHOST_MAGIC);

	if (!pseudo)
		return -ENOMEM;
	pseudo->ops = &vmhost_super_ops;
	pseudo->dops = &stream_dentry_ops;
	return 0;
}

static struct file_system_type streams_type = {
	.name = "vmhost-streams",
	.init_fs_context = init_context,
	.kill_sb = kill_anon_super,
};

int vmhost_start_streams(void)
{
	streams = kern_mount(&streams_type);
	return PTR_ERR_OR_ZERO(streams);
}
