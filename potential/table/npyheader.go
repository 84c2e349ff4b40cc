package table

import (
	"encoding/binary"
	"errors"
	"io"
	"math"
	"strconv"
	"strings"
)

const npyMagic = "\x93NUMPY"

// An npyHeader describes the array in a .npy file.
type npyHeader struct {
	element element
	fortran bool  // the first index varies fastest
	rows    int64 // the first dimension
	shape   []int // the others
	width   int   // their product
	length  int64 // of the header in bytes, from the start of the magic string
}

func (h npyHeader) dataBytes() int64 { return h.rows * int64(h.width*h.element.size) }

const cutShort = "the file is cut short; copy or save it again"

var (
	errTruncated = ErrMalformed.errorf(cutShort)
	errHeader    = ErrMalformed.errorf("the .npy header is malformed; save the array again with numpy.save")
)

// readNPYHeader reads the header that follows the magic string.
func readNPYHeader(src io.Reader) (h npyHeader, err error) {
	var version [2]byte
	if _, err := io.ReadFull(src, version[:]); err != nil {
		return h, truncated(err)
	}
	if version[0] < 1 || version[0] > 3 {
		return h, ErrUnsupported.errorf(".npy version %d.%d is not supported, only versions 1 to 3", version[0], version[1])
	}
	var length [4]byte // of which version 1 stores two
	stored, err := io.ReadFull(src, length[:min(2*version[0], 4)])
	if err != nil {
		return h, truncated(err)
	}
	n := binary.LittleEndian.Uint32(length[:])
	if n > 1<<20 {
		return h, errHeader
	}
	text, err := readExactly(src, int(n))
	if err != nil {
		return h, err
	}
	h.length = int64(len(npyMagic) + len(version) + stored + len(text))
	err = h.parse(string(text))
	return h, err
}

// readExactly returns the next n bytes of src, in memory that grows only as they arrive.
func readExactly(src io.Reader, n int) ([]byte, error) {
	b, err := io.ReadAll(io.LimitReader(src, int64(n)))
	if err == nil && len(b) < n {
		err = errTruncated
	}
	return b, err
}

// truncated replaces an early end of file by errTruncated.
func truncated(err error) error {
	if err == io.EOF || err == io.ErrUnexpectedEOF {
		return errTruncated
	}
	return err
}

// parse reads a Python dictionary such as
// {'descr': '<f8', 'fortran_order': False, 'shape': (3, 2), }.
func (h *npyHeader) parse(text string) (err error) {
	text = strings.ReplaceAll(strings.Join(strings.Fields(text), ""), `"`, "'")
	between := func(before, after string) (string, bool) {
		_, rest, _ := strings.Cut(text, before)
		value, _, ok := strings.Cut(rest, after)
		return value, ok
	}
	if strings.Contains(text, "'descr':[") {
		return ErrUnsupported.errorf("structured arrays are not supported; save the fields as columns, with numpy.lib.recfunctions.structured_to_unstructured")
	}
	descr, hasDescr := between("'descr':'", "'")
	shape, hasShape := between("'shape':(", ")")
	h.fortran = strings.Contains(text, "'fortran_order':True")
	if !hasDescr || !hasShape || !h.fortran && !strings.Contains(text, "'fortran_order':False") {
		return errHeader
	}
	if h.element, err = parseElement(descr); err != nil {
		return err
	}
	if shape == "" {
		return ErrMalformed.errorf("the array is a single number, not a table")
	}
	h.width = 1
	for i, field := range strings.Split(strings.TrimSuffix(shape, ","), ",") {
		n, err := strconv.ParseUint(strings.TrimSuffix(field, "L"), 10, 63)
		switch {
		case err != nil && !errors.Is(err, strconv.ErrRange), i >= 64:
			return errHeader
		case n == 0:
			return ErrMalformed.errorf("the array is empty: its shape is (%.80s)", shape)
		case i == 0:
			h.rows = int64(n)
		case n > uint64(MaxColumns/h.width):
			return ErrTooLarge.errorf("the shape (%.80s) has more than the limit of %d columns; the first dimension counts rows", shape, MaxColumns)
		default:
			h.shape, h.width = append(h.shape, int(n)), h.width*int(n)
		}
	}
	if h.rows > math.MaxInt64/16/int64(h.width) {
		return ErrTooLarge.errorf("the shape (%.80s) is too large for any file", shape)
	}
	return nil
}

// appendNPYHeader appends a header for float64 values. Its length does not depend on
// rows, so it can be replaced in place.
func appendNPYHeader(dst []byte, rows int64, shape []int) []byte {
	count, rest := strconv.FormatInt(rows, 10), ","
	for _, n := range shape {
		rest += " " + strconv.Itoa(n) + ","
	}
	if len(shape) > 0 {
		rest = strings.TrimSuffix(rest, ",")
	}
	text := "{'descr': '<f8', 'fortran_order': False, 'shape': (" + count + rest + "), }" + strings.Repeat(" ", 20-len(count))
	text += strings.Repeat(" ", 63-(len(npyMagic)+4+len(text))%64) + "\n"
	dst = append(dst, npyMagic+"\x01\x00"...)
	return append(binary.LittleEndian.AppendUint16(dst, uint16(len(text))), text...)
}
