/* SPDX-License-Identifier: GPL-2.0 */
/*
 * A thread reads its count from the control page of kernel/perf_counter/page.c.
 *
 * Between any two of its steps, the kernel may take it off the CPU and give it
 * another register, or disable or enable the counter. Between any two steps of
 * either, events may happen, and an NMI may arm the register again. What the
 * thread reads must be the true count at some moment of its read.
 */
#define CPUS	1
#define PERIOD	(1 + thorough)
#define EVENTS	(2 + 3 * thorough)
#define CALLS	(2 + thorough)		/* of the kernel */

mtype = { BUSY, REPLAY, REPLAY_AGAIN, RETRY, BUMP, BUMP_IN_NMI, PUBLISH_IN_NMI,
	  PUBLISH_ON_SWITCH, PUBLISH_ON_DISABLE, FREEZE };

/* The step to leave out and the size of the search, both chosen at run time. */
mtype omitted;
bool thorough;
#define omits(step)	(omitted == step)

short reg[2];				/* the hardware */
bool running, raised;
byte truth;

short count, prev;			/* struct perf_counter */
bit slot;
bool counting = true, loaded = true;

byte lock, index;			/* the page */
short offset;

bool in_kernel, in_nmi;

inline update()
{
	value = reg[slot];
	count = count + value - prev;
	prev = value;
	value = 0
}

inline arm()
{
	prev = -PERIOD;
	reg[slot] = -PERIOD
}

/* __perf_counter_publish() */
inline publish()
{
	index = (counting -> slot + 1 : 0);
	offset = count - (counting -> prev : 0);
	lock = lock + 2 * !omits(BUMP)
}

/* With __perf_counter_publish_count() */
inline handle_overflows(cpu)
{
	if
	:: loaded ->
		running = omits(FREEZE);
		update();
		if
		:: prev >= 0 ->
			arm();
			offset = (omits(PUBLISH_IN_NMI) -> offset : count - prev);
			lock = lock + 2 * !omits(BUMP_IN_NMI)
		:: else
		fi;
		running = true
	:: else
	fi
}

#include "section.pml"

/* Afterwards somebody else uses the register. */
inline unload()
{
	loaded = false;
	running = false;
	update();
	reg[slot] = 100
}

inline load()
{
	if
	:: slot = 0
	:: slot = 1
	fi;
	arm()
}

inline start()
{
	loaded = true;
	running = true
}

proctype hardware()
{
end:	do
	:: d_step {
		running && truth < EVENTS;
		truth++;
		reg[slot]++;
		raised = raised || reg[slot] == 0
	}
	od
}

proctype nmis()
{
	short value;

end:	do
	:: d_step { raised; raised = false; in_nmi = true }
		interrupt(0);
		in_nmi = false
	od
}

proctype kernel() provided (!in_nmi)
{
	byte calls;
	short value;

end:	do
	:: d_step { calls < CALLS; calls++; in_kernel = true }
		enter(0);
		if
		:: counting -> update()		/* read() */
		:: counting ->
			unload();
			load();
			if
			:: omits(PUBLISH_ON_SWITCH)
			:: else -> publish()
			fi;
			start()
		:: counting ->
			unload();
			counting = false;
			if
			:: omits(PUBLISH_ON_DISABLE)
			:: else -> publish()
			fi
		:: !counting -> counting = true; load(); publish(); start()
		fi;
		leave(0);

		/* No overflow is left without an interrupt to deal with it. */
		atomic { assert(!loaded || reg[slot] < 0 || raised); in_kernel = false }
	od
}

proctype thread() provided (!in_kernel && !in_nmi)
{
	byte before, seen, seen_index;
	short value;

	before = truth;
	do
	:: seen = lock;
		seen_index = index;
		value = offset;
		value = value + (seen_index -> reg[seen_index - 1] : 0);
		if
		:: seen == lock || omits(RETRY) -> break
		:: else -> d_step { seen = 0; seen_index = 0; value = 0 }
		fi
	od;
	assert(before <= value && value <= truth)
}

init {
	atomic {
		c_code {
			now.omitted = atoi(getenv("OMIT"));
			now.thorough = !!getenv("THOROUGH");
		};
		arm();
		publish();
		start();
		run hardware();
		run nmis();
		run kernel();
		run thread()
	}
}
