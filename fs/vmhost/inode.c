// SPDX-License-Identifier: GPL-2.0
/* An inode for each node of the host, and its attributes. */
#include <linux/pagemap.h>
#include <linux/slab.h>
#include <linux/statfs.h>

#include "vmhost.h"

/* Added to the major numbers of the host's other devices, to keep them apart from ours. */
#define HOST_MAJORS	2048

static struct inode *alloc_node(struct super_block *sb)
{
	struct vmhost_node *node = kzalloc(sizeof(*node), GFP_KERNEL_ACCOUNT);

	if (!node)
		return NULL;
	inode_init_once(&node->inode);
	node->handle = -1;
	xa_init(&node->loans);
	mutex_init(&node->locking);
	return &node->inode;
}

static void free_node(struct inode *inode)
{
	kfree(vmhost_node(inode));
}

/* An inode with no name would only keep the host from freeing a removed file. */
static int drop_node(struct inode *inode)
{
	return true;
}

static void evict_node(struct inode *inode)
{
	truncate_inode_pages_final(&inode->i_data);
	clear_inode(inode);
	vmhost_close(vmhost_node(inode)->handle, NULL);
}

static int statfs_node(struct dentry *dentry, struct kstatfs *fs)
{
	struct vmhost_statfs host;
	struct vmhost_request request = {
		VMHOST_ON_NODE(VMHOST_STATFS, d_inode(dentry)),
		.data = vmhost_buffer(&host, sizeof(host)),
	};

	if (vmhost_call(&request) < 0)
		return request.result;
	fs->f_type = VMHOST_MAGIC;
	fs->f_bsize = host.block_size;
	fs->f_blocks = host.blocks;
	fs->f_bfree = host.free_blocks;
	fs->f_bavail = host.available_blocks;
	fs->f_files = host.files;
	fs->f_ffree = host.free_files;
	fs->f_namelen = host.max_name;
	return 0;
}

const struct super_operations vmhost_super_ops = {
	.alloc_inode	= alloc_node,
	.free_inode	= free_node,
	.drop_inode	= drop_node,
	.evict_inode	= evict_node,
	.statfs		= statfs_node,
};

/* Keep what the rest of the kernel reads from an inode. This does not sleep. */
void vmhost_update(struct inode *inode, const struct vmhost_attr *attr)
{
	struct vmhost_node *node = vmhost_node(inode);

	spin_lock(&inode->i_lock);
	if (attr->serial > node->serial) {
		node->serial = attr->serial;
		inode->i_mode = attr->mode;
		i_uid_write(inode, attr->uid);
		i_gid_write(inode, attr->gid);
		set_nlink(inode, attr->nlink);
		i_size_write(inode, attr->size);
	}
	spin_unlock(&inode->i_lock);
}

int vmhost_refresh(struct inode *inode, struct vmhost_attr *attr)
{
	struct vmhost_request request = { VMHOST_ON_NODE(VMHOST_STAT, inode) };

	if (vmhost_call(&request))
		return request.result;
	vmhost_update(inode, &request.attr);
	if (attr)
		*attr = request.attr;
	return 0;
}

static void set_operations(struct inode *inode, const struct vmhost_attr *attr)
{
	inode->i_op = &vmhost_file_inode_ops;
	if (S_ISREG(attr->mode)) {
		inode->i_fop = &vmhost_file_ops;
		inode->i_data.a_ops = &vmhost_cache_ops;
	} else if (S_ISDIR(attr->mode)) {
		inode->i_op = &vmhost_dir_inode_ops;
		inode->i_fop = &vmhost_dir_ops;
	} else if (S_ISLNK(attr->mode)) {
		inode->i_op = &vmhost_link_inode_ops;
	} else if (S_ISFIFO(attr->mode) && (!vmhost_repeatable || !attr->id.device)) {
		/* A guest that repeats can wait for the launcher's streams alone. */
		inode->i_fop = &vmhost_stream_ops;
	} else {
		init_special_inode(inode, attr->mode, new_decode_dev(attr->rdev));
	}
}

static int has_id(struct inode *inode, void *data)
{
	const struct vmhost_request *request = data;

	return vmhost_is_node(inode, &request->attr.id);
}

static int take_id(struct inode *inode, void *data)
{
	const struct vmhost_request *request = data;

	vmhost_node(inode)->id = request->attr.id;
	vmhost_node(inode)->handle = request->result;
	return 0;
}

/* Make @request, which gives a node, and return its inode. */
struct inode *vmhost_get_inode(struct super_block *sb, struct vmhost_request *request)
{
	const struct vmhost_attr *attr = &request->attr;
	int handle = vmhost_call_for_handle(sb, request);
	struct inode *inode;

