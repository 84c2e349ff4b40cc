//go:build unix

package outfile

import (
	"io/fs"
	"os"
	"syscall"
)

// duplicate returns a file that shares its position with a descriptor.
func duplicate(number int, name string) (*os.File, error) {
	if _, err := syscall.Write(number, nil); err != nil { // it is not open for writing
		return nil, err
	}
	second, err := syscall.Dup(number)
	if err != nil {
		return nil, err
	}
	syscall.CloseOnExec(second)
	return os.NewFile(uintptr(second), name), nil
}

// copyOwner gives a file the owner and group of another.
func copyOwner(dst *os.File, src fs.FileInfo) error {
	info, err := dst.Stat()
	if err != nil {
		return err
	}
	have, want := info.Sys().(*syscall.Stat_t), src.Sys().(*syscall.Stat_t)
	if have.Uid == want.Uid && have.Gid == want.Gid {
		return nil
	}
	return dst.Chown(int(want.Uid), int(want.Gid))
}
