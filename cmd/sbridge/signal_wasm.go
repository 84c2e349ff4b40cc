package main

import "context"

// interruptible returns a context that never ends: WebAssembly has no signals.
func interruptible() context.Context { return context.Background() }
