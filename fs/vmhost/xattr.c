// SPDX-License-Identifier: GPL-2.0
/* Extended attributes, of the "user." kind. */
#include <linux/xattr.h>

#include "vmhost.h"

static struct vmhost_buffer whole_name(const struct xattr_handler *handler, const char *name)
{
	name = xattr_full_name(handler, name);
	return vmhost_buffer(name, strlen(name));
}

static int get_xattr(const struct xattr_handler *handler, struct dentry *dentry,
		     struct inode *inode, const char *name, void *value, size_t size)
{
	struct vmhost_request request = {
		VMHOST_ON_NODE(VMHOST_GET_XATTR, inode),
		.name = whole_name(handler, name),
		.data = vmhost_buffer(value, size),
	};

	return vmhost_call(&request);
}

static int set_xattr(const struct xattr_handler *handler, struct mnt_idmap *idmap,
		     struct dentry *dentry, struct inode *inode, const char *name,
		     const void *value, size_t size, int flags)
{
	struct vmhost_request request = {
		VMHOST_ON_NODE(value ? VMHOST_SET_XATTR : VMHOST_REMOVE_XATTR, inode),
		.name = whole_name(handler, name),
		.data = vmhost_buffer(value, size),
		.flags = flags,
	};

	return vmhost_call(&request);
}

ssize_t vmhost_listxattr(struct dentry *dentry, char *names, size_t size)
{
	struct vmhost_request request = {
		VMHOST_ON_NODE(VMHOST_LIST_XATTRS, d_inode(dentry)),
		.data = vmhost_buffer(names, size),
	};

	return vmhost_call(&request);
}

static const struct xattr_handler user_handler = {
	.prefix	= XATTR_USER_PREFIX,
	.get	= get_xattr,
	.set	= set_xattr,
};

const struct xattr_handler *const vmhost_xattr_handlers[] = { &user_handler, NULL };
