// SPDX-License-Identifier: GPL-2.0
/*
 * Shared mappings. A page of the host's file is mapped in the place of a page of the
 * guest's memory, so a store is in the file at once, for all who have it mapped.
 */
#include "qemu/osdep.h"
#include "qemu/error-report.h"
#include "cpu.h"
#include "exec/address-spaces.h"
#include "exec/translation-block.h"
#include "repeatable/repeatable.h"
#include "host.h"

#ifndef MADV_POPULATE_READ
#define MADV_POPULATE_READ	22
#define MADV_POPULATE_WRITE	23
#endif

/* Return where we have @page, or NULL. The code that was translated from it goes. */
static void *claim_page(uint32_t page)
{
	hwaddr address = (hwaddr)page << TARGET_PAGE_BITS, size = TARGET_PAGE_SIZE;
	void *memory;

	if (cpu_physical_memory_is_io(address))
		return NULL;
	memory = address_space_map(&address_space_memory, address, &size, true,
				   MEMTXATTRS_UNSPECIFIED);
	if (memory)
		address_space_unmap(&address_space_memory, memory, size, true, size);
	return memory;
}

static void take_back(void *memory)
{
	if (mmap(memory, TARGET_PAGE_SIZE, PROT_READ | PROT_WRITE,
		 MAP_PRIVATE | MAP_ANONYMOUS | MAP_FIXED, -1, 0) == memory)
		return;
	error_report("cannot take back a page of a mapped file: %s", strerror(errno));
	_exit(EXIT_FAILURE);
}

/* With one CPU, QEMU spares itself atomic instructions. Others now share the memory. */
static void make_atomics_atomic(void)
{
	CPUState *cpu;

	CPU_FOREACH(cpu)
		cpu->tcg_cflags |= CF_PARALLEL;
}

/*
 * A fault that the host cannot serve, as on a full disk, would kill us. So it is taken
 * here, where it is an error. Linux before 5.14 does not know how.
 */
int64_t host_lend(struct call *call)
{
	const struct vmhost_request *request = &call->request;
	void *memory = claim_page(request->page);
	bool writes = request->flags;
	int error;

	if (!memory)
		return -EINVAL;
	if (mmap(memory, TARGET_PAGE_SIZE, PROT_READ | (writes ? PROT_WRITE : 0),
		 MAP_SHARED | MAP_FIXED, call->handle->fd, request->offset) != memory ||
	    (madvise(memory, TARGET_PAGE_SIZE, writes ? MADV_POPULATE_WRITE : MADV_POPULATE_READ) &&
	     errno != EINVAL)) {
		error = -errno;
		take_back(memory);
		return error;
	}
	if (writes) {
		make_atomics_atomic();
		repeatable_set_date(&call->handle->id, &request->now);
	}
	return 0;
}

int64_t host_take_back(struct call *call)
{
	void *memory = claim_page(call->request.page);

	if (!memory)
		return -EINVAL;
	take_back(memory);
	return 0;
}
