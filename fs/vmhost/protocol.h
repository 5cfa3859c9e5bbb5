/* SPDX-License-Identifier: GPL-2.0 */
/*
 * What the guest's kernel asks of perf-counter-vm's emulator, and what the guest's
 * init asks of the kernel. The layouts are the same for 32-bit and 64-bit code.
 *
 * Nearly every request is one system call on the host, and takes that call's flags
 * and gives its errno. It has been answered when the instruction that made it ends.
 * None waits for another process: where that would be needed, the answer is -EAGAIN.
 */
#ifndef VMHOST_PROTOCOL_H
#define VMHOST_PROTOCOL_H

#include <linux/ioctl.h>
#include <linux/types.h>

/* To read it gives VMHOST_VERSION. To write to it makes the request that CX points to. */
#define VMHOST_REQUEST_PORT	0x530
#define VMHOST_VERSION		0x766d6801

/* After the interrupt, it gives a bit for each queue of streams that have news. */
#define VMHOST_NEWS_PORT	0x534
#define VMHOST_IRQ		6
#define VMHOST_QUEUES		32
#define VMHOST_QUEUE(handle)	((handle) % VMHOST_QUEUES)

/* The most data in one request, and so the longest append that is sure to stay whole. */
#define VMHOST_MAX_DATA		(64 << 20)

/* How long to wait before asking again for what another process of the host holds up. */
#define VMHOST_RETRY_MS		10

/*
 * A handle is a descriptor of the emulator's. That of a node is an O_PATH descriptor,
 * and that of a file is an open one. The comments name the other fields that an
 * operation reads, and what it returns besides 0. "Node" is a handle and @attr.
 */
enum vmhost_op {
	/* With no handle */
	VMHOST_ROOT,		/* node; and @flags, of VMHOST_REPEATABLE */
	VMHOST_TAKE_STREAM,	/* other: which; node */
	VMHOST_CLOCK,		/* the host's date, in @now */
	VMHOST_RANDOM,		/* data; its size */
	VMHOST_TAKE_BACK,	/* page, length */

	/* On any handle */
	VMHOST_CLOSE,		/* owner, whose locks go */
	VMHOST_STAT,		/* name, which may be empty; @attr */
	VMHOST_SETATTR,		/* flags, of VMHOST_SET_*, and the fields that they name */

	/* On a node */
	VMHOST_ACCESS,		/* mode */
	VMHOST_STATFS,		/* data: struct vmhost_statfs; its size */
	VMHOST_READLINK,	/* data; its size */
	VMHOST_OPEN,		/* flags; a file */
	VMHOST_GET_XATTR,	/* name, data; its size */
	VMHOST_SET_XATTR,	/* name, data, flags */
	VMHOST_LIST_XATTRS,	/* data; its size */
	VMHOST_REMOVE_XATTR,	/* name */

	/* On the node of a directory */
	VMHOST_LOOKUP,		/* name; node */
	VMHOST_CREATE,		/* name, flags, mode, umask, uid, gid; node, and a file in @other */
	VMHOST_MAKE,		/* name, mode, umask, uid, gid, rdev, data: a link's text; node */
	VMHOST_LINK,		/* name, other: a node */
	VMHOST_UNLINK,		/* name, flags */
	VMHOST_RENAME,		/* name, flags, other: the new directory, data: the new name */

	/* On a file */
	VMHOST_LIST,		/* offset: an index, data: struct vmhost_entry...; its size */
	VMHOST_READ,		/* offset, data; its size */
	VMHOST_WRITE,		/* offset, data, flags; its size, and where it ended in @offset */
	VMHOST_SEEK,		/* offset, flags: whence; the offset */
	VMHOST_ALLOCATE,	/* offset, length, mode */
	VMHOST_SYNC,		/* flags: whether for the data alone */
	VMHOST_FLUSH,		/* owner, whose locks go */
	VMHOST_FLOCK,		/* mode: the type of lock, flags: whether the caller waits */
	VMHOST_LOCK,		/* the same, and owner, offset, length */
	VMHOST_TEST_LOCK,	/* mode, owner, offset, length; in them, a lock in the way */
	VMHOST_LEND,		/* offset, page, length, flags: whether to write to them */
	VMHOST_PREPARE,		/* page, length, flags: the same */

	/* On the file of a stream or a FIFO */
	VMHOST_POLL,		/* flags: the events of poll(); those that it has */
	VMHOST_AVAILABLE,	/* how many bytes can be read */
	VMHOST_HAS_WRITER,	/* whether a FIFO has had one */
	VMHOST_RECEIVE,		/* data; its size */
	VMHOST_SEND,		/* data; its size */

	VMHOST_NR_OPS
};

/* The guest repeats: it gets no interrupt, and the host waits for the streams in its place. */
#define VMHOST_REPEATABLE	1

#define VMHOST_SET_MODE		0x01
#define VMHOST_SET_UID		0x02
#define VMHOST_SET_GID		0x04
#define VMHOST_SET_LENGTH	0x08
#define VMHOST_SET_TIMES	0x10	/* whose nanoseconds may be UTIME_NOW or UTIME_OMIT */

/* The launcher's descriptors. Each can be taken once, and is closed with its last handle. */
enum vmhost_stream {
	VMHOST_INPUT,
	VMHOST_OUTPUT,
	VMHOST_ERROR,
	VMHOST_LINK_STREAM,
	VMHOST_JOB,
	VMHOST_NR_STREAMS
};

struct vmhost_time {
	__s64 sec, nsec;
};

/* Two nodes are one if this is the same. */
struct vmhost_id {
	__u64 device, inode;
	__u32 mount;
	__u32 writable;		/* it was reached through a directory that the guest may change */
};

struct vmhost_attr {
	struct vmhost_id id;
	__u64 serial;		/* counts requests, so that a later answer is known as such */
	__u64 version;		/* changes with the contents, or is 0 if that is not sure */
	__u64 number, size, blocks;
	struct vmhost_time atime, mtime, ctime;
	__u32 device;		/* 0 for that of the current directory */
	__u32 mode, nlink, uid, gid, rdev, block_size;
	__u32 unused;
};

/* At a virtual address of the kernel */
struct vmhost_buffer {
	__u64 address, size;
};

struct vmhost_request {
	__u32 op;
	__s32 handle, other;
	__u32 flags, mode, umask, uid, gid, rdev;
	__u32 page;		/* the number of the first of some pages of the guest's memory */
	__s64 offset, length;
	__u64 owner;
	struct vmhost_time atime, mtime;
	struct vmhost_time now;	/* by the guest's clock */
	struct vmhost_buffer name, data;

	__s64 result;		/* or a negative errno */
	struct vmhost_attr attr;
};

struct vmhost_entry {
	__u64 number;
	__u32 type, name_size;
	char name[];
};

#define VMHOST_ENTRY_SIZE(name_size) (sizeof(struct vmhost_entry) + ((name_size) + 7) / 8 * 8)

struct vmhost_statfs {
	__u64 block_size, blocks, free_blocks, available_blocks, files, free_files, max_name;
};

/* For init, on a directory. The first takes an enum vmhost_stream, and gives a descriptor. */
#define VMHOST_IOC_TAKE_STREAM	_IO('h', 0xf0)
#define VMHOST_IOC_CLOCK	_IOR('h', 0xf1, struct vmhost_time)

#endif /* VMHOST_PROTOCOL_H */
