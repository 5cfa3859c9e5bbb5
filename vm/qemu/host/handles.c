// SPDX-License-Identifier: GPL-2.0
/* The descriptors that the guest holds. */
#include "qemu/osdep.h"
#include "host.h"

static GPtrArray *handles;	/* by descriptor */

static void __attribute__((__constructor__)) make_handles(void)
{
	handles = g_ptr_array_new();
}

/* A path to the file itself, for the system calls that take no O_PATH descriptor. */
struct fd_path host_fd_path(int fd)
{
	struct fd_path path;

	snprintf(path.text, sizeof(path.text), "/proc/self/fd/%d", fd);
	return path;
}

struct handle *host_find_handle(int fd)
{
	return (guint)fd < handles->len ? handles->pdata[fd] : NULL;
}

struct handle *host_add_handle(int fd, const struct vmhost_id *id, int flags)
{
	struct handle *handle = g_new(struct handle, 1);

	*handle = (struct handle){ .fd = fd, .id = *id, .flags = flags };
	if (fd >= handles->len)
		g_ptr_array_set_size(handles, fd + 1);
	handles->pdata[fd] = handle;
	return handle;
}

void host_close_handle(struct handle *handle)
{
	handles->pdata[handle->fd] = NULL;
	close(handle->fd);
	g_clear_pointer(&handle->listing, g_ptr_array_unref);
	g_free(handle);
}
