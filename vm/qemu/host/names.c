// SPDX-License-Identifier: GPL-2.0
/* Find, make, move and remove the entries of directories. */
#include "qemu/osdep.h"
#include "repeatable/repeatable.h"
#include "host.h"

/* Make @fd, which is the result of an open() with O_PATH, the answer to @call. */
static int64_t give_node(struct call *call, int fd)
{
	struct vmhost_attr *attr = &call->request.attr;
	int error = fd < 0 ? -errno : host_describe(fd, call->handle, call->name, attr);

	if (!error)
		return host_add_handle(fd, &attr->id, O_PATH)->fd;
	if (fd >= 0)
		close(fd);
	return error;
}

static int64_t give_new_node(struct call *call, int fd)
{
	if (fd >= 0) {
		host_give_to_creator(fd, &call->request);
		repeatable_note_new_file(fd, &call->handle->id, call->name, &call->request.now);
	}
	return give_node(call, fd);
}

int64_t host_root(struct call *call)
{
	call->handle = NULL;
	call->request.flags = repeatable_clock ? VMHOST_REPEATABLE : 0;
	return give_node(call, open("/", O_PATH));
}

/* Only with O_DIRECTORY does the host mount what it mounts on demand. */
static int open_entry(const struct call *call)
{
	int fd = openat(call->handle->fd, call->name, O_PATH | O_NOFOLLOW | O_DIRECTORY);

	if (fd < 0 && errno == ENOTDIR)
		fd = openat(call->handle->fd, call->name, O_PATH | O_NOFOLLOW);
	return fd;
}

int64_t host_lookup(struct call *call)
{
	return give_node(call, open_entry(call));
}

int64_t host_readlink(struct call *call)
{
	return or_errno(readlinkat(call->handle->fd, "", call->data, call->request.data.size));
}

/* To run out of descriptors after a file is made would leave it behind. */
static bool has_two_descriptors(const struct call *call)
{
	int first = dup(call->handle->fd), second = dup(call->handle->fd);

	close(first);
	close(second);
	return second >= 0;
}

/* With no name it makes a file that has none. Only this open is sure to be allowed. */
int64_t host_create(struct call *call)
{
	struct vmhost_request *request = &call->request;
	int flags = request->flags & HOST_OPEN_FLAGS, fd;
	int64_t node;

	if (!has_two_descriptors(call))
		return -EMFILE;
	umask(request->umask);
	fd = openat(call->handle->fd, *call->name ? call->name : ".",
		    flags | (*call->name ? O_CREAT | O_EXCL : O_TMPFILE), request->mode & ALLPERMS);
	if (fd < 0)
		return -errno;
	node = give_new_node(call, open(FD_PATH(fd), O_PATH));
	if (node < 0)
		close(fd);
	else
		request->other = host_add_handle(fd, &request->attr.id, flags)->fd;
	return node;
}

static int make_entry(const struct call *call)
{
	const struct vmhost_request *request = &call->request;
	int dir = call->handle->fd;

	umask(request->umask);
	if (S_ISDIR(request->mode))
		return mkdirat(dir, call->name, request->mode & ALLPERMS);
	if (S_ISLNK(request->mode))
		return symlinkat(call->data, dir, call->name);
	return mknodat(dir, call->name, request->mode, request->rdev);
}

int64_t host_make(struct call *call)
{
	if (!has_two_descriptors(call))
		return -EMFILE;
	return make_entry(call) ? -errno : give_new_node(call, open_entry(call));
}

int64_t host_link(struct call *call)
{
	return or_errno(linkat(AT_FDCWD, FD_PATH(call->other->fd), call->handle->fd, call->name,
			       AT_SYMLINK_FOLLOW));
}

int64_t host_unlink(struct call *call)
{
	return or_errno(unlinkat(call->handle->fd, call->name, call->request.flags));
}

int64_t host_rename(struct call *call)
{
	if (!call->other->id.writable)
		return -EROFS;
	if (!host_is_entry_name(call->data))
		return -EINVAL;
	if (renameat2(call->handle->fd, call->name, call->other->fd, call->data,
		      call->request.flags))
		return -errno;
	repeatable_set_date(&call->other->id, &call->request.now);
	return 0;
}
