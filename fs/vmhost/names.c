// SPDX-License-Identifier: GPL-2.0
/* Find, make, move and remove the entries of directories. */
#include <linux/cred.h>
#include <linux/fs_struct.h>
#include <linux/namei.h>
#include <linux/slab.h>

#include "vmhost.h"

static struct vmhost_buffer name_of(const struct dentry *dentry)
{
	return vmhost_buffer(dentry->d_name.name, dentry->d_name.len);
}

#define ON_ENTRY(what, dir, dentry)	VMHOST_ON_NODE(what, dir), .name = name_of(dentry)

/*
 * Under RCU the name may be changing and either inode may be going. What the host says
 * then is of no harm, since the walk will notice and start again.
 */
static int revalidate(struct dentry *dentry, unsigned int flags)
{
	struct vmhost_request request = { .op = VMHOST_STAT };
	struct inode *dir, *inode;
	bool is_valid = false;

	rcu_read_lock();
	dir = d_inode_rcu(READ_ONCE(dentry->d_parent));
	inode = d_inode_rcu(dentry);
	if (dir) {
		request.handle = vmhost_node(dir)->handle;
		request.name = name_of(dentry);
		vmhost_call(&request);
		is_valid = inode ? !request.result && vmhost_is_node(inode, &request.attr.id) :
				   request.result == -ENOENT;
	}
	if (is_valid && inode)
		vmhost_update(inode, &request.attr);
	rcu_read_unlock();

	if (is_valid)
		return 1;
	if (flags & LOOKUP_RCU)
		return -ECHILD;
	return request.result == -ENOENT ? 0 : request.result;
}

const struct dentry_operations vmhost_dentry_ops = {
	.d_revalidate	= revalidate,
};

static struct dentry *lookup(struct inode *dir, struct dentry *dentry, unsigned int flags)
{
	struct vmhost_request request = { ON_ENTRY(VMHOST_LOOKUP, dir, dentry) };
	struct inode *inode = vmhost_get_inode(dir->i_sb, &request);

	return d_splice_alias(inode == ERR_PTR(-ENOENT) ? NULL : inode, dentry);
}

static struct inode *make_inode(struct inode *dir, struct vmhost_request *request)
{
	request->umask = current->fs ? current->fs->umask : 0;
	request->uid = from_kuid(&init_user_ns, current_fsuid());
	request->gid = from_kgid(&init_user_ns, current_fsgid());
	return vmhost_get_inode(dir->i_sb, request);
}

static int make_entry(struct inode *dir, struct dentry *dentry, umode_t mode, dev_t rdev,
		      const char *target)
{
	struct vmhost_request request = {
		ON_ENTRY(VMHOST_MAKE, dir, dentry),
		.mode = mode,
		.rdev = new_encode_dev(rdev),
		.data = vmhost_buffer(target, strlen(target)),
	};
	struct inode *inode = make_inode(dir, &request);

	if (IS_ERR(inode))
		return PTR_ERR(inode);
	/* The host may already have put something else there, which has a name of its own. */
	if (inode_wrong_type(inode, mode) || (S_ISDIR(mode) && !hlist_empty(&inode->i_dentry))) {
		iput(inode);
		return -ESTALE;
	}
	d_instantiate(dentry, inode);
	return 0;
}

static int make_node(struct mnt_idmap *idmap, struct inode *dir, struct dentry *dentry,
		     umode_t mode, dev_t rdev)
{
	return make_entry(dir, dentry, mode, rdev, "");
}

static int make_file(struct mnt_idmap *idmap, struct inode *dir, struct dentry *dentry,
		     umode_t mode, bool excl)
{
	return make_entry(dir, dentry, S_IFREG | mode, 0, "");
}

static int make_directory(struct mnt_idmap *idmap, struct inode *dir, struct dentry *dentry,
			  umode_t mode)
{
	return make_entry(dir, dentry, S_IFDIR | mode, 0, "");
}

static int make_symlink(struct mnt_idmap *idmap, struct inode *dir, struct dentry *dentry,
			const char *target)
{
	return make_entry(dir, dentry, S_IFLNK | 0777, 0, target);
}

/* @handle is closed if this fails. */
static int open_new_file(struct file *file, struct dentry *dentry, int handle)
{
	int err = vmhost_adopt_handle(file, handle);

	if (err)
		return err;
	err = finish_open(file, dentry, generic_file_open);
	if (err && !(file->f_mode & FMODE_OPENED)) {
		vmhost_close(handle, NULL);
		kfree(file->private_data);
	}
	return err;
}

static int create_and_open(struct inode *dir, struct dentry *dentry, struct file *file,
			   unsigned int flags, umode_t mode)
{
	struct vmhost_request request = {
		ON_ENTRY(VMHOST_CREATE, dir, dentry), .flags = flags, .mode = S_IFREG | mode,
	};
	struct inode *inode = make_inode(dir, &request);

	if (IS_ERR(inode))
		return PTR_ERR(inode);
	d_instantiate(dentry, inode);
	file->f_mode |= FMODE_CREATED;
	return open_new_file(file, dentry, request.other);
}

