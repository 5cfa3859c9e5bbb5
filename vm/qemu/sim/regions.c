// SPDX-License-Identifier: GPL-2.0
#include "qemu/osdep.h"
#include "regions.h"

struct region {
	char *name;
	uint32_t number;
	uint64_t calls;
	uint32_t threads;	/* that have it open */
	bool has_stray_end;
	int64_t opened_ns, elapsed_ns;
};

/* A region that a thread has begun so many times more than it has ended it */
struct opening {
	struct region *region;
	uint64_t depth;
};

/* A set of regions */
struct sim_place {
	struct sim_tally tally;
};

static GPtrArray *regions;
static GHashTable *by_name;
static GHashTable *places;	/* by their regions' sorted numbers, as GBytes */
static struct sim_place *current;

/* Any thread's place may change with this. */
static uint64_t version = 1;

static unsigned int nr_open;
static const struct region *last_marked;

static void free_region(void *region)
{
	g_free(((struct region *)region)->name);
	g_free(region);
}

static void free_place(void *place)
{
	sim_tally_clear(&((struct sim_place *)place)->tally);
	g_free(place);
}

static int compare_numbers(const void *a, const void *b)
{
	return *(const uint32_t *)a - *(const uint32_t *)b;
}

static GBytes *regions_of(const struct sim_thread *thread)
{
	GArray *numbers = g_array_new(false, false, sizeof(uint32_t));
	uint32_t *at;
	size_t nr = 0;
	GSList *link;

	for (; thread && nr_open; thread = thread->parent)
		for (link = thread->open; link; link = link->next)
			g_array_append_val(numbers, ((struct opening *)link->data)->region->number);
	g_array_sort(numbers, compare_numbers);
	at = (uint32_t *)numbers->data;
	for (size_t i = 0; i < numbers->len; i++)
		if (!nr || at[nr - 1] != at[i])
			at[nr++] = at[i];
	return g_bytes_new_take(g_array_free(numbers, false), nr * sizeof(*at));
}

static struct sim_place *place_of(const struct sim_thread *thread)
{
	GBytes *key = regions_of(thread);
	struct sim_place *place = g_hash_table_lookup(places, key);

	if (!place) {
		place = g_new0(struct sim_place, 1);
		g_hash_table_insert(places, g_bytes_ref(key), place);
	}
	g_bytes_unref(key);
	return place;
}

void sim_regions_clear(void)
{
	g_clear_pointer(&places, g_hash_table_unref);
	g_clear_pointer(&by_name, g_hash_table_unref);
	g_clear_pointer(&regions, g_ptr_array_unref);
	regions = g_ptr_array_new_with_free_func(free_region);
	by_name = g_hash_table_new(g_str_hash, g_str_equal);
	places = g_hash_table_new_full(g_bytes_hash, g_bytes_equal, (GDestroyNotify)g_bytes_unref,
				       free_place);
	nr_open = 0;
	last_marked = NULL;
	current = place_of(NULL);
}

void sim_regions_follow(struct sim_thread *thread)
{
	if (!thread)
		return;
	if (thread->place_version != version) {
		thread->place = place_of(thread);
		thread->place_version = version;
	}
	if (thread->place != current)
		sim_collect();
	current = thread->place;
}

struct sim_tally *sim_regions_tally(void)
{
	return &current->tally;
}

static struct region *find_region(const char *name)
{
	struct region *region = g_hash_table_lookup(by_name, name);

	if (!region) {
		region = g_new(struct region, 1);
		*region = (struct region){ g_strdup(name), regions->len };
		g_ptr_array_add(regions, region);
		g_hash_table_insert(by_name, region->name, region);
	}
	return region;
}

/*
 * A region must not gain from what another has left in the caches, so it starts with empty
 * ones. Within a region that is still open this happens only once, or that would suffer.
 */
static void open_region(struct region *region)
{
	if (strcmp(region->name, SIM_EMPTY_REGION)) {
		if (!region->calls || (!nr_open && last_marked != region))
			timing_empty_caches(sim_machine);
		last_marked = nr_open ? last_marked : region;
	}
	nr_open++;
	region->opened_ns = sim_now_ns();
}

static void begin(struct sim_thread *thread, struct region *region)
{
	struct opening opening = { region, 1 };

	if (!region->threads++)
		open_region(region);
	region->calls++;
	thread->open = g_slist_prepend(thread->open, g_memdup2(&opening, sizeof(opening)));
}

static void end(struct sim_thread *thread, struct opening *opening)
{
	struct region *region = opening->region;

	if (!--region->threads) {
		nr_open--;
		region->elapsed_ns += sim_now_ns() - region->opened_ns;
	}
	thread->open = g_slist_remove(thread->open, opening);
	g_free(opening);
}

static struct opening *find_opening(const struct sim_thread *thread, const struct region *region)
{
	GSList *link;

	for (link = thread->open; link; link = link->next)
		if (((struct opening *)link->data)->region == region)
			return link->data;
	return NULL;
}

void sim_regions_mark(struct sim_thread *thread, const char *name, bool ends)
{
	struct region *region = find_region(name);
	struct opening *opening = find_opening(thread, region);

	if (!opening && ends)
		region->has_stray_end = true;
	else if (!opening)
		begin(thread, region);
	else if (!ends)
		opening->depth++;
	else if (!--opening->depth)
		end(thread, opening);
	version++;
	sim_regions_follow(thread);
}

static void write_place(void *key, void *place, void *file)
{
	size_t size;
	const uint32_t *numbers = g_bytes_get_data(key, &size);

	fputs("in", file);
	for (size_t i = 0; i < size / sizeof(*numbers); i++)
		fprintf(file, " %u", numbers[i]);
	fputc('\n', file);
	sim_tally_write(&((struct sim_place *)place)->tally, file, 0);
}

void sim_regions_write(FILE *file)
{
	for (size_t i = 0; i < regions->len; i++) {
		const struct region *region = regions->pdata[i];

		fprintf(file, "region %" PRIu64 " %" PRId64 " %d %zu\n%s\n", region->calls,
			region->elapsed_ns, region->threads || region->has_stray_end,
			strlen(region->name), region->name);
	}
	g_hash_table_foreach(places, write_place, file);
}
