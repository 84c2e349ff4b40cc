package main

import (
	"bytes"
	"encoding/binary"
	"errors"
	"slices"
)

// Codes of the WebAssembly binary format.
const (
	headerSize  = 8
	dataSection = 11
	i32Const    = 0x41
	end         = 0x0b
)

var errFormat = errors.New("the linker wrote a module of an unknown form")

// joinSegments returns a module that starts with the same memory, from one data segment.
//
// Go's linker leaves out each run of zeros, and so writes tens of thousands of segments.
// Their addresses compress far worse than the zeros, and cost a tenth of the download.
func joinSegments(module []byte) ([]byte, error) {
	in := reader{rest: module}
	out := slices.Clone(in.take(headerSize))
	for len(in.rest) > 0 {
		id := in.number()
		body := in.take(in.number())
		if id == dataSection {
			memory, err := initialMemory(body)
			if err != nil {
				return nil, err
			}
			body = append(binary.AppendUvarint([]byte{1, 0, i32Const, 0, end}, uint64(len(memory))), memory...)
		}
		out = append(binary.AppendUvarint(append(out, byte(id)), uint64(len(body))), body...)
	}
	return out, in.err
}

// initialMemory returns the memory that a data section sets, from address 0.
func initialMemory(section []byte) (memory []byte, err error) {
	in := reader{rest: section}
	for range in.number() {
		in.expect(0, i32Const)
		address := in.number() // signed, but never negative
		in.expect(end)
		data := in.take(in.number())
		if in.err != nil {
			break
		}
		memory = append(memory, make([]byte, max(0, address+len(data)-len(memory)))...)
		copy(memory[address:], data)
	}
	return memory, in.err
}

// A reader takes bytes from the front of rest. After an error it has none left.
type reader struct {
	rest []byte
	err  error
}

func (r *reader) fail() { r.rest, r.err = nil, errFormat }

func (r *reader) take(n int) (taken []byte) {
	if n > len(r.rest) {
		r.fail()
		return nil
	}
	taken, r.rest = r.rest[:n], r.rest[n:]
	return taken
}

func (r *reader) expect(codes ...byte) {
	if !bytes.Equal(r.take(len(codes)), codes) {
		r.fail()
	}
}

func (r *reader) number() int {
	value, n := binary.Uvarint(r.rest)
	if n <= 0 || value >= 1<<30 {
		r.fail()
		return 0
	}
	r.take(n)
	return int(value)
}
