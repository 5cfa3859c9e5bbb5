// SPDX-License-Identifier: GPL-2.0
/*
 * Shared mappings. Pages of the host's file are mapped in the place of pages of the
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

/* Return where we have the pages, or NULL. If they @change, the code from them is forgotten. */
static void *find_pages(const struct vmhost_request *request, bool change)
{
	hwaddr address = (hwaddr)request->page << TARGET_PAGE_BITS, size = request->length;
	void *memory;

	if (cpu_physical_memory_is_io(address))
		return NULL;
	memory = address_space_map(&address_space_memory, address, &size, change,
				   MEMTXATTRS_UNSPECIFIED);
	if (memory)
		address_space_unmap(&address_space_memory, memory, size, change, size);
	return size == request->length ? memory : NULL;
}

/* With one CPU, QEMU spares itself atomic instructions. Others now share the memory. */
static void make_atomics_atomic(void)
{
	CPUState *cpu;

	CPU_FOREACH(cpu)
		cpu->tcg_cflags |= CF_PARALLEL;
}

/* An mmap() that fails may leave a hole, so it is made elsewhere and then moved. */
static int64_t map_over(const struct vmhost_request *request, int protection, int flags, int fd)
{
	void *memory = find_pages(request, true), *fresh;
	size_t size = request->length;

	if (!memory)
		return -EINVAL;
	fresh = mmap(NULL, size, protection, flags, fd, request->offset);
	if (fresh == MAP_FAILED)
		return -errno;
	if (mremap(fresh, size, size, MREMAP_MAYMOVE | MREMAP_FIXED, memory) != memory) {
		error_report("cannot map a file into the guest's memory: %s", strerror(errno));
		_exit(EXIT_FAILURE);
	}
	return 0;
}

int64_t host_lend(struct call *call)
{
	bool writes = call->request.flags;

	if (writes)
		make_atomics_atomic();
	return map_over(&call->request, PROT_READ | (writes ? PROT_WRITE : 0), MAP_SHARED,
			call->handle->fd);
}

/* The guest is about to use that memory for itself. */
int64_t host_take_back(struct call *call)
{
	int64_t error = map_over(&call->request, PROT_READ | PROT_WRITE,
				 MAP_PRIVATE | MAP_ANONYMOUS, -1);

	if (error) {
		error_report("cannot take back a mapped file's pages: %s", strerror(-error));
		_exit(EXIT_FAILURE);
	}
	return 0;
}

/* Take the faults here, where one that fails is an error. Linux before 5.14 cannot. */
int64_t host_prepare(struct call *call)
{
	const struct vmhost_request *request = &call->request;
	void *memory = find_pages(request, false);

	if (!memory)
		return -EINVAL;
	if (madvise(memory, request->length,
		    request->flags ? MADV_POPULATE_WRITE : MADV_POPULATE_READ) && errno != EINVAL)
		return -errno;
	if (request->flags)
		repeatable_set_date(&call->handle->id, &request->now);
	return 0;
}
