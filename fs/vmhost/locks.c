// SPDX-License-Identifier: GPL-2.0
/*
 * A lock is held both on the host and here. Ours makes the guest's processes wait for
 * each other as on any file system, and finds their deadlocks.
 */
#include <linux/filelock.h>

#include "vmhost.h"

static struct vmhost_request describe_lock(enum vmhost_op op, struct file *file,
					   const struct file_lock *lock)
{
	return (struct vmhost_request){
		VMHOST_ON_FILE(op, file),
		.mode = lock->c.flc_type,
		.flags = lock->c.flc_flags & FL_SLEEP,
		.owner = (unsigned long)lock->c.flc_owner,
		.offset = lock->fl_start,
		.length = lock->fl_end == OFFSET_MAX ? 0 : lock->fl_end - lock->fl_start + 1,
	};
}

/* Do with @flags in the place of FL_SLEEP what a local file system does. */
static int lock_here(struct file *file, struct file_lock *lock, unsigned int flags)
{
	unsigned int old = lock->c.flc_flags;
	int err;

	lock->c.flc_flags = (old & ~FL_SLEEP) | flags;
	err = locks_lock_file_wait(file, lock);
	lock->c.flc_flags = old;
	return err;
}

/* @host_refused says whether -EAGAIN is for a lock from outside the guest. */
static int try_lock(enum vmhost_op op, struct file *file, struct file_lock *lock,
		    bool *host_refused)
{
	struct vmhost_request request = describe_lock(op, file, lock);
	int err;

	guard(mutex)(&vmhost_node(file_inode(file))->locking);
	err = lock_is_unlock(lock) ? 0 : lock_here(file, lock, FL_ACCESS);
	*host_refused = !err && vmhost_call(&request) == -EAGAIN;
	err = err ?: request.result ?: lock_here(file, lock, 0);
	if (!err && op == VMHOST_FLOCK)
		vmhost_file(file)->has_shared_flock = lock_is_read(lock);
	return err;
}

static int set_lock(enum vmhost_op op, struct file *file, struct file_lock *lock)
{
	bool host_refused;
	int err;

	for (;;) {
		err = try_lock(op, file, lock, &host_refused);
		if (err != -EAGAIN || !(lock->c.flc_flags & FL_SLEEP))
			return err;
		err = host_refused ? vmhost_pause() : lock_here(file, lock, FL_ACCESS | FL_SLEEP);
		if (err)
			return err;
	}
}

int vmhost_flock(struct file *file, int cmd, struct file_lock *lock)
{
	/* A shared lock goes first, or two that both want more would wait for ever. */
	if (lock_is_write(lock) && READ_ONCE(vmhost_file(file)->has_shared_flock)) {
		lock->c.flc_type = F_UNLCK;
		set_lock(VMHOST_FLOCK, file, lock);
		lock->c.flc_type = F_WRLCK;
	}
	return set_lock(VMHOST_FLOCK, file, lock);
}

/* A holder outside the guest has no pid in it. */
static int test_lock(struct file *file, struct file_lock *lock)
{
	struct vmhost_request request = describe_lock(VMHOST_TEST_LOCK, file, lock);

	posix_test_lock(file, lock);
	if (!lock_is_unlock(lock))
		return 0;
	if (vmhost_call(&request))
		return request.result;
	lock->c.flc_type = request.mode;
	lock->c.flc_pid = 0;
	lock->fl_start = request.offset;
	lock->fl_end = request.length ? request.offset + request.length - 1 : OFFSET_MAX;
	return 0;
}

int vmhost_lock(struct file *file, int cmd, struct file_lock *lock)
{
	return IS_GETLK(cmd) || cmd == F_OFD_GETLK ? test_lock(file, lock) :
						     set_lock(VMHOST_LOCK, file, lock);
}
