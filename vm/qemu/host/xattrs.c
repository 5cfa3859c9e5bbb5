// SPDX-License-Identifier: GPL-2.0
/* Extended attributes, of the "user." kind. A repeatable guest has none. */
#include "qemu/osdep.h"
#include <sys/xattr.h>
#include <linux/limits.h>
#include "repeatable/repeatable.h"
#include "host.h"

static bool is_shown(const char *name)
{
	return !repeatable_clock && g_str_has_prefix(name, "user.");
}

int64_t host_get_xattr(struct call *call)
{
	if (!is_shown(call->name))
		return -EOPNOTSUPP;
	return or_errno(getxattr(FD_PATH(call->handle->fd), call->name, call->data,
				 call->request.data.size));
}

int64_t host_set_xattr(struct call *call)
{
	if (!is_shown(call->name))
		return -EOPNOTSUPP;
	return or_errno(setxattr(FD_PATH(call->handle->fd), call->name, call->data,
				 call->request.data.size, call->request.flags));
}

int64_t host_remove_xattr(struct call *call)
{
	if (!is_shown(call->name))
		return -EOPNOTSUPP;
	return or_errno(removexattr(FD_PATH(call->handle->fd), call->name));
}

/* With no room for them, return how much the names need. */
int64_t host_list_xattrs(struct call *call)
{
	g_autofree char *all = g_malloc(XATTR_LIST_MAX);
	ssize_t size = listxattr(FD_PATH(call->handle->fd), all, XATTR_LIST_MAX);
	size_t room = call->request.data.size, done = 0;

	if (size < 0)
		return -errno;
	for (const char *name = all; name < all + size; name += strlen(name) + 1) {
		size_t length = is_shown(name) ? strlen(name) + 1 : 0;

		if (room && done + length > room)
			return -ERANGE;
		if (room)
			memcpy(call->data + done, name, length);
		done += length;
	}
	return done;
}
