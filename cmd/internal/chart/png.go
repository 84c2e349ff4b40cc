package chart

import (
	"bytes"
	"compress/zlib"
	"encoding/binary"
	"hash/crc32"
	"io"
	"slices"
)

// A raster is a grey or colour picture, with a byte for each channel of a pixel.
type raster struct {
	width, height, channels int
	bytes                   []byte
}

// newRaster returns a white picture of 1 or 3 channels.
func newRaster(width, height, channels int) *raster {
	return &raster{width, height, channels, bytes.Repeat([]byte{255}, width*height*channels)}
}

// fill sets one channel of the square with the given top left corner.
func (r *raster) fill(x, y, side, channel int, level byte) {
	for i := range side * side {
		r.bytes[((y+i/side)*r.width+x+i%side)*r.channels+channel] = level
	}
}

// writePNG frames the picture in PNG's three chunks. Importing image/png for that would
// link its decoder and every kind of image too, which is over 0.1 MB.
func (r *raster) writePNG(w io.Writer) error {
	const depth, filterUp = 8, 2
	var pixels bytes.Buffer // writes to it cannot fail
	deflate, above := zlib.NewWriter(&pixels), make([]byte, r.width*r.channels)
	for line := range slices.Chunk(r.bytes, len(above)) {
		for i, level := range line {
			above[i] = level - above[i]
		}
		deflate.Write([]byte{filterUp})
		deflate.Write(above)
		copy(above, line)
	}
	deflate.Close()

	file, be := []byte("\x89PNG\r\n\x1a\n"), binary.BigEndian
	chunk := func(name string, data []byte) {
		named := append([]byte(name), data...)
		file = be.AppendUint32(append(be.AppendUint32(file, uint32(len(data))), named...), crc32.ChecksumIEEE(named))
	}
	colourType := byte(r.channels - 1) // 0 is grey, and 2 is red, green and blue
	chunk("IHDR", append(be.AppendUint32(be.AppendUint32(nil, uint32(r.width)), uint32(r.height)), depth, colourType, 0, 0, 0))
	chunk("IDAT", pixels.Bytes())
	chunk("IEND", nil)
	_, err := w.Write(file)
	return err
}
