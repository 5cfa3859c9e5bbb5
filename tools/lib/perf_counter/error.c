// SPDX-License-Identifier: (LGPL-2.1 OR BSD-2-Clause)
#include <errno.h>
#include <stdarg.h>
#include <stdio.h>
#include <string.h>
#include <perf_counter/group.h>

#include "error.h"

int libpc_fail(struct perf_counter_error *error, int code, const char *format, ...)
{
	va_list args;

	if (error) {
		error->code = code;
		va_start(args, format);
		vsnprintf(error->message, sizeof(error->message), format, args);
		va_end(args);
		/* It quotes the caller's text, and has to stay one line. */
		for (char *at = error->message; *at; at++)
			if ((unsigned char)*at < ' ' || *at == '\177')
				*at = '?';
	}
	errno = code;
	return -code;
}

int libpc_no_memory(struct perf_counter_error *error)
{
	return libpc_fail(error, ENOMEM,
			  "out of memory; close some counters or raise the memory limit");
}

const char *perf_counter_strerror(int result)
{
	switch (-result) {
	case ENOSPC:
		return REASON("the pinned group did not fit on the PMU and is in the error state",
			      "pin fewer events, then enable it again");
	case ENODATA:
		return REASON("the group never had a turn on the PMU",
			      "measure for longer, or count fewer events");
	case EBADMSG:
		return REASON("a record is malformed",
			      "let only the kernel write to the ring, and decode with the counter's record_type");
	case ENOMSG:
		return REASON("the record is not a sample", "look at its type before decoding it");
	case ESTALE:
		return REASON("a forked child does not get its parent's ring", "map it again");
	case ESRCH:
		return REASON("the counted threads are all gone",
			      "read what is left, and close the counter");
	case EBADF:
		return REASON("the counter's descriptor was closed",
			      "leave that to perf_counter_group_close()");
	case EOWNERDEAD:
		return REASON("the exec of a set-uid or privileged program ended its counting",
			      "measure it as the user that it runs as");
	case ENODEV:
		return REASON("a CPU has come online, where perf_events does not count the cgroup",
			      "enable the group again, which adds that CPU");
	case EINVAL:
		return REASON("an argument is out of range, or the region has not ended",
			      "see libperf_counter(3)");
	default:
		return result >= 0 ? "no error" : strerror(-result);
	}
}
