/* SPDX-License-Identifier: GPL-2.0 */
/*
 * The per-CPU section: perf_counter_enter() and perf_counter_leave(), and how
 * perf_counter_interrupt() treats an NMI that lands between them. The model
 * that includes this has defined handle_overflows(cpu).
 */

bool busy[CPUS], deferred[CPUS];

inline enter(cpu)
{
	busy[cpu] = !omits(BUSY)
}

/* With perf_counter_replay() */
inline leave(cpu)
{
	busy[cpu] = false;
	do
	:: deferred[cpu] && !omits(REPLAY) ->
		enter(cpu);
		deferred[cpu] = false;
		handle_overflows(cpu);
		busy[cpu] = false;
		if
		:: omits(REPLAY_AGAIN) -> break
		:: else
		fi
	:: else -> break
	od
}

inline interrupt(cpu)
{
	if
	:: busy[cpu] -> deferred[cpu] = true
	:: else -> enter(cpu); handle_overflows(cpu); busy[cpu] = false
	fi
}
