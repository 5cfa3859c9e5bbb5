// SPDX-License-Identifier: GPL-2.0
/*
 * Open files. Data passes through a buffer of ours, since the caller's memory may be
 * of a kind that cannot be pinned.
 */
#include <linux/filelock.h>
#include <linux/sched/signal.h>
#include <linux/slab.h>
#include <linux/uio.h>
#include <linux/falloc.h>

#include "vmhost.h"

/* @handle is closed if this fails. */
int vmhost_adopt_handle(struct file *file, int handle)
{
	struct vmhost_file *ours = kzalloc(sizeof(*ours), GFP_KERNEL);

	if (!ours) {
		vmhost_close(handle, NULL);
		return -ENOMEM;
	}
	ours->handle = handle;
	file->private_data = ours;
	file->f_mode |= FMODE_CAN_ODIRECT;
	return 0;
}

int vmhost_open(struct inode *inode, struct file *file)
{
	struct vmhost_request request = {
		VMHOST_ON_NODE(VMHOST_OPEN, inode), .flags = file->f_flags,
	};
	int err = generic_file_open(inode, file);

	if (err)
		return err;
	err = vmhost_call_for_handle(inode->i_sb, &request);
	return err < 0 ? err : vmhost_adopt_handle(file, err);
}

int vmhost_flush(struct file *file, fl_owner_t owner)
{
	struct vmhost_request request = {
		VMHOST_ON_FILE(VMHOST_FLUSH, file), .owner = (unsigned long)owner,
	};

	if (!(file->f_mode & FMODE_WRITE) && !locks_inode_context(file_inode(file)))
		return 0;
	return vmhost_call(&request);
}

int vmhost_release(struct inode *inode, struct file *file)
{
	vmhost_unshare(file);
	vmhost_close(vmhost_file(file)->handle, file);
	kfree(vmhost_file(file));
	return 0;
}

int vmhost_fsync(struct file *file, loff_t start, loff_t end, int datasync)
{
	struct vmhost_request request = { VMHOST_ON_FILE(VMHOST_SYNC, file), .flags = datasync };

	return vmhost_call(&request);
}

/* Make @request for at most @most bytes, and put what it gives into @to. */
ssize_t vmhost_read_piece(struct vmhost_request *request, struct iov_iter *to, size_t most)
{
	size_t size = min(iov_iter_count(to), most);
	void *buffer = kvmalloc(size, GFP_KERNEL);
	ssize_t done;

	if (!buffer)
		return -ENOMEM;
	request->data = vmhost_buffer(buffer, size);
	done = vmhost_call(request);
	if (done > 0)
		done = copy_to_iter(buffer, done, to) ?: -EFAULT;
	kvfree(buffer);
	return done;
}

/* Make @request with at most @most bytes of @from, which keeps those that were not taken. */
ssize_t vmhost_write_piece(struct vmhost_request *request, struct iov_iter *from, size_t most)
{
	size_t size = min(iov_iter_count(from), most);
	void *buffer = kvmalloc(size, GFP_KERNEL);
	ssize_t done;

	if (!buffer)
		return -ENOMEM;
	size = copy_from_iter(buffer, size, from);
	request->data = vmhost_buffer(buffer, size);
	done = size ? vmhost_call(request) : -EFAULT;
	iov_iter_revert(from, size - max_t(ssize_t, done, 0));
	kvfree(buffer);
	return done;
}

/* Whether a read or a write goes on after a piece that gave @done. */
static bool goes_on(const struct vmhost_request *request, const struct iov_iter *iter, ssize_t done)
{
	cond_resched();
	return done == request->data.size && iov_iter_count(iter) && !fatal_signal_pending(current);
}

