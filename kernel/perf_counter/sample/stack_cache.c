// SPDX-License-Identifier: GPL-2.0
#include <linux/sched.h>
#include <linux/sizes.h>
#include <linux/slab.h>

#include "sample/stack_cache.h"

#define NR_SLOTS		32
#define MAX_CACHED_SIZE		SZ_128K

/* Whoever has exchanged an image out of its slot owns it. */
struct perf_counter_stack_cache {
	struct perf_counter_stack *slots[NR_SLOTS];
};

static struct perf_counter_stack **slot_of(struct perf_counter *output, struct task_struct *task)
{
	/* Pairs with cmpxchg() in make_slot(). */
	struct perf_counter_stack_cache *cache = smp_load_acquire(&output->sample.images);

	return cache ? &cache->slots[task->pid % NR_SLOTS] : NULL;
}

static struct perf_counter_stack **make_slot(struct perf_counter *output)
{
	struct perf_counter_stack_cache *cache;

	if (!READ_ONCE(output->sample.images)) {
		cache = kzalloc(sizeof(*cache), GFP_KERNEL | __GFP_NOWARN);
		if (cmpxchg(&output->sample.images, NULL, cache))
			kfree(cache);
	}
	return slot_of(output, current);
}

/* On another CPU, the thread may have sent its stack to the same reader through another ring. */
static struct perf_counter_stack_owner this_owner(void)
{
	return (struct perf_counter_stack_owner){
		.pid		= current->pid,
		.born		= current->start_time,
		.program	= current->self_exec_id,
		.migrations	= READ_ONCE(current->se.nr_migrations),
	};
}

static bool is_current(const struct perf_counter_stack_owner *owner)
{
	struct perf_counter_stack_owner now = this_owner();

	return owner->pid == now.pid && owner->born == now.born && owner->program == now.program &&
	       owner->migrations == now.migrations;
}

static void disown(struct perf_counter_stack *image)
{
	perf_counter_empty_image(image);
	image->home = (struct perf_counter_range){ };
}

/* Another thread's image serves for its memory. */
static struct perf_counter_stack *take_cached(struct perf_counter *output)
{
	struct perf_counter_stack **slot = slot_of(output, current);
	struct perf_counter_stack *image = slot ? xchg(slot, NULL) : NULL;

	if (image && !is_current(&image->owner))
		disown(image);
	return image;
}

/* Returns what was there, or @image if the thread has no context. */
static struct perf_counter_stack *swap_with_context(struct perf_counter_stack *image)
{
	guard(irq)();
	if (current->perf_counter_ctx)
		swap(image, current->perf_counter_ctx->stack);
	return image;
}

/* The reader of @output gets the stack of @task by way of another image. May sleep. */
void perf_counter_outdate_image(struct perf_counter *output, struct task_struct *task)
{
	struct perf_counter_stack **slot = slot_of(output, task);

	if (slot && READ_ONCE(*slot))
		kvfree(xchg(slot, NULL));
}

/* Returns what the reader of @output has of the current thread's stack, or NULL. */
struct perf_counter_stack *perf_counter_take_image(struct perf_counter *output)
{
	struct perf_counter_stack *image = swap_with_context(NULL);

	if (image)
		perf_counter_outdate_image(output, current);
	else
		image = take_cached(output);

	/* A ring that overwrites itself may have lost what the reader would need. */
	if (image && (image->reader != output->ring.serial || output->ring.overwrite))
		perf_counter_empty_image(image);
	return image;
}

/* Takes over @image. */
void perf_counter_keep_image(struct perf_counter *output, struct perf_counter_stack *image)
{
	struct perf_counter_stack **slot, *left;

	image->reader = output->ring.serial;
	left = swap_with_context(image);
	slot = left == image && image->capacity <= MAX_CACHED_SIZE ? make_slot(output) : NULL;
	if (slot) {
		image->owner = this_owner();
		left = xchg(slot, image);
	}
	if (left)
		kvfree(left);
}

/* After an exec, the reader starts afresh. */
void perf_counter_forget_stack(void)
{
	kvfree(swap_with_context(NULL));
}

/* No capture is left that writes to @output. */
void perf_counter_free_images(struct perf_counter *output)
{
	struct perf_counter_stack_cache *cache = output->sample.images;

	if (!cache)
		return;
	for (int i = 0; i < NR_SLOTS; i++)
		kvfree(cache->slots[i]);
	kfree(cache);
}
