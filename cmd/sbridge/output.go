package main

import (
	"errors"
	"fmt"
	"io"
	"io/fs"
	"path/filepath"
	"runtime"
	"strings"
	"syscall"

	"github.com/sbridge/sbridge/cmd/internal/option"
	"github.com/sbridge/sbridge/cmd/internal/outfile"
	"github.com/sbridge/sbridge/potential/table"
)

// An output is written, and then committed. One that the call does not commit leaves its
// path as it was.
type output interface {
	io.WriteSeeker
	Commit() error
}

// create starts an output, which is standard output for "", "-" or /dev/stdout. It refuses
// one of the call's inputs, and is best called before long work.
func (c *call) create(path string) (output, error) {
	standard := outfile.IsStandardOutput(path)
	// WASI gives the standard streams no identity, so each would pass for the other.
	if !standard || runtime.GOOS != "wasip1" {
		if err := outfile.CheckDistinct(path, c.inputs...); err != nil {
			return nil, wrongCall(err.Error())
		}
	}
	if standard {
		return c.stdout, nil
	}
	file, err := outfile.Create(path)
	if err != nil {
		return nil, err
	}
	c.mutex.Lock()
	defer c.mutex.Unlock()
	if err := c.ctx.Err(); err != nil { // release may have run
		file.Discard()
		return nil, err
	}
	c.outputs = append(c.outputs, file)
	return file, nil
}

// writeFile creates, writes and commits an output.
func (c *call) writeFile(path string, write func(io.Writer) error) error {
	out, err := c.create(path)
	if err != nil {
		return err
	}
	if err := write(out); err != nil {
		return err
	}
	return out.Commit()
}

// release discards the outputs that were not committed, and closes the inputs.
func (c *call) release() {
	c.mutex.Lock()
	defer c.mutex.Unlock()
	for _, file := range c.outputs {
		file.Discard()
	}
	for _, file := range c.opened {
		file.Close()
	}
}

// errReaderGone reports that whatever reads standard output has had enough, as head does.
// That is not a failure.
var errReaderGone = errors.New("standard output was closed")

// standardOutput is the output that cannot be taken back.
type standardOutput struct{ dst io.Writer }

func (s standardOutput) Write(p []byte) (int, error) {
	n, err := s.dst.Write(p)
	if failure, ok := err.(*fs.PathError); ok {
		err = failure.Err
	}
	if isClosedPipe(err, runtime.GOOS) {
		return n, errReaderGone
	} else if err != nil {
		return n, fmt.Errorf("cannot write to standard output: %w", err)
	}
	return n, nil
}

// isClosedPipe reports whether a write failed because its reader has gone.
func isClosedPipe(err error, system string) bool {
	// Windows has three errors for it, and none is EPIPE.
	const brokenPipe, noData, notConnected = 109, 232, 233
	code, _ := errors.AsType[syscall.Errno](err)
	return code == syscall.EPIPE || system == "windows" && (code == brokenPipe || code == noData || code == notConnected)
}

func (s standardOutput) Seek(offset int64, whence int) (int64, error) {
	if file, ok := s.dst.(io.Seeker); ok {
		return file.Seek(offset, whence)
	}
	return 0, errors.ErrUnsupported
}

func (standardOutput) Commit() error { return nil }

// extension returns the extension of a path in lower case, without its dot.
func extension(path string) string {
	return strings.ToLower(strings.TrimPrefix(filepath.Ext(path), "."))
}

// A destination is where rows go, and in what form.
type destination struct {
	path   string
	format table.Format
}

// destinationFlags adds -o and -format. parse fills in the result.
func (o *options) destinationFlags() *destination {
	path := o.text("o", "write to `FILE`, a .csv or a .npy (default: standard output)")
	format := choice(o, "format", option.Formats, "write the format `F`, csv or npy, where -o does not say (default csv)")
	to := new(destination)
	o.rules = append(o.rules, func() error {
		to.path, to.format = *path, *format
		switch kind := extension(*path); {
		case o.given["format"] && (kind == "csv" || kind == "npy") && kind != option.Formats[*format]:
			return wrongCallf("-format %s contradicts the name %s", option.Formats[*format], *path)
		case kind == "npy":
			to.format = table.NPY
		case !o.given["format"] && kind != "csv" && kind != "txt" && kind != "":
			return wrongCallf("the name %s does not say which format to write; end it in .csv or .npy, or give -format", *path)
		}
		return nil
	})
	return to
}