	if (handle < 0)
		return ERR_PTR(handle);
	inode = iget5_locked(sb, attr->number, has_id, take_id, request);
	if (inode)
		vmhost_update(inode, attr);
	if (!inode || vmhost_node(inode)->handle != handle) {
		vmhost_close(handle, NULL);
		return inode ?: ERR_PTR(-ENOMEM);
	}
	inode->i_ino = attr->number;
	inode->i_flags |= S_NOCMTIME;
	set_operations(inode, attr);
	unlock_new_inode(inode);
	return inode;
}

/* The host has the last word on any operation, so ask it only where none follows. */
int vmhost_permission(struct mnt_idmap *idmap, struct inode *inode, int mask)
{
	bool is_special = !S_ISREG(inode->i_mode) && !S_ISDIR(inode->i_mode);
	int err;

	if (mask & MAY_WRITE && !is_special && !vmhost_node(inode)->id.writable)
		return -EROFS;
	err = generic_permission(idmap, inode, mask);
	if (!err && mask & (MAY_ACCESS | MAY_CHDIR)) {
		struct vmhost_request request = {
			VMHOST_ON_NODE(VMHOST_ACCESS, inode),
			.mode = mask & (MAY_READ | MAY_WRITE | MAY_EXEC),
		};

		err = vmhost_call(&request);
	}
	return err;
}

static struct timespec64 to_timespec(struct vmhost_time time)
{
	return (struct timespec64){ time.sec, time.nsec };
}

int vmhost_getattr(struct mnt_idmap *idmap, const struct path *path, struct kstat *stat,
		   u32 request_mask, unsigned int flags)
{
	struct inode *inode = d_inode(path->dentry);
	struct vmhost_attr attr;
	int err = vmhost_refresh(inode, &attr);

	if (err)
		return err;
	generic_fillattr(idmap, request_mask, inode, stat);
	if (attr.device)
		stat->dev = new_decode_dev(attr.device) ^ MKDEV(HOST_MAJORS, 0);
	stat->ino = attr.number;
	stat->size = attr.size;
	stat->blocks = attr.blocks;
	stat->blksize = attr.block_size;
	stat->atime = to_timespec(attr.atime);
	stat->mtime = to_timespec(attr.mtime);
	stat->ctime = to_timespec(attr.ctime);
	return 0;
}

static struct vmhost_time time_to_set(struct timespec64 time, bool changes, bool is_given)
{
	if (!changes || !is_given)
		time.tv_nsec = changes ? UTIME_NOW : UTIME_OMIT;
	return vmhost_time(time);
}

/* What merely follows from a change, such as new times or a lost set-ID bit, the host does. */
static void describe_change(struct vmhost_request *request, const struct iattr *change)
{
	unsigned int valid = change->ia_valid;

	if (valid & ATTR_MODE && !(valid & (ATTR_KILL_SUID | ATTR_KILL_SGID))) {
		request->flags |= VMHOST_SET_MODE;
		request->mode = change->ia_mode;
	}
	if (valid & ATTR_UID) {
		request->flags |= VMHOST_SET_UID;
		request->uid = from_kuid(&init_user_ns, change->ia_uid);
	}
	if (valid & ATTR_GID) {
		request->flags |= VMHOST_SET_GID;
		request->gid = from_kgid(&init_user_ns, change->ia_gid);
	}
	if (valid & ATTR_SIZE) {
		request->flags |= VMHOST_SET_LENGTH;
		request->length = change->ia_size;
	} else if (valid & (ATTR_ATIME | ATTR_MTIME)) {
		request->flags |= VMHOST_SET_TIMES;
		request->atime = time_to_set(change->ia_atime, valid & ATTR_ATIME,
					     valid & ATTR_ATIME_SET);
		request->mtime = time_to_set(change->ia_mtime, valid & ATTR_MTIME,
					     valid & ATTR_MTIME_SET);
	}
}

int vmhost_setattr(struct mnt_idmap *idmap, struct dentry *dentry, struct iattr *change)
{
	struct inode *inode = d_inode(dentry);
	struct vmhost_request request = { VMHOST_ON_NODE(VMHOST_SETATTR, inode) };
	int err = setattr_prepare(idmap, dentry, change);

	if (err)
		return err;
	describe_change(&request, change);
	if (change->ia_valid & ATTR_SIZE) {
		/* An open file may be truncated whatever its mode is by now. */
		if (change->ia_valid & ATTR_FILE)
			request.handle = vmhost_file(change->ia_file)->handle;
		return vmhost_call_to_resize(inode, &request, change->ia_size);
	}
	if (request.flags & VMHOST_SET_TIMES)
		vmhost_doubt_cache(inode);
	return vmhost_call(&request) ?: vmhost_refresh(inode, NULL);
}

const struct inode_operations vmhost_file_inode_ops = {
	.permission	= vmhost_permission,
	.getattr	= vmhost_getattr,
	.setattr	= vmhost_setattr,
	.listxattr	= vmhost_listxattr,
};
