// SPDX-License-Identifier: GPL-2.0
/* Open directories: their listings, and the requests that init makes through one. */
#include <linux/capability.h>
#include <linux/slab.h>
#include <linux/uaccess.h>

#include "vmhost.h"

/* Return: false once the caller has no more room. */
static bool emit_entries(struct dir_context *ctx, const void *entries, size_t size)
{
	const struct vmhost_entry *entry;

	for (size_t at = 0; at < size; at += VMHOST_ENTRY_SIZE(entry->name_size)) {
		entry = entries + at;
		if (!dir_emit(ctx, entry->name, entry->name_size, entry->number, entry->type))
			return false;
		ctx->pos++;
	}
	return true;
}

static int list_entries(struct file *file, struct dir_context *ctx)
{
	struct vmhost_request request = { VMHOST_ON_FILE(VMHOST_LIST, file) };
	void *entries = kmalloc(PAGE_SIZE, GFP_KERNEL);
	s64 size;

	if (!entries)
		return -ENOMEM;
	request.data = vmhost_buffer(entries, PAGE_SIZE);
	do {
		request.offset = ctx->pos;
		size = vmhost_call(&request);
	} while (size > 0 && emit_entries(ctx, entries, size));
	kfree(entries);
	return min_t(s64, size, 0);
}

static int read_host_clock(struct vmhost_time __user *to)
{
	struct vmhost_request request = { .op = VMHOST_CLOCK };

	vmhost_call(&request);
	return copy_to_user(to, &request.now, sizeof(*to)) ? -EFAULT : 0;
}

static long serve_init(struct file *file, unsigned int command, unsigned long argument)
{
	switch (command) {
	case VMHOST_IOC_TAKE_STREAM:
		return capable(CAP_SYS_ADMIN) ? vmhost_take_stream(argument) : -EPERM;
	case VMHOST_IOC_CLOCK:
		return read_host_clock((void __user *)argument);
	default:
		return -ENOTTY;
	}
}

const struct file_operations vmhost_dir_ops = {
	.open		= vmhost_open,
	.flush		= vmhost_flush,
	.release	= vmhost_release,
	.llseek		= generic_file_llseek,
	.read		= generic_read_dir,
	.iterate_shared	= list_entries,
	.fsync		= vmhost_fsync,
	.flock		= vmhost_flock,
	.lock		= vmhost_lock,
	.unlocked_ioctl	= serve_init,
};