static ssize_t read_file(struct kiocb *iocb, struct iov_iter *to)
{
	struct vmhost_request request = { VMHOST_ON_FILE(VMHOST_READ, iocb->ki_filp) };
	loff_t start = iocb->ki_pos;
	ssize_t done;

	do {
		request.offset = iocb->ki_pos;
		done = vmhost_read_piece(&request, to, VMHOST_CHUNK);
		iocb->ki_pos += max_t(ssize_t, done, 0);
	} while (goes_on(&request, to, done));
	return iocb->ki_pos - start ?: done;
}

static ssize_t write_pieces(struct kiocb *iocb, struct iov_iter *from)
{
	struct vmhost_request request = { VMHOST_ON_FILE(VMHOST_WRITE, iocb->ki_filp) };
	bool appends = iocb->ki_flags & IOCB_APPEND;
	ssize_t done, total = 0;

	request.flags = appends ? O_APPEND : 0;
	request.offset = iocb->ki_pos;
	do {
		done = vmhost_write_piece(&request, from, appends ? VMHOST_MAX_DATA : VMHOST_CHUNK);
		if (done <= 0)
			break;
		total += done;
		iocb->ki_pos = request.offset;
		vmhost_note_change(file_inode(iocb->ki_filp), iocb->ki_pos - done, iocb->ki_pos);
	} while (goes_on(&request, from, done));
	return total ?: done;
}

static ssize_t write_file(struct kiocb *iocb, struct iov_iter *from)
{
	struct inode *inode = file_inode(iocb->ki_filp);
	ssize_t done;

	inode_lock(inode);
	/* The caller's limit on the size of a file applies where the file now ends. */
	if (iocb->ki_flags & IOCB_APPEND && rlimit(RLIMIT_FSIZE) != RLIM_INFINITY)
		vmhost_refresh(inode, NULL);
	done = generic_write_checks(iocb, from);
	if (done > 0)
		done = write_pieces(iocb, from);
	inode_unlock(inode);
	return done > 0 ? generic_write_sync(iocb, done) : done;
}

static loff_t seek_file(struct file *file, loff_t offset, int whence)
{
	struct inode *inode = file_inode(file);

	if (whence == SEEK_DATA || whence == SEEK_HOLE) {
		struct vmhost_request request = {
			VMHOST_ON_FILE(VMHOST_SEEK, file), .offset = offset, .flags = whence,
		};

		offset = vmhost_call(&request);
		return offset < 0 ? offset : vfs_setpos(file, offset, inode->i_sb->s_maxbytes);
	}
	if (whence == SEEK_END)
		vmhost_refresh(inode, NULL);
	return generic_file_llseek(file, offset, whence);
}

static long allocate_file(struct file *file, int mode, loff_t offset, loff_t length)
{
	struct vmhost_request request = {
		VMHOST_ON_FILE(VMHOST_ALLOCATE, file),
		.mode = mode, .offset = offset, .length = length,
	};
	struct inode *inode = file_inode(file);
	int err;

	inode_lock(inode);
	err = vmhost_refresh(inode, NULL);
	if (!err && !(mode & FALLOC_FL_KEEP_SIZE))
		err = inode_newsize_ok(inode, max(offset + length, i_size_read(inode)));
	if (!err && mode & ~FALLOC_FL_KEEP_SIZE)
		err = vmhost_call_to_resize(inode, &request, offset);
	else if (!err)
		err = vmhost_call(&request) ?: vmhost_refresh(inode, NULL);
	vmhost_doubt_cache(inode);
	inode_unlock(inode);
	return err;
}

const struct file_operations vmhost_file_ops = {
	.open		= vmhost_open,
	.flush		= vmhost_flush,
	.release	= vmhost_release,
	.llseek		= seek_file,
	.read_iter	= read_file,
	.write_iter	= write_file,
	.splice_read	= copy_splice_read,
	.splice_write	= iter_file_splice_write,
	.mmap		= vmhost_mmap,
	.fsync		= vmhost_fsync,
	.fallocate	= allocate_file,
	.flock		= vmhost_flock,
	.lock		= vmhost_lock,
};
