// SPDX-License-Identifier: GPL-2.0
/* What the guest is told of a file, where it may write, and who it takes us for. */
#include "qemu/osdep.h"
#include <sys/statvfs.h>
#include "qapi/error.h"
#include "qemu/timer.h"
#include "repeatable/repeatable.h"
#include "host.h"

/* Two changes that are so close may get the same date; or so, if it has no fraction. */
#define DATE_STEP_NS		(20 * SCALE_MS)
#define COARSE_DATE_STEP_NS	(2 * NANOSECONDS_PER_SECOND)

static struct owner {
	uint32_t ours, shown;
} user, group;

static struct vmhost_id *writable;
static size_t nr_writable;

static uint32_t for_guest(const struct owner *owner, uint32_t id)
{
	return id == owner->ours ? owner->shown : id;
}

static uint32_t for_host(const struct owner *owner, uint32_t id)
{
	return id == owner->shown ? owner->ours : id;
}

static int64_t to_ns(const struct vmhost_time *time)
{
	return time->sec * NANOSECONDS_PER_SECOND + time->nsec;
}

static bool is_later(const struct vmhost_time *a, const struct vmhost_time *b)
{
	return a->sec == b->sec ? a->nsec > b->nsec : a->sec > b->sec;
}

static struct vmhost_time host_now(void)
{
	struct timespec now;

	clock_gettime(CLOCK_REALTIME, &now);
	return (struct vmhost_time){ now.tv_sec, now.tv_nsec };
}

static uint64_t version_of(const struct vmhost_attr *attr)
{
	struct vmhost_time now = host_now();
	int64_t changed = to_ns(&attr->ctime);

	if (to_ns(&now) - changed < (attr->ctime.nsec ? DATE_STEP_NS : COARSE_DATE_STEP_NS))
		return 0;
	return changed;
}

/* As the host has them, with no word on who may write. */
static int read_attr(int fd, const char *name, struct vmhost_attr *attr)
{
	struct statx st;

	if (statx(fd, name, AT_EMPTY_PATH | AT_SYMLINK_NOFOLLOW | AT_NO_AUTOMOUNT,
		  STATX_BASIC_STATS | STATX_MNT_ID, &st))
		return -errno;
	*attr = (struct vmhost_attr){
		.id = { makedev(st.stx_dev_major, st.stx_dev_minor), st.stx_ino, st.stx_mnt_id },
		.number = st.stx_ino,
		.size = st.stx_size,
		.blocks = st.stx_blocks,
		.atime = { st.stx_atime.tv_sec, st.stx_atime.tv_nsec },
		.mtime = { st.stx_mtime.tv_sec, st.stx_mtime.tv_nsec },
		.ctime = { st.stx_ctime.tv_sec, st.stx_ctime.tv_nsec },
		.mode = st.stx_mode,
		.nlink = st.stx_nlink,
		.uid = for_guest(&user, st.stx_uid),
		.gid = for_guest(&group, st.stx_gid),
		.rdev = makedev(st.stx_rdev_major, st.stx_rdev_minor),
		.block_size = st.stx_blksize,
	};
	return 0;
}

static bool is_same_file(const struct vmhost_id *a, const struct vmhost_id *b)
{
	return a->device == b->device && a->inode == b->inode;
}

/* @parent and @name say where the file was found, if that is known. */
static void complete(struct vmhost_attr *attr, const struct handle *parent, const char *name)
{
	attr->id.writable = parent && parent->id.writable;
	for (size_t i = 0; i < nr_writable; i++)
		attr->id.writable |= is_same_file(&attr->id, &writable[i]);

	if (repeatable_clock) {
		repeatable_steady_attr(attr, parent ? &parent->id : NULL, name);
		/* Any other user's rights depend on the owner. */
		if (!user.shown)
			repeatable_steady_owner(attr);
		return;
	}
	attr->version = version_of(attr);
	attr->device = attr->id.device == writable[0].device ? 0 : attr->id.device;
}

int host_describe(int fd, const struct handle *parent, const char *name, struct vmhost_attr *attr)
{
	int error = read_attr(fd, "", attr);

	if (!error)
		complete(attr, parent, name);
	return error;
}

int host_describe_entry(const struct handle *dir, const char *name, struct vmhost_attr *attr)
{
	int error = read_attr(dir->fd, name, attr);

	if (!error)
		complete(attr, dir, name);
	return error;
}

/* A program's work depends on what its streams are, so they look alike for any caller. */
void host_describe_stream(const struct handle *stream, struct vmhost_request *request)
{
	struct vmhost_time date = { stream->kept ? 0 : request->now.sec };

	request->attr = (struct vmhost_attr){
		.id = stream->id,
		.number = stream->id.inode,
		.mode = stream->kept ? S_IFREG | 0444 : S_IFIFO | 0600,
		.atime = date, .mtime = date, .ctime = date,
		.nlink = 1,
		.uid = user.shown,
		.gid = group.shown,
		.block_size = stream->kept ? REPEATABLE_INPUT_SIZE : PIPE_BUF,
	};
}

