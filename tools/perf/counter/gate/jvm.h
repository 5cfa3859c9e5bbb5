/* SPDX-License-Identifier: GPL-2.0 */
/* The wait with which a Java virtual machine ends. */
#ifndef GATE_JVM_H
#define GATE_JVM_H

#include "gate/benchmark.h"
#include "gate/totals.h"

/* Take it off the elapsed time, if the command ran a JVM. */
void jvm_forget_exit_wait(struct benchmark *benchmark, const struct totals *totals);

#endif /* GATE_JVM_H */
