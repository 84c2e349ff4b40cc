//go:build !wasm

package main

import (
	"context"
	"os"
	"os/signal"
	"syscall"
)

// interruptible returns a context that ends when the process is asked to. It also turns
// a write to a closed pipe into an error, so that no signal leaves a temporary file behind.
func interruptible() context.Context {
	ctx, cancel := context.WithCancel(context.Background())
	signal.Ignore(syscall.SIGPIPE)
	caught := make(chan os.Signal, 1)
	for _, s := range []os.Signal{os.Interrupt, syscall.SIGTERM, syscall.SIGHUP} {
		if !signal.Ignored(s) { // as under nohup
			signal.Notify(caught, s)
		}
	}
	go func() {
		<-caught
		signal.Stop(caught) // so that a second signal ends the process at once
		cancel()
	}()
	return ctx
}
