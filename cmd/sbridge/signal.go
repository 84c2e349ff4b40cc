//go:build !wasm

package main

import (
	"context"
	"os"
	"os/signal"
	"runtime"
	"syscall"
	"time"
)

// interruptible calls work with a context that ends when the process is asked to, and
// returns its exit status. After such a request the process dies by the signal, once work
// has cleaned up: a shell stops a loop or a script only for a command that died so.
//
// A write to a closed pipe becomes an error, so that it leaves no temporary file behind.
func interruptible(work func(context.Context) int) int {
	ctx, cancel := context.WithCancel(context.Background())
	signal.Ignore(syscall.SIGPIPE)
	caught, first := make(chan os.Signal, 1), make(chan os.Signal, 1)
	for _, s := range []os.Signal{os.Interrupt, syscall.SIGTERM, syscall.SIGHUP} {
		if !signal.Ignored(s) { // as under nohup
			signal.Notify(caught, s)
		}
	}
	go func() {
		first <- <-caught
		signal.Stop(caught) // so that a second signal ends the process at once
		cancel()
	}()
	status := work(ctx)
	signal.Stop(caught)
	close(caught)
	if s, ok := (<-first).(syscall.Signal); ok {
		return dieBy(s)
	}
	return status
}

// dieBy ends the process by a signal that is no longer caught. Where a process cannot do
// that, it returns the exit status that stands for it.
func dieBy(s syscall.Signal) int {
	if runtime.GOOS == "windows" {
		const controlCExit = 0xC000013A - 1<<32 // STATUS_CONTROL_C_EXIT, as an int32
		return controlCExit
	}
	// The first process of a container is immune to its own signals.
	if self, err := os.FindProcess(os.Getpid()); err == nil && self.Pid != 1 && self.Signal(s) == nil {
		time.Sleep(time.Second) // another thread may be the one that gets it
	}
	return 128 + int(s)
}
