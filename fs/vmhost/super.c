// SPDX-License-Identifier: GPL-2.0
/* The file system has one instance, whose root is the host's. */
#include <linux/fs_context.h>
#include <linux/init.h>

#include "vmhost.h"

static int fill_super(struct super_block *sb, struct fs_context *fc)
{
	struct vmhost_request request = { .op = VMHOST_ROOT };
	struct inode *root;
	int err;

	sb->s_magic = VMHOST_MAGIC;
	sb->s_op = &vmhost_super_ops;
	sb->s_d_op = &vmhost_dentry_ops;
	sb->s_xattr = vmhost_xattr_handlers;
	sb->s_maxbytes = MAX_LFS_FILESIZE;
	sb->s_blocksize = PAGE_SIZE;
	sb->s_blocksize_bits = PAGE_SHIFT;
	sb->s_time_gran = 1;
	/* The host keeps the times, and knows whether a default ACL overrides the umask. */
	sb->s_flags |= SB_NOATIME;
	sb->s_iflags |= SB_I_NOUMASK;
	err = super_setup_bdi(sb);
	if (err)
		return err;

	root = vmhost_get_inode(sb, &request);
	if (IS_ERR(root))
		return PTR_ERR(root);
	vmhost_repeatable = request.flags & VMHOST_REPEATABLE;
	sb->s_root = d_make_root(root);
	return sb->s_root ? 0 : -ENOMEM;
}

static int get_tree(struct fs_context *fc)
{
	return get_tree_single(fc, fill_super);
}

static const struct fs_context_operations context_ops = {
	.get_tree = get_tree,
};

static int init_context(struct fs_context *fc)
{
	fc->ops = &context_ops;
	return 0;
}

static struct file_system_type vmhost_type = {
	.name = "vmhost",
	.init_fs_context = init_context,
	.kill_sb = kill_anon_super,
};

static int __init vmhost_init(void)
{
	return vmhost_connect() ?: vmhost_start_streams() ?: vmhost_start_loans() ?:
	       register_filesystem(&vmhost_type);
}
device_initcall(vmhost_init);
