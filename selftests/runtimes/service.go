// SPDX-License-Identifier: GPL-2.0

// usage: service PORT BACKEND_PORT...
// Answers each request once it has asked every backend, beside threads that have nothing to do.
package main

import (
	"io"
	"log"
	"net/http"
	"os"
	"runtime"
)

func main() {
	for i := 0; i < 48; i++ {
		go func() {
			runtime.LockOSThread()
			select {}
		}()
	}
	log.Fatal(http.ListenAndServe("127.0.0.1:"+os.Args[1], http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) {
		for _, port := range os.Args[2:] {
			answer, err := http.Get("http://127.0.0.1:" + port + "/")
			if err != nil {
				log.Fatal(err)
			}
			io.Copy(w, answer.Body)
			answer.Body.Close()
		}
	})))
}
