/* SPDX-License-Identifier: GPL-2.0 */
/*
 * The host's file system, as a guest of perf-counter-vm has it.
 *
 * The host is asked for everything: each step of a path, each attribute and each read.
 * That is cheap, since a request is a call into the emulator and never sleeps. Only
 * private mappings go through the page cache.
 */
#ifndef VMHOST_H
#define VMHOST_H

#include <linux/fs.h>
#include <linux/mutex.h>
#include <linux/vmhost.h>
#include <linux/xarray.h>

#include "protocol.h"

#define VMHOST_MAGIC	0x766d6873

/* How much of a read or a write goes in one request */
#define VMHOST_CHUNK	(128 * 1024)

struct vmhost_node {
	struct inode inode;

	/* Constant */
	int handle;
	struct vmhost_id id;

	u64 serial;		/* of the attributes in the inode; under i_lock */
	u64 cached_version;	/* of what is in the page cache, or 0; see cache.c */
	struct xarray loans;	/* the pages of shared mappings; under vmhost_loans_lock */
	atomic_t sharers;	/* open files that have had such a mapping */
	bool shares_code;	/* one of those was executable; never cleared */
	struct mutex locking;	/* makes one step of the host's lock and our record of it */
};

struct vmhost_file {
	int handle;
	atomic_t is_sharer;
	bool has_shared_flock;	/* under the node's @locking */
};

static inline struct vmhost_node *vmhost_node(const struct inode *inode)
{
	return container_of(inode, struct vmhost_node, inode);
}

static inline bool vmhost_is_node(const struct inode *inode, const struct vmhost_id *id)
{
	const struct vmhost_id *ours = &vmhost_node(inode)->id;

	return ours->inode == id->inode && ours->device == id->device &&
	       ours->mount == id->mount && ours->writable == id->writable;
}

static inline struct vmhost_file *vmhost_file(const struct file *file)
{
	return file->private_data;
}

static inline struct vmhost_buffer vmhost_buffer(const void *data, size_t size)
{
	return (struct vmhost_buffer){ (unsigned long)data, size };
}

static inline struct vmhost_time vmhost_time(struct timespec64 time)
{
	return (struct vmhost_time){ time.tv_sec, time.tv_nsec };
}

/* Initialisers of a request */
#define VMHOST_ON_NODE(what, inode)	.op = (what), .handle = vmhost_node(inode)->handle
#define VMHOST_ON_FILE(what, file)	.op = (what), .handle = vmhost_file(file)->handle

/* device.c */
int vmhost_connect(void);
s64 vmhost_call(struct vmhost_request *request);
int vmhost_call_for_handle(struct super_block *sb, struct vmhost_request *request);
void vmhost_close(int handle, const void *owner);
wait_queue_head_t *vmhost_queue(int handle);
int vmhost_pause(void);
void vmhost_end_pauses(void);

/* inode.c */
extern const struct super_operations vmhost_super_ops;
extern const struct inode_operations vmhost_file_inode_ops;
struct inode *vmhost_get_inode(struct super_block *sb, struct vmhost_request *request);
void vmhost_update(struct inode *inode, const struct vmhost_attr *attr);
int vmhost_refresh(struct inode *inode, struct vmhost_attr *attr);
int vmhost_permission(struct mnt_idmap *idmap, struct inode *inode, int mask);
int vmhost_getattr(struct mnt_idmap *idmap, const struct path *path, struct kstat *stat,
		   u32 request_mask, unsigned int flags);
int vmhost_setattr(struct mnt_idmap *idmap, struct dentry *dentry, struct iattr *change);

/* names.c */
extern const struct dentry_operations vmhost_dentry_ops;
extern const struct inode_operations vmhost_dir_inode_ops, vmhost_link_inode_ops;

/* dir.c */
extern const struct file_operations vmhost_dir_ops;

/* file.c */
extern const struct file_operations vmhost_file_ops;
int vmhost_adopt_handle(struct file *file, int handle);
int vmhost_open(struct inode *inode, struct file *file);
int vmhost_release(struct inode *inode, struct file *file);
int vmhost_flush(struct file *file, fl_owner_t owner);
int vmhost_fsync(struct file *file, loff_t start, loff_t end, int datasync);
ssize_t vmhost_read_piece(struct vmhost_request *request, struct iov_iter *to, size_t most);
ssize_t vmhost_write_piece(struct vmhost_request *request, struct iov_iter *from, size_t most);

/* cache.c */
extern const struct address_space_operations vmhost_cache_ops;
int vmhost_mmap(struct file *file, struct vm_area_struct *vma);
void vmhost_doubt_cache(struct inode *inode);
void vmhost_note_change(struct inode *inode, loff_t start, loff_t end);
int vmhost_call_to_resize(struct inode *inode, struct vmhost_request *request, loff_t start);

/* loans.c */
int vmhost_start_loans(void);
void vmhost_end_loans(struct inode *inode, pgoff_t first, pgoff_t last);

/* shared.c */
void vmhost_share(struct file *file, struct vm_area_struct *vma);
void vmhost_unshare(struct file *file);

/* locks.c */
int vmhost_flock(struct file *file, int cmd, struct file_lock *lock);
int vmhost_lock(struct file *file, int cmd, struct file_lock *lock);

/* stream.c */
extern const struct file_operations vmhost_stream_ops;
int vmhost_start_streams(void);
int vmhost_take_stream(unsigned long which);

/* xattr.c */
extern const struct xattr_handler *const vmhost_xattr_handlers[];
ssize_t vmhost_listxattr(struct dentry *dentry, char *names, size_t size);

#endif /* VMHOST_H */
