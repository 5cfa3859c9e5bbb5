/* SPDX-License-Identifier: GPL-2.0 */
/*
 * The branch predictor, a small relative of TAGE. It has tables for three lengths of
 * history, and the longest that is sure of a branch decides. An outcome is 0 or 1 for
 * a condition, and a hash of the target for an indirect branch.
 */
#ifndef TIMING_PREDICTOR_H
#define TIMING_PREDICTOR_H

#include <stdbool.h>
#include <stdint.h>

#define PREDICTOR_INDEX_BITS	14
#define SHORT_HISTORY_BITS	12
#define LONG_HISTORY_BITS	48
#define MOST_CONFIDENCE		3

/* A branch that has gone one way so often is predicted without its history. */
#define STEADY_RUN		(2 * LONG_HISTORY_BITS)

struct timing_guess {
	uint8_t outcome;
	uint8_t confidence;
	uint16_t tag;		/* in the table without history, the length of the latest run */
};

struct timing_predictor {
	uint64_t history;
	struct timing_guess plain[1 << PREDICTOR_INDEX_BITS];
	struct timing_guess by_history[2][1 << PREDICTOR_INDEX_BITS];
};

static inline uint64_t timing_hash(uint64_t value)
{
	return value * 0x9e3779b97f4a7c15;
}

/* The host would mispredict any branch here. */
static inline void timing_learn(struct timing_guess *guess, uint8_t outcome)
{
	static const uint8_t next[2][MOST_CONFIDENCE + 1] = { { 0, 0, 1, 2 }, { 1, 2, 3, 3 } };
	uint8_t before = guess->outcome, confidence = guess->confidence;

	guess->confidence = next[before == outcome][confidence];
	guess->outcome = confidence ? before : outcome;
}

static inline bool timing_guess_by_history(struct timing_predictor *predictor, uint64_t branch,
					   struct timing_guess *plain, uint8_t outcome)
{
	static const int bits[] = { SHORT_HISTORY_BITS, LONG_HISTORY_BITS };
	struct timing_guess *guesses[2], *longest = plain;
	uint8_t predicted = plain->outcome;
	uint16_t tags[2];
	int next = 0;

#pragma GCC unroll 2
	for (int i = 0; i < 2; i++) {
		uint64_t history = predictor->history & ((1ULL << bits[i]) - 1);
		uint64_t hash = timing_hash(branch ^ history);
		struct timing_guess *guess;

		guess = &predictor->by_history[i][hash >> (64 - PREDICTOR_INDEX_BITS)];
		guesses[i] = guess;
		tags[i] = hash >> (48 - PREDICTOR_INDEX_BITS);
		if (guess->tag != tags[i])
			continue;
		if (guess->confidence)
			predicted = guess->outcome;
		longest = guess;
		next = i + 1;
	}
	if (predicted != outcome && next < 2 && longest->outcome != outcome)
		*guesses[next] = (struct timing_guess){ outcome, 0, tags[next] };
	if (longest != plain)
		timing_learn(longest, outcome);
	plain->tag = (plain->tag + 1) * (plain->outcome == outcome);
	timing_learn(plain, outcome);
	return predicted != outcome;
}

/* The branch is known by its @address. @bits of the outcome go into the history. */
static inline __attribute__((__always_inline__)) bool
timing_mispredicts(struct timing_predictor *predictor, uint64_t address, uint8_t outcome, int bits)
{
	struct timing_guess *plain = &predictor->plain[address % (1 << PREDICTOR_INDEX_BITS)];
	bool wrong = false;

	if (plain->outcome != outcome || plain->tag < STEADY_RUN)
		wrong = timing_guess_by_history(predictor, timing_hash(address), plain, outcome);
	predictor->history = predictor->history << bits ^ outcome;
	return wrong;
}

#endif
