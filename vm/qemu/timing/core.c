// SPDX-License-Identifier: GPL-2.0
/* Play blocks. This is where a simulated program spends most of the host's time. */
#include <stdlib.h>
#include <string.h>

#include "core.h"

#define WORD_BYTES	8
#define SPAN_SIZES	64
#define WORD_SPANS	(WORD_BYTES * SPAN_SIZES)

/* How much of an indirect branch's target the predictor's history gets */
#define TARGET_BITS	4

#define always_inline	inline __attribute__((__always_inline__))
#define out_of_line	__attribute__((__noinline__))
#define rarely(cond)	__builtin_expect(cond, false)

static always_inline struct timing_store *store_at(struct timing_core *core, uint64_t address)
{
	return &core->stores[address / WORD_BYTES % RECENT_STORES];
}

/* Some bytes, as one number. Those that start in the same word differ by less than WORD_SPANS. */
static always_inline uint64_t span(uint64_t address, unsigned int size)
{
	return address * SPAN_SIZES + size;
}

/*
 * A load that the latest store to its word covers gets the data from that store. One that
 * overlaps it only in part must wait until the store has reached the cache.
 */
static out_of_line uint64_t forward_part(struct timing_core *core, const struct timing_store *store,
					 uint64_t bytes, uint64_t done)
{
	uint64_t start = bytes / SPAN_SIZES, end = start + bytes % SPAN_SIZES;
	uint64_t stored = store->bytes / SPAN_SIZES;
	uint64_t stored_end = stored + store->bytes % SPAN_SIZES;

	if (end <= stored || start >= stored_end)
		return done;
	if (start >= stored && end <= stored_end)
		return timing_later(done, store->ready);
	core->memory.costs[TIMING_FAILED_FORWARDS]++;
	return store->ready + TICKS(FAILED_FORWARD_CYCLES);
}

/* @done is when the cache has the data. */
static always_inline uint64_t forward(struct timing_core *core, const struct timing_op *op,
				      uint64_t address, uint64_t done)
{
	const struct timing_store *store = store_at(core, address);
	uint64_t bytes = span(address, op->size), difference = store->bytes ^ bytes;

	if (rarely(difference - 1 < WORD_SPANS - 1) &&
	    store->ready + TICKS(FAILED_FORWARD_CYCLES) > done)
		return forward_part(core, store, bytes, done);
	return timing_later(done, store->ready & -(uint64_t)!difference);
}

static always_inline void note_store(struct timing_core *core, const struct timing_op *op,
				     uint64_t address, uint64_t start)
{
	uint64_t ready = timing_later(start, core->ready[op->data]) + op->latency;
	unsigned int size = op->size;

	*store_at(core, address) = (struct timing_store){ ready, span(address, size) };
	while (rarely(size > WORD_BYTES)) {
		address += WORD_BYTES;
		size -= WORD_BYTES;
		*store_at(core, address) = (struct timing_store){ ready, span(address, size) };
	}
}

/* Like a store, and it notes the caller. */
static out_of_line uint64_t play_call(struct timing_core *core, const struct timing_op *op,
				      uint64_t slot, uint64_t start)
{
	char *block = (char *)core->memory.costs - offsetof(struct timing_block, costs);

	timing_note_call(&core->memory.shared->stacks, slot, (struct timing_block *)block);
	note_store(core, op, slot, start);
	return timing_use_data(&core->memory, slot, op->size, TIMING_STORE, start);
}

/* @all is when everything before the operation is done. */
static out_of_line uint64_t play_rare_op(struct timing_core *core, const struct timing_op *op,
					 const uint64_t *address, uint64_t start, uint64_t all)
{
	uint64_t *costs = core->memory.costs, unprefetched;

	switch (op->kind) {
	case OP_DIVIDE:
		costs[TIMING_DIVISIONS]++;
		start = timing_later(start, core->divided);
		core->divided = start + TICKS(op->size);
		return start + op->latency;
	case OP_PREFETCH:
		unprefetched = costs[TIMING_UNPREFETCHED];
		timing_use_data(&core->memory, *address + core->offset, 1, TIMING_LOAD, start);
		costs[TIMING_UNPREFETCHED] = unprefetched;
		return start;
	case OP_ATOMIC:
		start = timing_later(timing_later(start, all), core->ready[op->data]);
		start = timing_access_data(&core->memory, *address + core->offset, op->size,
					   TIMING_STORE, start) - TICKS(L1_CYCLES);
		break;
	default:
		start = timing_later(start, all);
	}
	costs[TIMING_ATOMICS]++;
	core->fenced = start + op->latency;
	return core->fenced;
}

