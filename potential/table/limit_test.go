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
		limit := targetLimit(c.arch, c.intBits)
		if limit.check(c.values/2, 2) != nil || limit.check(c.values/2+1, 2) == nil {
			t.Errorf("%s: the limit is %d bytes, want %d values", c.arch, limit.bytes, c.values)
		}
	}
}

func TestTableLargerThanMemory(t *testing.T) {
	defer func(former func() int64) { Memory = former }(Memory)
	Memory = func() int64 { return 1 << 20 }
	const most, message = 1 << 16, "too large to hold in memory: 65536 rows of 2 take 1 MiB"

	mustLoad(t, "x,y\n"+strings.Repeat("1,2\n", most), Options{})
	_, _, err := load("x,y\n"+strings.Repeat("1,2\n", most+1), Options{})
	wantError(t, err, message)
	bothWays(npyFile("|u1", "False", "65537, 2", make([]byte, 2*(most+1))), Options{}, func(_ *Reader, _ *Table, err error) {
		wantError(t, err, message)
	})
}
