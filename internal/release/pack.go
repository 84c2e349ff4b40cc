package main

import (
	"archive/tar"
	"archive/zip"
	"bytes"
	"compress/gzip"
	"errors"
	"io/fs"
	"time"
)

// A member is a file in an archive. It has no owner, and no date of its own.
type member struct {
	name string
	mode fs.FileMode
	data []byte
}

func packTar(members []member, date time.Time) ([]byte, error) {
	var packed bytes.Buffer
	compressor := gzip.NewWriter(&packed)
	archive := tar.NewWriter(compressor)
	for _, m := range members {
		header := tar.Header{Name: m.name, Mode: int64(m.mode), Size: int64(len(m.data)), ModTime: date}
		if err := archive.WriteHeader(&header); err != nil {
			return nil, err
		}
		if _, err := archive.Write(m.data); err != nil {
			return nil, err
		}
	}
	err := errors.Join(archive.Close(), compressor.Close())
	return packed.Bytes(), err
}

func packZip(members []member, date time.Time) ([]byte, error) {
	var packed bytes.Buffer
	archive := zip.NewWriter(&packed)
	for _, m := range members {
		header := zip.FileHeader{Name: m.name, Method: zip.Deflate, Modified: date}
		header.SetMode(m.mode)
		file, err := archive.CreateHeader(&header)
		if err != nil {
			return nil, err
		}
		if _, err := file.Write(m.data); err != nil {
			return nil, err
		}
	}
	err := archive.Close()
	return packed.Bytes(), err
}