/* Return when the last of them is done, or else @all. */
static always_inline uint64_t play_ops(struct timing_core *core, const struct timing_op *op,
				       const struct timing_op *end, const uint64_t *address,
				       uint64_t issued, uint64_t all)
{
	for (; op < end; op++) {
		uint64_t time = timing_later(core->ready[op->a], issued), at;

		time = timing_later(time, core->ready[op->b]);
		if (op->kind == OP_COMPUTE) {
			time += op->latency;
		} else if (op->kind == OP_LOAD) {
			at = *address++ + core->offset;
			time = timing_use_data(&core->memory, at, op->size, TIMING_LOAD,
					       timing_later(time, core->fenced));
			time = timing_later(forward(core, op, at, time), core->ready[op->data]) +
			       op->latency;
		} else if (op->kind == OP_STORE) {
			at = *address++ + core->offset;
			note_store(core, op, at, time);
			time = timing_use_data(&core->memory, at, op->size, TIMING_STORE, time);
		} else if (op->kind == OP_POP) {
			at = *address++ + core->offset;
			time = timing_later(time, core->fenced) + TICKS(L1_CYCLES);
			time = forward(core, op, at, time);
		} else if (op->kind == OP_PUSH) {
			note_store(core, op, *address++ + core->offset, time);
		} else if (op->kind == OP_CALL) {
			time = play_call(core, op, *address++ + core->offset, time);
		} else {
			time = play_rare_op(core, op, address, time, all);
			address += op->kind >= OP_LOAD;
		}
		core->ready[op->result] = time;
		all = timing_later(all, time);
	}
	return all;
}

/* Return when the block's bytes from @from up to @to are at hand. */
static out_of_line uint64_t fetch(struct timing_core *core, const struct timing_trace *trace,
				  unsigned int from, unsigned int to, uint64_t start)
{
	uint64_t address = trace->address + core->offset + from, done = start;
	uint64_t version = core->memory.code_version;
	struct timing_block *block = trace->block;

	if (!timing_has_code(&core->memory, address, to - from))
		done = timing_access_code(&core->memory, address, to - from, start);
	core->memory.events[EVENT_FETCH_TICKS] += done - start;
	timing_touch(core->memory.shared, block);
	block->address = trace->address;
	block->fetched = to - from == block->whole.bytes ? trace->address + version : 0;
	return done;
}

/* Whether this CPU has fetched the block, and has had no miss of code since */
static always_inline bool has_code(const struct timing_core *core, const struct timing_trace *trace)
{
	return trace->block->fetched == trace->address + core->memory.code_version;
}

/* Return when the front end goes on after the block's branch, which ends at @address. */
static always_inline uint64_t branch(struct timing_core *core, const struct timing_block *block,
				     uint64_t address, uint64_t outcome, uint64_t issued)
{
	uint64_t decided;

	if (block->last_class == CLASS_JUMP_IF) {
		if (!timing_mispredicts(&core->predictor, address, outcome, 1))
			return issued;
	} else if (block->last_class != CLASS_JUMP_INDIRECT ||
		   !timing_mispredicts(&core->predictor, address, timing_hash(outcome) >> 56,
				       TARGET_BITS)) {
		return issued;
	}
	decided = timing_later(core->ready[block->condition[0]], core->ready[block->condition[1]]);
	core->memory.costs[TIMING_MISPREDICTIONS]++;
	core->memory.events[EVENT_MISPREDICTIONS]++;
	core->memory.events[EVENT_RECOVERY_TICKS] += TICKS(MISPREDICTION_CYCLES);
	return timing_later(issued, decided) + TICKS(MISPREDICTION_CYCLES);
}

static always_inline uint64_t *window_at(struct timing_core *core, uint32_t position)
{
	return &core->window[position / WINDOW_STEP % WINDOW_STEPS];
}

/* The CPU's count already has these @insns. */
static always_inline void retire(struct timing_core *core, struct timing_block *block,
				 unsigned int insns, uint64_t time)
{
	*window_at(core, core->work.insns) = time;
	for (unsigned int back = WINDOW_STEP; rarely(back < insns); back += WINDOW_STEP)
		*window_at(core, core->work.insns - back) = time;
	block->costs[TIMING_USER_TICKS] += time - core->retired;
	block->costs[TIMING_INSTRUCTIONS] += insns;
	core->retired = time;
}

