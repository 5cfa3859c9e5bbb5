// SPDX-License-Identifier: GPL-2.0
/* Open, read, write and close files. */
#include "qemu/osdep.h"
#include "repeatable/repeatable.h"
#include "host.h"

static bool is_fifo(int fd)
{
	struct stat st;

	return !fstat(fd, &st) && S_ISFIFO(st.st_mode);
}

/* O_NONBLOCK is for FIFOs, and for files on which another process has a lease. */
int64_t host_open(struct call *call)
{
	const struct handle *node = call->handle;
	int flags = (call->request.flags & HOST_OPEN_FLAGS) | O_NONBLOCK, fd;

	if (node->is_stream)
		return host_copy_stream(node);
	if (flags & O_ACCMODE && !node->id.writable && !is_fifo(node->fd))
		return -EROFS;
	fd = open(FD_PATH(node->fd), flags | O_NOCTTY);
	if (fd < 0)
		return -errno;
	repeatable_note_open(FD_PATH(fd));
	return host_add_handle(fd, &node->id, flags)->fd;
}

int64_t host_close(struct call *call)
{
	host_drop_locks(call->handle, call->request.owner);
	host_stop_watching(call->handle);
	host_close_handle(call->handle);
	return 0;
}

/* A network's file system reports a failed write at any close. */
int64_t host_flush(struct call *call)
{
	int copy = dup(call->handle->fd);

	host_drop_locks(call->handle, call->request.owner);
	return copy < 0 ? 0 : or_errno(close(copy));
}

int64_t host_read(struct call *call)
{
	const struct vmhost_request *request = &call->request;

	if (call->handle->kept)
		return host_read_kept(call);
	return or_errno(pread(call->handle->fd, call->data, request->data.size, request->offset));
}

/* The host picks the place of an append, so that no other writer can come between. */
int64_t host_write(struct call *call)
{
	struct vmhost_request *request = &call->request;
	struct handle *file = call->handle;
	ssize_t done;

	if ((file->flags ^ request->flags) & O_APPEND) {
		if (fcntl(file->fd, F_SETFL, file->flags ^ O_APPEND))
			return -errno;
		file->flags ^= O_APPEND;
	}
	done = file->flags & O_APPEND ?
	       write(file->fd, call->data, request->data.size) :
	       pwrite(file->fd, call->data, request->data.size, request->offset);
	if (done < 0)
		return -errno;
	request->offset = file->flags & O_APPEND ? lseek(file->fd, 0, SEEK_CUR) :
						   request->offset + done;
	return done;
}

int64_t host_seek(struct call *call)
{
	if (call->handle->is_stream)
		return -ENXIO;
	return or_errno(lseek(call->handle->fd, call->request.offset, call->request.flags));
}

int64_t host_allocate(struct call *call)
{
	const struct vmhost_request *request = &call->request;

	return or_errno(fallocate(call->handle->fd, request->mode, request->offset,
				  request->length));
}

int64_t host_sync(struct call *call)
{
	return or_errno((call->request.flags ? fdatasync : fsync)(call->handle->fd));
}
