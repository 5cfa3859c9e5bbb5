// SPDX-License-Identifier: GPL-2.0
#include "qemu/osdep.h"
#include "threads.h"

#define LINUX_CLONE_SETTLS	0x80000
#define CLONE_ARGS_TLS		56	/* offsets in struct clone_args and struct user_desc */
#define USER_DESC_BASE		4

/* A process's first thread stands for any whose local storage clone() has not set. */
#define FIRST_THREAD		0

/* A thread that has ended stays, as the parent of others. */
static GPtrArray *all;
static GHashTable *alive;

/* The kernel takes no time, so a new address space is nearly always this thread's work. */
static struct sim_thread *last_to_spawn;

static guint hash_thread(const void *key)
{
	const struct sim_thread *thread = key;

	return timing_hash(thread->space ^ thread->local_storage) >> 32;
}

static gboolean is_same_thread(const void *first, const void *second)
{
	const struct sim_thread *a = first, *b = second;

	return a->space == b->space && a->local_storage == b->local_storage;
}

static void free_thread(void *thread)
{
	g_slist_free_full(((struct sim_thread *)thread)->open, g_free);
	g_free(thread);
}

void sim_threads_clear(void)
{
	g_clear_pointer(&alive, g_hash_table_unref);
	g_clear_pointer(&all, g_ptr_array_unref);
	all = g_ptr_array_new_with_free_func(free_thread);
	alive = g_hash_table_new(hash_thread, is_same_thread);
	last_to_spawn = NULL;
}

static struct sim_thread *add_thread(struct sim_thread *parent, uint64_t space, uint64_t storage)
{
	struct sim_thread *thread = g_new(struct sim_thread, 1);

	*thread = (struct sim_thread){ space, storage, parent };
	g_ptr_array_add(all, thread);
	g_hash_table_add(alive, thread);
	return thread;
}

struct sim_thread *sim_find_thread(const struct timing_thread *registers)
{
	uint32_t space = timing_find_space(&sim_machine->spaces, registers->root,
					   registers->stack)->id;
	struct sim_thread own = { space, registers->local_storage };
	struct sim_thread first = { space, FIRST_THREAD };

	return g_hash_table_lookup(alive, &own) ?: g_hash_table_lookup(alive, &first) ?:
	       add_thread(last_to_spawn, space, FIRST_THREAD);
}

/* Return the local storage of the thread that the call starts, or 0 if it starts none. */
static uint64_t new_storage(enum timing_effect effect, const struct timing_call *call)
{
	uint64_t flags = call->arguments[0], tls = call->arguments[call->is_32_bit ? 3 : 4];

	if (effect == SYSCALL_CLONES_3) {
		flags = sim_machine->read_word(call->arguments[0]);
		tls = sim_machine->read_word(call->arguments[0] + CLONE_ARGS_TLS);
	} else if (effect != SYSCALL_CLONES) {
		return 0;
	}
	if (!(flags & LINUX_CLONE_SETTLS))
		return 0;
	return call->is_32_bit ? (uint32_t)sim_machine->read_word(tls + USER_DESC_BASE) : tls;
}

void sim_threads_note_call(struct sim_thread *thread, enum timing_effect effect,
			   const struct timing_call *call)
{
	uint64_t storage = new_storage(effect, call);

	if (storage)
		add_thread(thread, thread->space, storage);
	else if (effect >= SYSCALL_FORKS && effect <= SYSCALL_EXECUTES)
		last_to_spawn = thread;
}
