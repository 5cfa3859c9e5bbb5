// SPDX-License-Identifier: GPL-2.0
/*
 * The static libraries of elfutils 0.192, which Debian 13 has, call these but lack them.
 * A tree of theirs starts with its root. The lock after that is for programs with threads.
 */
#include <search.h>
#include <stddef.h>

void *eu_tsearch(const void *key, void **root, __compar_fn_t compare)
{
	return tsearch(key, root, compare);
}

void *eu_tfind(const void *key, void **root, __compar_fn_t compare)
{
	return tfind(key, root, compare);
}

void *eu_tdelete(const void *key, void **root, __compar_fn_t compare)
{
	return tdelete(key, root, compare);
}

void eu_tdestroy(void **root, __free_fn_t free_node)
{
	tdestroy(*root, free_node);
}

void eu_search_tree_init(void **root)
{
	*root = NULL;
}

void eu_search_tree_fini(void **root, __free_fn_t free_node)
{
	tdestroy(*root, free_node);
	*root = NULL;
}
