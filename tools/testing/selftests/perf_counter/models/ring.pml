/* SPDX-License-Identifier: GPL-2.0 */
/*
 * The ring of kernel/perf_counter/ring.c, shared by two CPUs and a reader.
 *
 * On each CPU a thread writes a track record, and NMIs, which may land at any
 * step, write samples. The reader must see only whole records, each once, and
 * in the end every record has been read, overwritten or counted as lost.
 *
 * Spin keeps to program order. To omit a barrier is here to take the two steps
 * that it separates in the other order.
 */
#define CPUS	2
#define SIZE	4	/* words */
#define RECORDS	(4 + thorough)

mtype = { BUSY, REPLAY, REPLAY_AGAIN, LOCK, ROOM, COUNT_LOST, RELEASE_HEAD, RELEASE_TAIL,
	  WMB, RECHECK_TAIL, WHOLE_RECORDS };

/* The step to leave out, the mode and the size of the search, all chosen at run time. */
mtype omitted;
bool overwrite, thorough;
#define omits(step)	(omitted == step)

/* Each word of a record holds the record's number, from 1 on. */
#define size_of(record)	(1 + (record) % 2)

byte data[SIZE], data_head, data_tail;	/* shared with the reader */
byte head, tail, lost;			/* the kernel's own */
bool lock;

bool in_nmi[CPUS];
byte due[CPUS];				/* overflows not yet dealt with */
byte made, received, writers_done;

inline append(record)
{
	at = head;
	head = at + size_of(record);
	if
	:: omits(RELEASE_HEAD) -> data_head = head
	:: else
	fi;
	data[at % SIZE] = record;
	if
	:: size_of(record) == 2 -> data[(at + 1) % SIZE] = record
	:: else
	fi;
	d_step { data_head = head; at = 0 }
}

inline drop_oldest(record)
{
	d_step {
		do
		:: head + size_of(record) - tail > SIZE ->
			tail = tail + (omits(WHOLE_RECORDS) -> 1 : size_of(data[tail % SIZE]))
		:: else -> break
		od;
		skip
	}
	if
	:: omits(WMB)
	:: else -> data_tail = tail
	fi
}

/* perf_counter_ring_write(), inside perf_counter_lock_output() */
inline write_record()
{
	d_step { !lock; lock = !omits(LOCK); made++; record = made }
	if
	:: overwrite ->
		drop_oldest(record);
		append(record);
		data_tail = tail
	:: else ->
		if
		:: head - data_tail <= SIZE - size_of(record) || omits(ROOM) -> append(record)
		:: else -> lost = lost + !omits(COUNT_LOST)
		fi
	fi;
	d_step { lock = false; record = 0 }
}

inline handle_overflows(cpu)
{
	do
	:: due[cpu] -> write_record(); due[cpu]--
	:: else -> break
	od
}

#include "section.pml"

proctype thread(byte cpu) provided (!in_nmi[cpu])
{
	byte record, at;

	enter(cpu);
	write_record();
	leave(cpu);
	writers_done++
}

proctype nmis(byte cpu; byte left)
{
	byte record, at;

	do
	:: d_step { left; left--; in_nmi[cpu] = true; due[cpu]++ }
		interrupt(cpu);
		in_nmi[cpu] = false
	:: else -> break
	od;
	writers_done++
}

proctype reader()
{
	byte position, first, second, last;

	do
	:: position < data_head ->
		first = data[position % SIZE];
		if
		:: omits(RELEASE_TAIL) && !overwrite -> data_tail = position + size_of(first)
		:: else
		fi;
		second = (size_of(first) == 2 -> data[(position + 1) % SIZE] : first);
		if
		:: d_step {
			overwrite && data_tail > position && !omits(RECHECK_TAIL);
			position = data_tail
		}
		:: d_step {
			!overwrite || data_tail <= position || omits(RECHECK_TAIL);
			assert(first == second && first > last);
			assert(!overwrite || position == (first - 1) + first / 2);
			last = first;
			received++;
			position = position + size_of(first);
			data_tail = (overwrite -> data_tail : position)
		}
		fi;
		d_step { first = 0; second = 0 }
	:: writers_done == 2 * CPUS && position >= data_head -> break
	od;

	assert(made == RECORDS && position == head);
	assert((overwrite -> last == RECORDS : received + lost == RECORDS))
}

init {
	atomic {
		c_code {
			now.omitted = atoi(getenv("OMIT"));
			now.overwrite = !!getenv("OVERWRITE");
			now.thorough = !!getenv("THOROUGH");
		};
		run thread(0);
		run thread(1);
		run nmis(0, 2);
		run nmis(1, thorough);
		run reader()
	}
}
