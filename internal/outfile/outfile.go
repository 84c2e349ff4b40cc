// Package outfile writes an output file so that it appears whole or not at all.
//
//	f, err := outfile.Create(path)
//	if err != nil { … }
//	defer f.Discard()
//	… write to f …
//	return f.Commit()
//
// The package handles no signals. To leave nothing behind after Ctrl-C, either cancel the
// work so that the deferred Discard runs, or call Discard from the goroutine that gets
// the signal, before exiting.
package outfile

import (
	"errors"
	"fmt"
	"io/fs"
	"math/rand/v2"
	"os"
	"path/filepath"
	"strconv"
	"sync"
)

// A File is an output on its way to a path. Its errors name that path.
type File struct {
	file   *os.File
	path   string // as the caller gave it
	target string // what Commit replaces, or "" if file is the output itself

	mutex sync.Mutex
	done  bool
}

// Create starts an output. It is written to a temporary file beside its path, or beside
// the target if path is a symbolic link, and keeps the permissions of a file that it
// replaces. A device or a named pipe is written directly. A path that cannot be written
// fails here, so Create is best called before long work.
func Create(path string) (*File, error) {
	f := &File{path: path}
	if err := f.open(); err != nil {
		return nil, f.wrap(err)
	}
	return f, nil
}

func (f *File) open() error {
	old, err := os.Stat(f.path)
	permissions := fs.FileMode(0o666)
	if err == nil {
		// This also refuses a directory or a read-only file, which a rename might not.
		if f.file, err = os.OpenFile(f.path, os.O_WRONLY, 0); err != nil || !old.Mode().IsRegular() {
			return err
		}
		f.file.Close()
		permissions = old.Mode().Perm()
	} else if !errors.Is(err, fs.ErrNotExist) || f.path == "" {
		return err
	}
	if f.target, err = followLinks(f.path); err != nil {
		return err
	}
	dir, _ := filepath.Split(f.target)
	name := dir + ".sbridge-" + strconv.FormatUint(rand.Uint64(), 36) + ".tmp"
	if f.file, err = os.OpenFile(name, os.O_WRONLY|os.O_CREATE|os.O_EXCL, permissions); err != nil {
		return err
	}
	if old != nil {
		// This restores what the umask took away. Some file systems have no permissions to set.
		_ = f.file.Chmod(permissions)
	}
	return nil
}

// followLinks returns the path that a chain of symbolic links ends at, which need not
// exist. Paths are not cleaned, since ".." after a linked directory is not lexical.
func followLinks(path string) (string, error) {
	for range 255 {
		target, err := os.Readlink(path)
		if err != nil {
			return path, nil
		}
		if dir, _ := filepath.Split(path); !filepath.IsAbs(target) {
			target = dir + target
		}
		path = target
	}
	return "", errors.New("too many symbolic links")
}

// Write implements io.Writer. It is not buffered.
func (f *File) Write(p []byte) (int, error) {
	n, err := f.file.Write(p)
	return n, f.wrap(err)
}

// Seek implements io.Seeker. It fails on a pipe.
func (f *File) Seek(offset int64, whence int) (int64, error) {
	at, err := f.file.Seek(offset, whence)
	return at, f.wrap(err)
}

// Commit closes the output and moves it to its path. If it fails, the path is as it was.
// It does not wait for the disk, so it is no guard against a power cut.
func (f *File) Commit() error { return f.finish(true) }

// Discard closes the output and removes its temporary file. It does nothing after Commit
// or Discard, and may be called from any goroutine at any time.
func (f *File) Discard() { _ = f.finish(false) }

func (f *File) finish(keep bool) error {
	f.mutex.Lock()
	defer f.mutex.Unlock()
	if f.done {
		return f.wrap(fs.ErrClosed)
	}
	f.done = true
	err := f.file.Close()
	if f.target != "" {
		if keep && err == nil {
			err = os.Rename(f.file.Name(), f.target)
		}
		if !keep || err != nil {
			os.Remove(f.file.Name())
		}
	}
	return f.wrap(err)
}

// wrap puts the caller's path in place of the temporary one.
func (f *File) wrap(err error) error {
	switch e := err.(type) {
	case nil:
		return nil
	case *fs.PathError:
		err = e.Err
	case *os.LinkError:
		err = e.Err
	}
	return fmt.Errorf("cannot write %s: %w", f.path, err)
}

// CheckDistinct returns an error if output is the same regular file as one of the inputs,
// under any name. An input "-" is standard input, and an output "" or "-" is standard
// output. Paths that do not exist, such as an empty input, are distinct from all others.
func CheckDistinct(output string, inputs ...string) error {
	if output == "" {
		output = "-"
	}
	out, err := stat(output, os.Stdout)
	if err != nil || !out.Mode().IsRegular() {
		return nil
	}
	for _, input := range inputs {
		if in, err := stat(input, os.Stdin); err == nil && os.SameFile(in, out) {
			return fmt.Errorf("the output %s is the same file as the input %s; choose another name", output, input)
		}
	}
	return nil
}

func stat(path string, standard *os.File) (fs.FileInfo, error) {
	if path == "-" {
		return standard.Stat()
	}
	return os.Stat(path)
}
