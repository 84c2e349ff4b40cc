package table

import (
	"math/bits"
	"runtime"
)

// addressLimit returns the bytes of 2³² values, or of 2²⁷ where addresses have 32 bits.
// They do in WebAssembly, although its int has 64.
func addressLimit(arch string, intBits int) int64 {
	if intBits == 32 || arch == "wasm" {
		return 8 << 27
	}
	return 8 << 32
}

// maxBytes returns the most memory that the values of the table may take.
func (r *Reader) maxBytes() int64 {
	limit := addressLimit(runtime.GOARCH, bits.UintSize)
	if r.options.MaxBytes > 0 {
		return min(limit, r.options.MaxBytes)
	}
	return limit
}

// checkRowCount returns an error if so many rows cannot be held.
func (r *Reader) checkRowCount(rows int64) error {
	if most := r.maxBytes() / 8 / int64(r.Width); rows > most {
		return r.errorf(ErrTooLarge, "the table is too large to hold in memory: %d rows of %d take %d MiB, which is all that this process can have; use a sample of its rows", most, r.Width, r.maxBytes()>>20)
	}
	return nil
}
