package modelfile

import (
	"bytes"
	"fmt"
	"io"
	"io/fs"
)

// readText returns all of r but a byte-order mark. It gives up early on what is not a
// JSON object, since that may be a large table that was given by mistake.
//
// A file over the limit is refused by its size. Anything else is read in blocks, which
// are joined only at the end, so that a refusal takes no more memory than the limit.
func readText(r io.Reader, limit int64) ([]byte, error) {
	const mark, headBytes, largestBlock = "\uFEFF", 256, 1 << 20
	var blocks [][]byte
	for length, stated := int64(0), statedSize(r); max(length, stated) <= limit || length == 0; {
		block, err := readBlock(r, min(max(length, headBytes), largestBlock))
		if err != nil && err != io.EOF {
			return nil, err
		}
		if head := bytes.TrimLeft(block, mark+" \t\r\n"); length == 0 && (len(block) == 0 || len(head) > 0 && head[0] != '{') {
			return nil, errNotModel
		}
		blocks, length = append(blocks, block), length+int64(len(block))
		if err == io.EOF && length <= limit {
			return bytes.TrimPrefix(bytes.Join(blocks, nil), []byte(mark)), nil
		}
	}
	return nil, fmt.Errorf("the file is over the limit of %d bytes for a model", limit)
}

// readBlock reads n bytes, or fewer with an error. Unlike io.ReadFull, it keeps the end of
// r apart from an io.ErrUnexpectedEOF of r's own.
func readBlock(r io.Reader, n int64) (block []byte, err error) {
	block = make([]byte, 0, n)
	for len(block) < cap(block) && err == nil {
		var got int
		got, err = r.Read(block[len(block):cap(block)])
		block = block[:len(block)+got]
	}
	return block, err
}

// statedSize returns the size of a regular file, and 0 for any other reader.
func statedSize(r io.Reader) int64 {
	if file, ok := r.(fs.File); ok {
		if info, err := file.Stat(); err == nil && info.Mode().IsRegular() {
			return info.Size()
		}
	}
	return 0
}
