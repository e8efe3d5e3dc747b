// SPDX-License-Identifier: GPL-2.0
// For profile: two seconds in one function.
package main

import "time"

var stock uint64

//go:noinline
func recount() {
	for n := uint64(0); n < 1000000; n++ {
		stock = stock*31 ^ n
	}
}

func main() {
	for end := time.Now().Add(2 * time.Second); time.Now().Before(end); {
		recount()
	}
}
