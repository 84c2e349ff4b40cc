package modelfile

import (
	"io"
	"runtime"
	"strings"
	"testing"
	"testing/fstest"
)

func TestTheLimitCostsNoMoreMemoryThanItself(t *testing.T) {
	const limit = 8 << 20
	over := "{" + strings.Repeat(" ", limit)
	for name, c := range map[string]struct {
		open func(text string) io.Reader
		most uint64
	}{
		"a pipe": {func(text string) io.Reader { return io.MultiReader(strings.NewReader(text)) }, limit + limit/4},
		"a file": {func(text string) io.Reader {
			file, _ := fstest.MapFS{"a": {Data: []byte(text)}}.Open("a")
			return file
		}, limit / 8},
	} {
		if text, err := readText(c.open(over[:limit]), limit); err != nil || string(text) != over[:limit] {
			t.Errorf("%s at the limit: read %d bytes, error %v", name, len(text), err)
		}
		var before, after runtime.MemStats
		src := c.open(over)
		runtime.ReadMemStats(&before)
		_, err := readText(src, limit)
		runtime.ReadMemStats(&after)
		if took := after.TotalAlloc - before.TotalAlloc; err == nil || !strings.Contains(err.Error(), "over the limit") || took > c.most {
			t.Errorf("%s over the limit: took %d bytes, error %v", name, took, err)
		}
	}
}
