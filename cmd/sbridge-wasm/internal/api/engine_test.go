package api

import (
	"strings"
	"testing"

	"github.com/sbridge/sbridge/potential/fit"
)

// The tests in cmd/sbridge-wasm/test cover the operations. These cover what JavaScript cannot cause.

// A faultyHost panics when it is read from.
type faultyHost struct{ arrays [][]float64 }

func (*faultyHost) ReadFloats([]float64, int)  { panic("no such slot") }
func (*faultyHost) ReadBytes([]byte, int)      { panic("no such slot") }
func (*faultyHost) WriteText([]byte) int       { return 0 }
func (*faultyHost) Progress(fit.Progress) bool { return true }

func (h *faultyHost) WriteFloats(slot, at int, src []float64) { copy(h.arrays[slot-1][at:], src) }

func (h *faultyHost) NewFloats(n int) int {
	h.arrays = append(h.arrays, make([]float64, n))
	return len(h.arrays)
}

func TestEngineOutlivesAPanic(t *testing.T) {
	host := new(faultyHost)
	e := NewEngine(host)
	if got, want := e.Call("load", `{"file": {"$bytes": 1, "$length": 4}}`), `{"error":"internal error: no such slot"}`; got != want {
		t.Errorf("got %s, want %s", got, want)
	}
	if got, want := e.Call("shape", `{"name": "moons", "n": 3}`), `{"result":{"rows":{"$slot":1},"width":2}}`; got != want || len(host.arrays[0]) != 6 {
		t.Errorf("got %s with %v, want %s with 3 rows", got, host.arrays, want)
	}
}

func TestUnknownHandle(t *testing.T) {
	if got := NewEngine(new(faultyHost)).Call("sample", `{"model": 7, "n": 1}`); !strings.Contains(got, "there is no model 7") {
		t.Errorf("got %s", got)
	}
}
