// SPDX-License-Identifier: GPL-2.0
/*
 * The guest's locks, as locks of the host. To the host all of the guest is one
 * process, so each owner of ranges in a file gets an open file of its own for them.
 */
#include "qemu/osdep.h"
#include <sys/file.h>
#include "repeatable/repeatable.h"
#include "host.h"

static GHashTable *owners;	/* from key_of() to a descriptor */

static void close_owner(void *fd)
{
	struct flock all = { .l_type = F_UNLCK };

	/* It may be a copy of a descriptor that stays open. */
	fcntl(GPOINTER_TO_INT(fd), F_OFD_SETLK, &all);
	close(GPOINTER_TO_INT(fd));
}

static void __attribute__((__constructor__)) make_owners(void)
{
	owners = g_hash_table_new_full(g_bytes_hash, g_bytes_equal, (GDestroyNotify)g_bytes_unref,
				       close_owner);
}

static GBytes *key_of(const struct handle *file, uint64_t owner)
{
	const uint64_t key[] = { file->id.device, file->id.inode, owner };

	return g_bytes_new(key, sizeof(key));
}

/* Return 0 if it has no descriptor. */
static int find_owner(const struct handle *file, uint64_t owner)
{
	GBytes *key = key_of(file, owner);
	int fd = GPOINTER_TO_INT(g_hash_table_lookup(owners, key));

	g_bytes_unref(key);
	return fd;
}

/*
 * The owner may later lock through a file of another mode, so take both if we can.
 * The mode of a file that is open may by now allow neither.
 */
static int add_owner(const struct handle *file, uint64_t owner)
{
	int fd = file->id.writable ? open(FD_PATH(file->fd), O_RDWR | O_NONBLOCK) : -1;

	if (fd < 0)
		fd = open(FD_PATH(file->fd), (file->flags & O_ACCMODE) | O_NONBLOCK);
	if (fd < 0)
		fd = dup(file->fd);
	if (fd >= 0)
		g_hash_table_insert(owners, key_of(file, owner), GINT_TO_POINTER(fd));
	return fd;
}

void host_drop_locks(const struct handle *file, uint64_t owner)
{
	GBytes *key = key_of(file, owner);

	g_hash_table_remove(owners, key);
	g_bytes_unref(key);
}

/* A repeatable guest skips the time in which it waits, so the host has to spend it. */
static int64_t result_of_locking(const struct call *call, int result)
{
	result = or_errno(result);
	if (result == -EAGAIN && call->request.flags && repeatable_clock)
		g_usleep(VMHOST_RETRY_MS * 1000);
	return result;
}

int64_t host_flock(struct call *call)
{
	uint32_t type = call->request.mode;
	int how = type == F_RDLCK ? LOCK_SH : type == F_WRLCK ? LOCK_EX : LOCK_UN;

	return result_of_locking(call, flock(call->handle->fd, how | LOCK_NB));
}

static struct flock range_of(const struct vmhost_request *request)
{
	return (struct flock){
		.l_type = request->mode, .l_start = request->offset, .l_len = request->length,
	};
}

int64_t host_lock(struct call *call)
{
	struct flock range = range_of(&call->request);
	int fd = find_owner(call->handle, call->request.owner);

	if (!fd && range.l_type == F_UNLCK)
		return 0;
	fd = fd ?: add_owner(call->handle, call->request.owner);
	return fd < 0 ? -ENOLCK : result_of_locking(call, fcntl(fd, F_OFD_SETLK, &range));
}

int64_t host_test_lock(struct call *call)
{
	struct vmhost_request *request = &call->request;
	struct flock range = range_of(request);

	if (fcntl(find_owner(call->handle, request->owner) ?: call->handle->fd, F_OFD_GETLK,
		  &range))
		return -errno;
	request->mode = range.l_type;
	request->offset = range.l_start;
	request->length = range.l_len;
	return 0;
}
