/* SPDX-License-Identifier: GPL-2.0 */
/* Says what is at an offset of an ELF file, and reads no more of it than that takes. */
#ifndef SYMBOLS_BINARY_H
#define SYMBOLS_BINARY_H

#include <stdbool.h>

#include "symbols/debug_file.h"
#include "symbols/function.h"
#include "util/containers.h"

struct binary *binary_open(int fd, const struct debug_search *search, const char **problem);
void **binary_describe(struct binary *binary, uint64_t offset, bool in_detail,
		       struct buffer *scopes);
bool binary_has_details(const struct binary *binary);
bool binary_has_system_debug_file(struct binary *binary);
const char *binary_damage(const struct binary *binary);
void binary_close(struct binary *binary);

#endif /* SYMBOLS_BINARY_H */
