// SPDX-License-Identifier: GPL-2.0
package suite

import (
	"os"
	"strconv"
	"strings"
	"testing"
)

var text string

//go:noinline
func spin(laps int) int {
	hash := 1
	for i := 0; i < laps; i++ {
		hash = hash*33 + i
	}
	return hash
}

func Benchmark_changing(b *testing.B) {
	bytes, _ := os.ReadFile("laps")
	laps, _ := strconv.Atoi(strings.TrimSpace(string(bytes)))
	b.ResetTimer()
	for i := 0; i < b.N; i++ {
		spin(laps)
	}
}

func Benchmark_steady(b *testing.B) {
	for i := 0; i < b.N; i++ {
		text = strings.Repeat("x", 200)
	}
}
