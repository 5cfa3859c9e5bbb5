/* SPDX-License-Identifier: GPL-2.0 */
/*
 * The ring of kernel/perf_counter/buffer/ring.c, shared by two CPUs and a reader.
 *
 * The reader must see only whole records, each once, and in the end every record
 * has been read, overwritten or counted as lost. data_head must never go back, and
 * must have moved by the time that each CPU has written a record.
 *
 * A crowd is three CPUs and no reader. To keep the search small, only their commits
 * go step by step.
 *
 * Spin keeps to program order. To omit a barrier is here to take the two steps
 * that it separates in the other order.
 */
#define SIZE	4	/* words */
#define RECORDS	(4 + thorough)

mtype = { EXCHANGE, ROOM, COUNT_LOST, ALONE, LOOK_AGAIN, RELEASE_HEAD,
	  RELEASE_TAIL, MOVE_FIRST, EXCHANGE_TAIL, RECHECK_TAIL, WHOLE_RECORDS,
	  CLOSE, ONE_CLOSED, LAST_OF_BATCH, END_FIRST, END_IF_ALONE };

/* The step to leave out, the mode and the size of the search, all chosen at run time. */
mtype omitted;
bool overwrite, crowd, thorough;
#define omits(step)	(omitted == step)

/* Each word of a record holds the record's number, from 1 on. */
#define size_of(record)	(1 + (record) % 2)

byte data[SIZE], data_head, data_tail;	/* shared with the reader */
byte head, open, closed;		/* the kernel's own, in one word with the next */
bit batch;
byte batch_end;
byte lost;
byte start_of[6];			/* for the checks: where each record was put */

byte made, received, writers_done;
byte unfinished, have_written;		/* for the checks: sets of records, and of CPUs */

#define WRITERS		(2 + crowd)
#define is_whole(record, end)	(!(unfinished >> record & 1) || start_of[record] >= end)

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

inline join()
{
	head = at + size_of(record);
	open++;
	joined = batch;
	unfinished = unfinished | 1 << record;
	start_of[record] = at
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
			join()
		} break
		:: else
		fi
	od
}

inline publish(end)
{
	d_step {
		assert(end >= data_head && is_whole(1, end) && is_whole(2, end) &&
		       is_whole(3, end) && is_whole(4, end) && is_whole(5, end));
		data_head = end
	}
}

#define in_closed	(was_batch != joined)
#define is_alone	(was_open + was_closed == 1)
#define closes		(!in_closed && !is_alone && !omits(CLOSE) && \
			 (!was_closed || omits(ONE_CLOSED)))

inline commit()
{
	do
	:: atomic { at = head; was_open = open; was_closed = closed; was_batch = batch; seen = 0 }
		if
		:: !in_closed && (is_alone || omits(ALONE)) -> publish(at)
		:: in_closed && (was_closed == 1 || omits(LAST_OF_BATCH)) ->
			batch_end = (is_alone && !omits(END_IF_ALONE) -> at : batch_end);
			seen = batch_end;
			publish(seen)
		:: closes && !omits(END_FIRST) -> batch_end = at
		:: else
		fi;
		if
		:: d_step {
			(at == head && was_open == open && was_closed == closed &&
			 was_batch == batch) || omits(LOOK_AGAIN);
			if
			:: in_closed -> closed--
			:: closes -> closed = open - 1; open = 0; batch = !batch
			:: else -> open--
			fi;
			have_written = have_written | 1 << cpu;
			assert(data_head || have_written != (1 << WRITERS) - 1)
		} break
		:: else
		fi
	od;
	if
	:: closes && omits(END_FIRST) -> batch_end = at
	:: else
	fi
}

inline fill_record()
{
	atomic { made++; record = made }
	reserve();
	if
	:: record ->
		atomic {
			tail = 0;
			data_head = (omits(RELEASE_HEAD) && open + closed == 1 -> head : data_head)
		}
		data[at % SIZE] = record;
		if
		:: size_of(record) == 2 -> data[(at + 1) % SIZE] = record
		:: else
		fi
	:: else
	fi
}

inline write_record()
{
	if
	:: d_step { crowd; made++; record = made; at = head; join() }
	:: !crowd -> fill_record()
	fi;
	if
	:: d_step { record; unfinished = unfinished & ~(1 << record); record = 0; at = 0 } commit()
	:: else
	fi;
	atomic {
		at = 0; tail = 0; seen = 0;
		was_open = 0; was_closed = 0; was_batch = 0; joined = 0
	}
}

proctype writer(byte cpu, left)
{
	byte record, at, tail, seen, was_open, was_closed;
	bit was_batch, joined;

	do
	:: d_step { left; left-- } write_record()
	:: else -> break
	od;
	atomic { writers_done++; assert(writers_done < WRITERS || data_head == head) }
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
			now.crowd = !!getenv("CROWD");
			now.thorough = !!getenv("THOROUGH");
		};
		run writer(0, 2);
		run writer(1, RECORDS - 2 - crowd);
		if
		:: crowd -> run writer(2, 1)
		:: else -> run reader()
		fi
	}
}