/* Play the part of a block between two steps, which is so much @work. */
static always_inline void play(struct timing_core *core, const struct timing_trace *trace,
			       const struct timing_step *from, const struct timing_step *to,
			       const struct timing_work *work, bool is_last, uint64_t outcome)
{
	struct timing_block *block = trace->block;
	uint64_t has_room = *window_at(core, core->work.insns - WINDOW_SIZE);
	uint64_t issued = timing_later(core->issued, has_room), done;

	core->memory.costs = block->costs;
	core->work = (struct timing_work){
		core->work.insns + work->insns, core->work.loads + work->loads,
		core->work.stores + work->stores, core->work.issue_ticks + work->issue_ticks,
	};
	if (rarely(!has_code(core, trace)))
		issued = fetch(core, trace, from->bytes, to->bytes, issued);
	done = play_ops(core, block->ops + from->ops, block->ops + to->ops,
			trace->accesses + from->accesses, issued, core->retired);

	/* At most one branch is taken in a cycle. */
	issued += timing_later(work->issue_ticks, is_last && outcome ? TICKS(1) : 0);
	if (is_last)
		issued = branch(core, block, trace->address + core->offset + to->bytes, outcome,
				issued);
	core->issued = issued;
	retire(core, block, work->insns, timing_later(done, issued));
}

uint64_t timing_play(struct timing_core *core, const struct timing_trace *trace, uint64_t outcome)
{
	static const struct timing_step start;

	play(core, trace, &start, &trace->block->whole, &trace->block->work, true, outcome);
	return core->retired;
}

void timing_play_part(struct timing_core *core, const struct timing_trace *trace, int from, int to,
		      uint64_t outcome)
{
	const struct timing_work *whole = &trace->block->work;
	const struct timing_step *steps = timing_steps(trace->block);
	unsigned int stores = steps[to].stores - steps[from].stores;
	struct timing_work work = {
		to - from, steps[to].accesses - steps[from].accesses - stores, stores,
		whole->issue_ticks * to / whole->insns - whole->issue_ticks * from / whole->insns,
	};

	play(core, trace, &steps[from], &steps[to], &work, to == (int)whole->insns, outcome);
}

/* Use the @size bytes of a string that come after its first @done. */
static uint64_t use_string(struct timing_core *core, const struct timing_string *string,
			   uint64_t first, uint64_t done, unsigned int size,
			   enum timing_access access)
{
	uint64_t address = string->stride > 0 ? first + done : first - string->stride - done - size;

	core->memory.events[access == TIMING_LOAD ? EVENT_LOADS : EVENT_STORES]++;
	return timing_access_data(&core->memory, address + core->offset, size, access,
				  core->issued);
}

/* Copies and fills go a line at a time. The other strings take a cycle for each element. */
void timing_play_string(struct timing_core *core, struct timing_block *block,
			const struct timing_string *string)
{
	uint64_t bytes = string->count * abs(string->stride), done = core->retired;
	unsigned int per_cycle = string->writes_destination ? REP_BYTES_PER_CYCLE :
							      abs(string->stride);

	timing_touch(core->memory.shared, block);
	core->memory.costs = block->costs;
	for (uint64_t at = 0; at < bytes; at += LINE_BYTES) {
		unsigned int size = bytes - at < LINE_BYTES ? bytes - at : LINE_BYTES;

		if (string->reads_source)
			done = timing_later(done, use_string(core, string, string->source, at, size,
							     TIMING_LOAD));
		if (string->reads_destination || string->writes_destination)
			done = timing_later(done, use_string(core, string, string->destination, at,
							     size, string->writes_destination ?
							     TIMING_STORE : TIMING_LOAD));
		core->issued += TICKS(size) / per_cycle;
		core->memory.events[EVENT_ISSUE_TICKS] += TICKS(size) / per_cycle;
	}
	block->costs[TIMING_REP_BYTES] += bytes;
	done = timing_later(done, core->issued);
	core->issued = timing_later(core->issued + TICKS(LL_CYCLES), done) - TICKS(LL_CYCLES);
	retire(core, block, 0, done);
}

void timing_run_kernel(struct timing_core *core, struct timing_block *block, uint64_t ticks)
{
	timing_touch(core->memory.shared, block);
	block->costs[TIMING_KERNEL_TICKS] += ticks;
	core->kernel_ticks += ticks;
	core->retired += ticks;
	core->issued = core->retired;
}

/*
 * What the front end spends may be hidden behind a stall, so each of its three shares gets
 * no more than has passed. Stalls get the rest.
 */
void timing_take_events(struct timing_core *core, uint64_t events[TIMING_EVENTS])
{
	uint64_t *ours = core->memory.events;
	uint64_t left = core->retired - core->kernel_ticks - core->reported;

	ours[EVENT_LOADS] += core->work.loads;
	ours[EVENT_STORES] += core->work.stores;
	ours[EVENT_ISSUE_TICKS] += core->work.issue_ticks;
	core->work = (struct timing_work){ .insns = core->work.insns };
	core->reported += left;
	for (int i = EVENT_ISSUE_TICKS; i < EVENT_STALL_TICKS; i++) {
		ours[i] = ours[i] < left ? ours[i] : left;
		left -= ours[i];
	}
	ours[EVENT_STALL_TICKS] = left;
	memcpy(events, ours, sizeof(core->memory.events));
	memset(ours, 0, sizeof(core->memory.events));
}
