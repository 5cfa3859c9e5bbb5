// SPDX-License-Identifier: GPL-2.0

// More jobs for calls.go, which go through the functions of through.c.
package main

// #include "through.h"
import "C"

//export calledBack
func calledBack() {
	leaf()
}

//go:noinline
func left() {
	C.c_spin()
}

//go:noinline
func right() {
	C.c_spin()
	C.c_spin()
	C.c_spin()
}

//go:noinline
func thereAndBack() {
	C.c_call_back()
}

func init() {
	jobs["back"] = thereAndBack
	jobs["turns"] = func() {
		for i := 0; i < 20; i++ {
			left()
			right()
		}
	}
}
