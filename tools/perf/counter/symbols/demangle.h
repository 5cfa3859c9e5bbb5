/* SPDX-License-Identifier: GPL-2.0 */
/* The names of C++ and Rust functions, as people write them. */
#ifndef SYMBOLS_DEMANGLE_H
#define SYMBOLS_DEMANGLE_H

#include <stdbool.h>
#include <stddef.h>

/* Each returns a string to free. */
char *demangle(const char *symbol, bool with_parameters);
char *demangle_source_function(const char *symbol);
char *shorten_templates(const char *name, size_t width);

#endif /* SYMBOLS_DEMANGLE_H */
