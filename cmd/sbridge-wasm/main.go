//go:build js && wasm

// Sbridge-wasm is the WebAssembly module behind web/sbridge.js. To build it, with that
// wrapper and a page that shows it at work, run
//
//	go run ./cmd/sbridge-wasm/serve
//
// docs/wasm.md is its manual.
package main

import (
	"runtime/debug"
	"syscall/js"

	"github.com/sbridge/sbridge/cmd/sbridge-wasm/internal/api"
	"github.com/sbridge/sbridge/potential/fit"
)

func main() {
	debug.SetMemoryLimit(3 << 30) // collect harder near the 4 GiB that a module can address
	engine := api.NewEngine(host{})
	js.Global().Call("sbridgeStarted", js.FuncOf(func(_ js.Value, args []js.Value) any {
		return engine.Call(args[0].String(), args[1].String())
	}))
	select {}
}

// host reaches web/runtime.js through plain imports. Unlike a js.Value, which pins its
// array until Go next collects garbage, they copy in one step and keep nothing.
type host struct{}

func (host) ReadFloats(dst []float64, slot int) { readFloats(first(dst), int32(slot)) }
func (host) ReadBytes(dst []byte, slot int)     { readBytes(first(dst), int32(slot)) }
func (host) NewFloats(n int) int                { return int(newFloats(int32(n))) }
func (host) WriteText(src []byte) int           { return int(writeText(first(src), int32(len(src)))) }
func (host) Progress(p fit.Progress) bool       { return progress(p.Stage, int32(p.Components), p.Loss) }

func (host) WriteFloats(slot, at int, src []float64) {
	writeFloats(int32(slot), int32(at), first(src), int32(len(src)))
}

func first[T any](x []T) *T {
	if len(x) == 0 {
		return nil
	}
	return &x[0]
}

//go:wasmimport sbridge read
func readFloats(dst *float64, slot int32)

//go:wasmimport sbridge read
func readBytes(dst *byte, slot int32)

//go:wasmimport sbridge newFloats
func newFloats(n int32) (slot int32)

//go:wasmimport sbridge writeFloats
func writeFloats(slot, at int32, src *float64, n int32)

//go:wasmimport sbridge writeText
func writeText(src *byte, n int32) (slot int32)

//go:wasmimport sbridge progress
func progress(stage string, components int32, loss float64) (proceed bool)
