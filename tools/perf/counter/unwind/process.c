// SPDX-License-Identifier: GPL-2.0
#include <errno.h>
#include <sys/param.h>
#include <sys/uio.h>

#include "unwind/process.h"
#include "util/util.h"

size_t read_process(uint32_t pid, uint64_t address, void *data, size_t size)
{
	struct iovec here = { data, size }, there = { (void *)address, size };
	ssize_t done = process_vm_readv(pid, &here, 1, &there, 1, 0);
	static bool was_refused;

	if (done < 0 && errno == EPERM && !was_refused) {
		note("cannot read the memory of process %u, so some stacks will be incomplete: %m",
		     pid);
		was_refused = true;
	}
	return MAX(done, 0);
}
