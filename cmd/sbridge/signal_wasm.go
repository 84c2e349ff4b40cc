package main

import "context"

// interruptible calls work with a context that never ends: WebAssembly has no signals.
func interruptible(work func(context.Context) int) int { return work(context.Background()) }
