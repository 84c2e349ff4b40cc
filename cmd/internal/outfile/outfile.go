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

	old     fs.FileInfo // of the file at target, or nil if there was none
	inPlace bool        // Commit copies into that file, and does not rename over it

	mutex sync.Mutex
	done  bool
}

// Create starts an output. It is written to a temporary file beside its path, or beside
// the target if path is a symbolic link. A file that it replaces keeps its owner, group
// and permissions. A device, a named pipe or a descriptor such as /dev/stderr is written
// directly. A path that cannot be written fails here, so Create is best called before
// long work.
func Create(path string) (*File, error) {
	f := &File{path: path}
	if err := f.open(); err != nil {
		return nil, f.wrap(err)
	}
	return f, nil
}

func (f *File) open() error {
	target, err := followLinks(f.path)
	if err != nil {
		return err
	}
	if d := descriptorAt(target); d != nil {
		f.file, err = d.open(target)
		return err
	}
	permissions := fs.FileMode(0o666)
	// This also refuses a directory or a read-only file, which a rename might not.
	if f.file, err = os.OpenFile(f.path, os.O_WRONLY, 0); err == nil {
		if f.old, err = f.file.Stat(); err == nil && !f.old.Mode().IsRegular() {
			return nil
		}
		f.file.Close()
		if err != nil {
			return err
		}
		permissions = 0o600 // until it has the old file's group
	} else if !errors.Is(err, fs.ErrNotExist) || f.path == "" {
		return err
	}
	f.target = target
	dir, _ := filepath.Split(target)
	name := dir + ".sbridge-" + strconv.FormatUint(rand.Uint64(), 36) + ".tmp"
	if f.file, err = os.OpenFile(name, os.O_WRONLY|os.O_CREATE|os.O_EXCL, permissions); err != nil || f.old == nil {
		return err
	}
	// Whoever may not give a file this owner would take it over by a rename, and in a
	// sticky directory may not rename over it at all.
	f.inPlace = copyOwner(f.file, f.old) != nil
	if !f.inPlace {
		_ = f.file.Chmod(f.old.Mode().Perm()) // some file systems have no permissions to set
	}
	return nil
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
//
// Where a rename is refused or would change the owner, the output is copied into the old
// file. If that fails halfway, the temporary file stays, and the error names it.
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
	if f.target == "" {
		return f.wrap(err)
	}
	if keep && err == nil {
		return f.wrap(f.replace())
	}
	os.Remove(f.file.Name())
	return f.wrap(err)
}

// replace moves the content of the temporary file to the target.
func (f *File) replace() (err error) {
	temporary := f.file.Name()
	if !f.inPlace {
		if err = os.Rename(temporary, f.target); err == nil {
			return nil
		}
	}
	if f.old != nil { // a rename also fails on a file that is a mount point, as in a container
		err = overwrite(f.target, temporary, f.old)
	}
	if !errors.Is(err, errPartlyWritten) {
		os.Remove(temporary)
	}
	return err
}

// wrap puts the caller's path in place of the temporary one.
func (f *File) wrap(err error) error {
	if err == nil {
		return nil
	}
	return fmt.Errorf("cannot write %s: %w", f.path, cause(err))
}

// cause returns an error of package os without its paths.
func cause(err error) error {
	switch e := err.(type) {
	case *fs.PathError:
		return e.Err
	case *os.LinkError:
		return e.Err
	}
	return err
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
