/* SPDX-License-Identifier: GPL-2.0 */
/*
 * "-device host" gives the guest the host's files and the launcher's streams. It
 * serves the requests of fs/vmhost/ in the thread of the CPU that makes them, under
 * QEMU's big lock, and holds no data back.
 */
#ifndef I386_HOST_H
#define I386_HOST_H

#include "vmhost/protocol.h"

/* Those of the guest's flags for open() that the host needs to know */
#define HOST_OPEN_FLAGS	(O_ACCMODE | O_APPEND)

struct host_settings {
	int32_t streams[VMHOST_NR_STREAMS];	/* descriptors, or -1 */
	char *writable;		/* descriptors of directories, as "CURRENT:OTHER:..." */
	uint32_t uid, gid;	/* what the guest calls our own */
};

struct handle {
	int fd;
	struct vmhost_id id;
	int flags;		/* of open() */
	bool is_stream;		/* one of the launcher's, or a copy of that */
	uint32_t watched;	/* the events that interrupt the guest */
	GByteArray *kept;	/* all that was read of a stream that passes for a file */
	GPtrArray *listing;	/* see listings.c */
};

/* A request, with copies of what it points to. Both end in a NUL. */
struct call {
	struct vmhost_request request;
	struct handle *handle, *other;
	char *name, *data;
};

/* Return what the request's result is to be. */
typedef int64_t host_operation(struct call *call);

/* The result of a system call, as that of a request. */
static inline int64_t or_errno(int64_t result)
{
	return result < 0 ? -errno : result;
}

/* requests.c */
bool host_is_entry_name(const char *name);
void host_serve(CPUState *cpu, uint64_t address);

/* handles.c */
struct fd_path {
	char text[sizeof("/proc/self/fd/2147483647")];
};

/* It lasts until the end of the statement. */
#define FD_PATH(fd)	(host_fd_path(fd).text)

struct fd_path host_fd_path(int fd);
struct handle *host_find_handle(int fd);
struct handle *host_add_handle(int fd, const struct vmhost_id *id, int flags);
void host_close_handle(struct handle *handle);

/* attributes.c */
bool host_start_attributes(const struct host_settings *settings, Error **errp);
int host_describe(int fd, const struct handle *parent, const char *name, struct vmhost_attr *attr);
int host_describe_entry(const struct handle *dir, const char *name, struct vmhost_attr *attr);
void host_describe_stream(const struct handle *stream, struct vmhost_request *request);
void host_give_to_creator(int fd, const struct vmhost_request *request);
host_operation host_stat, host_setattr, host_access, host_statfs, host_clock;

/* names.c */
host_operation host_root, host_lookup, host_readlink, host_create, host_make;
host_operation host_link, host_unlink, host_rename;

/* files.c */
host_operation host_open, host_close, host_flush, host_read, host_write, host_seek;
host_operation host_allocate, host_sync;

/* listings.c */
host_operation host_list;

/* locks.c */
void host_drop_locks(const struct handle *file, uint64_t owner);
host_operation host_flock, host_lock, host_test_lock;

/* loans.c */
host_operation host_lend, host_take_back, host_prepare;

/* streams.c */
void host_start_streams(const struct host_settings *settings, qemu_irq irq);
uint32_t host_take_news(void);
void host_stop_watching(struct handle *file);
int64_t host_copy_stream(const struct handle *stream);
int64_t host_read_kept(struct call *call);
host_operation host_take_stream, host_poll, host_available, host_has_writer;
host_operation host_receive, host_send;

/* xattrs.c */
host_operation host_get_xattr, host_set_xattr, host_list_xattrs, host_remove_xattr;

#endif
