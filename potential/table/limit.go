package table

import (
	"fmt"
	"math/bits"
	"runtime"
)

// Memory returns the most bytes that the process could still be given, or 0 if that is
// not known. This package does not ask the system, so a program sets Memory before it
// reads a table. A table that cannot fit is then an error, and not a crash.
var Memory = func() int64 { return 0 }

// A sizeLimit bounds a table that is held in memory.
type sizeLimit struct {
	bytes  int64
	reason string // follows the size in a message
}

// targetLimit allows 2³² values, or 2²⁷ where addresses have 32 bits. They do in
// WebAssembly, although its int has 64.
func targetLimit(arch string, intBits int) sizeLimit {
	if intBits == 32 || arch == "wasm" {
		return sizeLimit{8 << 27, "is the limit with 32-bit addresses"}
	}
	return sizeLimit{8 << 32, "is the limit"}
}

// currentLimit returns the lower of the target's limit and the memory.
func currentLimit() sizeLimit {
	limit := targetLimit(runtime.GOARCH, bits.UintSize)
	if memory := Memory(); memory > 0 && memory < limit.bytes {
		return sizeLimit{memory, "is all that this process can have"}
	}
	return limit
}

// check returns an error if so many rows are over the limit.
func (l sizeLimit) check(rows int64, width int) error {
	most := l.bytes / 8 / int64(width)
	if rows <= most {
		return nil
	}
	return fmt.Errorf("the table is too large to hold in memory: %d rows of %d take %d MiB, which %s; use a sample of its rows", most, width, l.bytes>>20, l.reason)
}
