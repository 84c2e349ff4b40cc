package table

import (
	"strings"
	"testing"
)

func TestTargetLimits(t *testing.T) {
	for _, c := range []struct {
		arch    string
		intBits int
		values  int64
	}{{"amd64", 64, 1 << 32}, {"arm", 32, 1 << 27}, {"wasm", 64, 1 << 27}} {
		if limit := addressLimit(c.arch, c.intBits); limit != 8*c.values {
			t.Errorf("%s: the limit is %d bytes, want %d values", c.arch, limit, c.values)
		}
	}
}

func TestTableLargerThanMemory(t *testing.T) {
	options := Options{MaxBytes: 1 << 20}
	const most, message = 1 << 16, "too large to hold in memory: 65536 rows of 2 take 1 MiB"

	mustLoad(t, "x,y\n"+strings.Repeat("1,2\n", most), options)
	_, _, err := load("x,y\n"+strings.Repeat("1,2\n", most+1), options)
	wantError(t, err, message)
	bothWays(npyFile("|u1", "False", "65537, 2", make([]byte, 2*(most+1))), options, func(_ *Reader, _ *Table, err error) {
		wantError(t, err, message)
	})
}
