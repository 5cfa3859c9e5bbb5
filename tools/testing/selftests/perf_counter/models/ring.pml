/* SPDX-License-Identifier: GPL-2.0 */
/*
 * The ring of kernel/perf_counter/buffer/ring.c, shared by two CPUs and a reader.
 *
 * The reader must see only whole records, each once, and in the end every record
 * has been read, overwritten or counted as lost.
 *
 * Spin keeps to program order. To omit a barrier is here to take the two steps
 * that it separates in the other order.
 */
#define SIZE	4	/* words */
#define RECORDS	(4 + thorough)

mtype = { EXCHANGE, ROOM, COUNT_LOST, ALONE, LOOK_AGAIN, RELEASE_HEAD,
	  RELEASE_TAIL, MOVE_FIRST, EXCHANGE_TAIL, RECHECK_TAIL, WHOLE_RECORDS };

/* The step to leave out, the mode and the size of the search, all chosen at run time. */
mtype omitted;
bool overwrite, thorough;
#define omits(step)	(omitted == step)

/* Each word of a record holds the record's number, from 1 on. */
#define size_of(record)	(1 + (record) % 2)

byte data[SIZE], data_head, data_tail;	/* shared with the reader */
byte head, writers;			/* the kernel's own, in one word */
byte lost;
byte start_of[6];			/* for the checks: where each record was put */

byte made, received, writers_done;

#define fits(record, tail)	(at + size_of(record) <= (tail) + SIZE)

/* Leaves the tail short if the ring is full of records that are not yet published. */
inline drop_oldest()
{
	do
	:: atomic { tail = data_tail }
		if
		:: atomic { fits(record, tail) || tail == data_head; skip } break
		:: atomic {
			!fits(record, tail) && tail != data_head;
			seen = (omits(WHOLE_RECORDS) -> 1 : size_of(data[tail % SIZE]))
		}
			atomic {
				data_tail = (data_tail == tail || omits(EXCHANGE_TAIL) ->
					     tail + seen : data_tail);
				seen = 0
			}
		fi
	od
}

/* Sets "record" to 0 if there is no room. */
inline reserve()
{
	tail = data_tail;
	do
	:: atomic { at = head; seen = 0 }
		if
		:: overwrite && !omits(MOVE_FIRST) && !fits(record, tail) -> drop_oldest()
		:: else
		fi;
		if
		:: atomic {
			!fits(record, tail) && !omits(ROOM) && !omits(MOVE_FIRST);
			lost = lost + !omits(COUNT_LOST);
			record = 0
		} break
		:: atomic {
			(fits(record, tail) || omits(ROOM) || omits(MOVE_FIRST)) &&
			(head == at || omits(EXCHANGE));
			head = at + size_of(record);
			writers++;
			start_of[record] = at
		} break
		:: else
		fi
	od
}

inline commit()
{
	do
	:: atomic { at = head; seen = writers }
		data_head = (seen == 1 || omits(ALONE) -> at : data_head);
		if
		:: atomic { (at == head && seen == writers) || omits(LOOK_AGAIN); writers-- } break
		:: else
		fi
	od
}

inline write_record()
{
	atomic { made++; record = made }
	reserve();
	if
	:: record ->
		atomic {
			tail = 0;
			data_head = (omits(RELEASE_HEAD) && writers == 1 -> head : data_head)
		}
		data[at % SIZE] = record;
		if
		:: size_of(record) == 2 -> data[(at + 1) % SIZE] = record
		:: else
		fi;
		commit()
	:: else
	fi;
	atomic { record = 0; at = 0; tail = 0; seen = 0 }
}

proctype writer(byte left)
{
	byte record, at, tail, seen;

	do
	:: d_step { left; left-- } write_record()
	:: else -> break
	od;
	writers_done++
}

proctype reader()
{
	byte position, first, second;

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
			assert(first && first == second && start_of[first] == position);
			received++;
			position = position + size_of(first);
			data_tail = (overwrite -> data_tail : position)
		}
		fi;
		d_step { first = 0; second = 0 }
	:: writers_done == 2 && position >= data_head -> break
	od;

	assert(made == RECORDS && position == head);
	assert(overwrite || received + lost == RECORDS)
}

init {
	atomic {
		c_code {
			now.omitted = atoi(getenv("OMIT"));
			now.overwrite = !!getenv("OVERWRITE");
			now.thorough = !!getenv("THOROUGH");
		};
		run writer(2);
		run writer(RECORDS - 2);
		run reader()
	}
}
