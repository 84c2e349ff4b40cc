package outfile

import (
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
)

// errPartlyWritten reports that overwrite failed after it had changed the old content.
var errPartlyWritten = errors.New("it is partly overwritten")

// overwrite copies the file at source into the one at target, which must still be old.
// The part beyond the old length goes first, so that a full disk is met while the old
// content is still whole.
func overwrite(target, source string, old fs.FileInfo) error {
	src, err := os.Open(source)
	if err != nil {
		return err
	}
	defer src.Close()
	size, err := src.Seek(0, io.SeekEnd)
	if err != nil {
		return err
	}
	dst, err := os.OpenFile(target, os.O_WRONLY, 0)
	if err != nil {
		return err
	}
	defer dst.Close()
	now, err := dst.Stat()
	if err != nil {
		return err
	}
	if !os.SameFile(now, old) {
		return errors.New("another file has taken its place")
	}
	copyRange := func(from, to int64) error {
		_, err := io.Copy(io.NewOffsetWriter(dst, from), io.NewSectionReader(src, from, to-from))
		return err
	}
	shared := min(size, now.Size())
	if err := copyRange(shared, size); err != nil {
		dst.Truncate(now.Size())
		return err
	}
	if err = copyRange(0, shared); err == nil {
		err = dst.Truncate(size)
	}
	if err == nil {
		err = dst.Close()
	}
	if err != nil {
		return fmt.Errorf("%w; %w, and the whole output is in %s", cause(err), errPartlyWritten, source)
	}
	return nil
}
