// SPDX-License-Identifier: GPL-2.0
/*
 * Fetch a request from the guest's memory, check it, and put back the answer. The
 * guest's kernel is the one under test, so nothing rests on its own checks.
 */
#include "qemu/osdep.h"
#include "exec/cpu-common.h"
#include "hw/core/cpu.h"
#include "repeatable/repeatable.h"
#include "host.h"

enum needs {
	HANDLE		= 1 << 0,
	OTHER		= 1 << 1,	/* is a handle too */
	ENTRY		= 1 << 2,	/* the name is one step down from a directory */
	DATA_IN		= 1 << 3,
	DATA_OUT	= 1 << 4,	/* of as many bytes as the result says */
	WRITABLE	= 1 << 5,
	DATED		= 1 << 6,	/* it gives the handle's file a new date */
	CHANGE		= HANDLE | WRITABLE | DATED,
};

static int64_t host_random(struct call *call)
{
	return repeatable_random(call->data, call->request.data.size);
}

static const struct operation {
	host_operation *run;
	unsigned int needs;
} operations[VMHOST_NR_OPS] = {
	[VMHOST_ROOT]		= { host_root },
	[VMHOST_TAKE_STREAM]	= { host_take_stream },
	[VMHOST_CLOCK]		= { host_clock },
	[VMHOST_RANDOM]		= { host_random,	DATA_OUT },
	[VMHOST_TAKE_BACK]	= { host_take_back },
	[VMHOST_CLOSE]		= { host_close,		HANDLE },
	[VMHOST_STAT]		= { host_stat,		HANDLE | ENTRY },
	[VMHOST_SETATTR]	= { host_setattr,	HANDLE | WRITABLE },
	[VMHOST_ACCESS]		= { host_access,	HANDLE },
	[VMHOST_STATFS]		= { host_statfs,	HANDLE | DATA_OUT },
	[VMHOST_READLINK]	= { host_readlink,	HANDLE | DATA_OUT },
	[VMHOST_OPEN]		= { host_open,		HANDLE },
	[VMHOST_GET_XATTR]	= { host_get_xattr,	HANDLE | DATA_OUT },
	[VMHOST_SET_XATTR]	= { host_set_xattr,	HANDLE | WRITABLE | DATA_IN },
	[VMHOST_LIST_XATTRS]	= { host_list_xattrs,	HANDLE | DATA_OUT },
	[VMHOST_REMOVE_XATTR]	= { host_remove_xattr,	HANDLE | WRITABLE },
	[VMHOST_LOOKUP]		= { host_lookup,	HANDLE | ENTRY },
	[VMHOST_CREATE]		= { host_create,	CHANGE | ENTRY },
	[VMHOST_MAKE]		= { host_make,		CHANGE | ENTRY | DATA_IN },
	[VMHOST_LINK]		= { host_link,		CHANGE | ENTRY | OTHER },
	[VMHOST_UNLINK]		= { host_unlink,	CHANGE | ENTRY },
	[VMHOST_RENAME]		= { host_rename,	CHANGE | ENTRY | OTHER | DATA_IN },
	[VMHOST_LIST]		= { host_list,		HANDLE | DATA_OUT },
	[VMHOST_READ]		= { host_read,		HANDLE | DATA_OUT },
	[VMHOST_WRITE]		= { host_write,		CHANGE | DATA_IN },
	[VMHOST_SEEK]		= { host_seek,		HANDLE },
	[VMHOST_ALLOCATE]	= { host_allocate,	CHANGE },
	[VMHOST_SYNC]		= { host_sync,		HANDLE },
	[VMHOST_FLUSH]		= { host_flush,		HANDLE },
	[VMHOST_FLOCK]		= { host_flock,		HANDLE },
	[VMHOST_LOCK]		= { host_lock,		HANDLE },
	[VMHOST_TEST_LOCK]	= { host_test_lock,	HANDLE },
	[VMHOST_LEND]		= { host_lend,		HANDLE },
	[VMHOST_PREPARE]	= { host_prepare,	HANDLE },
	[VMHOST_POLL]		= { host_poll,		HANDLE },
	[VMHOST_AVAILABLE]	= { host_available,	HANDLE },
	[VMHOST_HAS_WRITER]	= { host_has_writer,	HANDLE },
	[VMHOST_RECEIVE]	= { host_receive,	HANDLE | DATA_OUT },
	[VMHOST_SEND]		= { host_send,		HANDLE | DATA_IN },
};

bool host_is_entry_name(const char *name)
{
	return !strchr(name, '/') && strcmp(name, "..");
}

/* Return room for @buffer and a NUL, with its contents if @fetch; or NULL. */
static char *copy_buffer(CPUState *cpu, const struct vmhost_buffer *buffer, bool fetch)
{
	char *copy = buffer->size <= VMHOST_MAX_DATA ? g_try_malloc(buffer->size + 1) : NULL;

	if (!copy)
		return NULL;
	copy[buffer->size] = '\0';
	if (fetch && cpu_memory_rw_debug(cpu, buffer->address, copy, buffer->size, false))
		g_clear_pointer(&copy, g_free);
	return copy;
}

static int64_t run(CPUState *cpu, struct call *call, const struct operation *operation)
{
	struct vmhost_request *request = &call->request;
	unsigned int needs = operation->needs;
	int64_t result;

	call->handle = host_find_handle(request->handle);
	call->other = host_find_handle(request->other);
	if ((needs & HANDLE && !call->handle) || (needs & OTHER && !call->other))
		return -EBADF;
	if (needs & WRITABLE && !call->handle->id.writable)
		return -EROFS;

	call->name = copy_buffer(cpu, &request->name, true);
	call->data = copy_buffer(cpu, &request->data, needs & DATA_IN);
	if (!call->name || !call->data)
		return -ENOMEM;
	if (needs & ENTRY && !host_is_entry_name(call->name))
		return -EINVAL;

	result = operation->run(call);
	if (result >= 0 && needs & DATED)
		repeatable_set_date(&call->handle->id, &request->now);
	if (result > 0 && needs & DATA_OUT)
		cpu_memory_rw_debug(cpu, request->data.address, call->data,
				    MIN(result, request->data.size), true);
	return result;
}

void host_serve(CPUState *cpu, uint64_t address)
{
	static uint64_t serial;
	struct call call = {};
	struct vmhost_request *request = &call.request;

	if (cpu_memory_rw_debug(cpu, address, request, sizeof(*request), false))
		return;
	request->result = request->op < VMHOST_NR_OPS ? run(cpu, &call, &operations[request->op]) :
							-EOPNOTSUPP;
	request->attr.serial = ++serial;
	cpu_memory_rw_debug(cpu, address, request, sizeof(*request), true);
	g_free(call.name);
	g_free(call.data);
}
