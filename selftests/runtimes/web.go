// SPDX-License-Identifier: GPL-2.0

// Goroutines fetch pages from their own HTTP server, which logs each request and syncs the log.
// Then a child, which is this program with an argument, prints the log.
package main

import (
	"bytes"
	"crypto/sha256"
	"fmt"
	"io"
	"net"
	"net/http"
	"os"
	"os/exec"
	"sync"
)

const clients, requests, pageSize = 4, 15, 20011

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

func main() {
	var lock sync.Mutex
	var group sync.WaitGroup

	if len(os.Args) > 1 {
		must(os.Stdout.Write(must(os.ReadFile(os.Args[1]))))
		return
	}
	log := must(os.Create("requests.log"))
	page := bytes.Repeat([]byte{'x'}, pageSize)
	listener := must(net.Listen("tcp", "127.0.0.1:0"))
	go http.Serve(listener, http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		lock.Lock()
		must(fmt.Fprintf(log, "%x\n", sha256.Sum256(page)))
		must(0, log.Sync())
		lock.Unlock()
		must(w.Write(page))
	}))

	for i := 0; i < clients; i++ {
		group.Add(1)
		go func() {
			defer group.Done()
			client := http.Client{Transport: &http.Transport{}}
			for j := 0; j < requests; j++ {
				reply := must(client.Get("http://" + listener.Addr().String()))
				must(io.Copy(io.Discard, reply.Body))
				reply.Body.Close()
			}
		}()
	}
	group.Wait()
	must(exec.Command(os.Args[0], "requests.log").Output())
}
