// SPDX-License-Identifier: GPL-2.0

// Spends its time at the ends of known chains of calls. The job is its argument.
package main

import (
	"os"
	"runtime"
	"time"
)

var jobs = map[string]func(){
	"plain":   plain,
	"deep":    func() { descend(1500) },
	"clock":   clock,
	"collect": collect,
}

var sum uint64

func inner(n uint64) uint64 {
	return (n*n ^ n>>3) * (n + 7) % 1000003
}

func middle(n uint64) uint64 {
	return inner(n) + 1
}

//go:noinline
func leaf() {
	for i := uint64(0); i < 500000; i++ {
		sum += middle(i)
	}
}

//go:noinline
func plain() {
	leaf()
}

// Its frames are more than the kernel copies of a goroutine's stack.
//
//go:noinline
func descend(levels int) byte {
	var room [100]byte

	room[levels%len(room)] = 1
	if levels == 0 {
		leaf()
		return 0
	}
	return descend(levels-1) + room[sum%100]
}

// The runtime calls the vDSO on the thread's system stack.
//
//go:noinline
func clock() {
	for i := 0; i < 30000; i++ {
		time.Now()
	}
}

// And it collects garbage there.
//
//go:noinline
func collect() {
	type node struct{ next *node }
	var list *node

	for i := 0; i < 30000; i++ {
		list = &node{list}
	}
	runtime.GC()
	runtime.KeepAlive(list)
}

func work(done chan bool) {
	for _, job := range os.Args[1:] {
		jobs[job]()
	}
	done <- true
}

func main() {
	done := make(chan bool)

	go work(done)
	<-done
}