int64_t host_stat(struct call *call)
{
	struct vmhost_attr *attr = &call->request.attr;

	if (*call->name)
		return host_describe_entry(call->handle, call->name, attr);
	if (!call->handle->is_stream)
		return host_describe(call->handle->fd, NULL, "", attr);
	host_describe_stream(call->handle, &call->request);
	return 0;
}

/*
 * Another user of the guest owns what it makes, if we have the right to give it away.
 * A change of owner takes away the set-ID bits, even if it changes nothing else.
 */
void host_give_to_creator(int fd, const struct vmhost_request *request)
{
	uid_t uid = request->uid == user.shown ? -1 : request->uid;
	gid_t gid = request->gid == group.shown ? -1 : request->gid;

	if ((uid != -1 || gid != -1) && !fchownat(fd, "", uid, gid, AT_EMPTY_PATH) &&
	    S_ISREG(request->mode) && request->mode & (S_ISUID | S_ISGID))
		chmod(FD_PATH(fd), request->mode & ~request->umask & ALLPERMS);
}

/*
 * The guest's clock may be ahead of ours, and a repeatable one is by years. A date
 * that is in the future only for that reason is the present.
 */
static struct timespec date_for_host(const struct vmhost_time *date,
				     const struct vmhost_time *guest_now)
{
	struct vmhost_time now = host_now();

	if (date->nsec < NANOSECONDS_PER_SECOND && is_later(date, &now) &&
	    (repeatable_clock || !is_later(date, guest_now)))
		date = &now;
	return (struct timespec){ date->sec, date->nsec };
}

static int set_times(const struct handle *handle, const struct vmhost_request *request)
{
	const struct timespec times[2] = {
		date_for_host(&request->atime, &request->now),
		date_for_host(&request->mtime, &request->now),
	};

	if (utimensat(AT_FDCWD, FD_PATH(handle->fd), times, 0))
		return -1;
	if (request->mtime.nsec != UTIME_OMIT)
		repeatable_set_date(&handle->id, request->mtime.nsec == UTIME_NOW ?
						 &request->now : &request->mtime);
	return 0;
}

static int set_length(const struct handle *handle, const struct vmhost_request *request)
{
	if (handle->flags & O_ACCMODE ? ftruncate(handle->fd, request->length) :
					truncate(FD_PATH(handle->fd), request->length))
		return -1;
	repeatable_set_date(&handle->id, &request->now);
	return 0;
}

int64_t host_setattr(struct call *call)
{
	const struct vmhost_request *request = &call->request;
	uint32_t set = request->flags;
	int fd = call->handle->fd;

	/* The guest takes it for a pipe of its own, whatever it is. */
	if (call->handle->is_stream)
		return 0;
	if (set & (VMHOST_SET_UID | VMHOST_SET_GID) &&
	    fchownat(fd, "", set & VMHOST_SET_UID ? for_host(&user, request->uid) : -1,
		     set & VMHOST_SET_GID ? for_host(&group, request->gid) : -1, AT_EMPTY_PATH))
		return -errno;
	if ((set & VMHOST_SET_MODE && chmod(FD_PATH(fd), request->mode & ALLPERMS)) ||
	    (set & VMHOST_SET_LENGTH && set_length(call->handle, request)) ||
	    (set & VMHOST_SET_TIMES && set_times(call->handle, request)))
		return -errno;
	return 0;
}

int64_t host_access(struct call *call)
{
	if (call->handle->is_stream)
		return 0;
	return or_errno(faccessat(AT_FDCWD, FD_PATH(call->handle->fd), call->request.mode,
				  AT_EACCESS));
}

int64_t host_statfs(struct call *call)
{
	struct vmhost_statfs answer;
	struct statvfs fs;

	if (call->request.data.size != sizeof(answer))
		return -EINVAL;
	if (fstatvfs(call->handle->fd, &fs))
		return -errno;
	answer = (struct vmhost_statfs){
		fs.f_frsize, fs.f_blocks, fs.f_bfree, fs.f_bavail, fs.f_files, fs.f_ffree,
		fs.f_namemax,
	};
	if (repeatable_clock)
		repeatable_steady_statfs(&answer);
	memcpy(call->data, &answer, sizeof(answer));
	return sizeof(answer);
}

int64_t host_clock(struct call *call)
{
	call->request.now = host_now();
	return 0;
}

bool host_start_attributes(const struct host_settings *settings, Error **errp)
{
	g_auto(GStrv) dirs = g_strsplit(settings->writable ?: "-1", ":", 0);
	int root = open("/", O_PATH);
	struct vmhost_attr attr;

	user = (struct owner){ geteuid(), settings->uid };
	group = (struct owner){ getegid(), settings->gid };
	writable = g_new0(struct vmhost_id, g_strv_length(dirs) + 1);
	for (; dirs[nr_writable]; nr_writable++) {
		int fd = atoi(dirs[nr_writable]), error = read_attr(fd, "", &attr);

		if (error) {
			error_setg_errno(errp, -error, "cannot look at a writable directory");
			return false;
		}
		writable[nr_writable] = attr.id;
	}
	/* These get their numbers first, so that none tells where the current one lies. */
	host_describe(root, NULL, "", &attr);
	host_describe(atoi(dirs[0]), NULL, "", &attr);
	close(root);
	return true;
}