/* Another process of the host may make or remove the file at any time. */
static int atomic_open(struct inode *dir, struct dentry *dentry, struct file *file,
		       unsigned int flags, umode_t mode)
{
	struct vmhost_request request = { ON_ENTRY(VMHOST_LOOKUP, dir, dentry) };
	struct dentry *found = NULL;
	struct inode *inode;
	int err;

	if (d_in_lookup(dentry))
		found = lookup(dir, dentry, 0);
	if (IS_ERR(found))
		return PTR_ERR(found);
	if (found || d_really_is_positive(dentry) || !(flags & O_CREAT))
		return finish_no_open(file, found);

	do {
		err = create_and_open(dir, dentry, file, flags, mode);
		if (err != -EEXIST || flags & O_EXCL)
			return err;
		inode = vmhost_get_inode(dir->i_sb, &request);
	} while (inode == ERR_PTR(-ENOENT) && !fatal_signal_pending(current));

	d_drop(dentry);
	found = d_splice_alias(inode, dentry);
	return IS_ERR(found) ? PTR_ERR(found) : finish_no_open(file, found);
}

static int make_tmpfile(struct mnt_idmap *idmap, struct inode *dir, struct file *file,
			umode_t mode)
{
	struct vmhost_request request = {
		VMHOST_ON_NODE(VMHOST_CREATE, dir), .flags = file->f_flags, .mode = S_IFREG | mode,
	};
	struct inode *inode = make_inode(dir, &request);

	if (IS_ERR(inode))
		return PTR_ERR(inode);
	/* d_tmpfile() takes this link away. */
	set_nlink(inode, 1);
	d_tmpfile(file, inode);
	return open_new_file(file, file->f_path.dentry, request.other);
}

static int make_link(struct dentry *old, struct inode *dir, struct dentry *dentry)
{
	struct inode *inode = d_inode(old);
	struct vmhost_request request = {
		ON_ENTRY(VMHOST_LINK, dir, dentry), .other = vmhost_node(inode)->handle,
	};

	if (vmhost_call(&request))
		return request.result;
	vmhost_refresh(inode, NULL);
	ihold(inode);
	d_instantiate(dentry, inode);
	return 0;
}

static int remove_entry(struct inode *dir, struct dentry *dentry)
{
	struct vmhost_request request = {
		ON_ENTRY(VMHOST_UNLINK, dir, dentry), .flags = d_is_dir(dentry) ? AT_REMOVEDIR : 0,
	};

	if (!vmhost_call(&request))
		vmhost_refresh(d_inode(dentry), NULL);
	return request.result;
}

static int move_entry(struct mnt_idmap *idmap, struct inode *old_dir, struct dentry *old,
		      struct inode *new_dir, struct dentry *new, unsigned int flags)
{
	struct vmhost_request request = {
		ON_ENTRY(VMHOST_RENAME, old_dir, old),
		.other = vmhost_node(new_dir)->handle,
		.data = name_of(new),
		.flags = flags,
	};

	if (!vmhost_call(&request) && d_really_is_positive(new))
		vmhost_refresh(d_inode(new), NULL);
	return request.result;
}

const struct inode_operations vmhost_dir_inode_ops = {
	.lookup		= lookup,
	.atomic_open	= atomic_open,
	.create		= make_file,
	.mknod		= make_node,
	.mkdir		= make_directory,
	.symlink	= make_symlink,
	.tmpfile	= make_tmpfile,
	.link		= make_link,
	.unlink		= remove_entry,
	.rmdir		= remove_entry,
	.rename		= move_entry,
	.permission	= vmhost_permission,
	.getattr	= vmhost_getattr,
	.setattr	= vmhost_setattr,
	.listxattr	= vmhost_listxattr,
};

static const char *read_link(struct dentry *dentry, struct inode *inode, struct delayed_call *done)
{
	struct vmhost_request request = { VMHOST_ON_NODE(VMHOST_READLINK, inode) };
	char *text = kmalloc(PATH_MAX, dentry ? GFP_KERNEL : GFP_NOWAIT);

	if (!text)
		return ERR_PTR(dentry ? -ENOMEM : -ECHILD);
	request.data = vmhost_buffer(text, PATH_MAX - 1);
	if (vmhost_call(&request) < 0) {
		kfree(text);
		return ERR_PTR(dentry ? request.result : -ECHILD);
	}
	text[request.result] = '\0';
	set_delayed_call(done, kfree_link, text);
	return text;
}

const struct inode_operations vmhost_link_inode_ops = {
	.get_link	= read_link,
	.getattr	= vmhost_getattr,
	.setattr	= vmhost_setattr,
};
