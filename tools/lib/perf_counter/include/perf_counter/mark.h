/* SPDX-License-Identifier: (LGPL-2.1 OR BSD-2-Clause) */
/*
 * Named regions, which a program marks and "perf-counter stat" counts.
 *
 * A region counts the thread that marks it, with the threads and processes that
 * it starts. With no tool watching, a mark does nothing. Marks leave errno
 * alone, and are not for signal handlers.
 */
#ifndef LIBPERF_COUNTER_MARK_H
#define LIBPERF_COUNTER_MARK_H

#ifdef __cplusplus
extern "C" {
#endif

/*
 * One function for both, so that the dynamic linker never works within a region.
 * Where the compiler can, not even the jump of its table falls within one.
 */
#if __has_attribute(__noplt__)
__attribute__((__noplt__))
#endif
void __perf_counter_mark(const char *name, int ends);

/**
 * perf_counter_mark_begin() - begin a named region
 * @name: any text; it is copied
 *
 * Regions may nest and overlap. All that have one name are added up.
 */
static inline __attribute__((__always_inline__))
void perf_counter_mark_begin(const char *name)
{
	__perf_counter_mark(name, 0);
}

/**
 * perf_counter_mark_end() - end a named region
 * @name: as the same thread gave it to perf_counter_mark_begin()
 */
static inline __attribute__((__always_inline__))
void perf_counter_mark_end(const char *name)
{
	__perf_counter_mark(name, 1);
}

#ifdef __cplusplus
}
#endif

#endif /* LIBPERF_COUNTER_MARK_H */
