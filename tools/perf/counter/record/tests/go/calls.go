// SPDX-License-Identifier: GPL-2.0

// Spends its time at the ends of known chains of calls. The job is its argument.
package main

import (
	"os"
	"runtime"
	"sync/atomic"
	"syscall"
	"time"
)

var jobs = map[string]func(){
	"plain":   plain,
	"deep":    func() { descend(1500, leaf) },
	"clock":   clock,
	"collect": collect,
	"signals": func() { descend(1500, raise); signalled() },
	"yield":   yield,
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
func descend(levels int, then func()) byte {
	var room [100]byte

	room[levels%len(room)] = 1
	if levels == 0 {
		then()
		return 0
	}
	return descend(levels-1, then) + room[sum%100]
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

// The runtime preempts with this signal, and handles it on a third stack.
func raise() {
	for i := 0; i < 300; i++ {
		syscall.Tgkill(syscall.Getpid(), syscall.Gettid(), syscall.SIGURG)
	}
}

// It gets a signal for each traceback, which is made on the system stack.
//
//go:noinline
func signalled() {
	var text [4096]byte
	var turns int32

	runtime.LockOSThread()
	defer runtime.UnlockOSThread()
	go func(tid int) {
		for seen := int32(0); seen < 300; {
			if now := atomic.LoadInt32(&turns); now != seen {
				syscall.Tgkill(syscall.Getpid(), tid, syscall.SIGURG)
				seen = now
			}
			syscall.RawSyscall(syscall.SYS_SCHED_YIELD, 0, 0, 0)
		}
	}(syscall.Gettid())
	for atomic.AddInt32(&turns, 1) < 300 {
		runtime.Stack(text[:], false)
	}
}

//go:noinline
func yield() {
	for i := 0; i < 5000; i++ {
		runtime.Gosched()
	}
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
