package main

import (
	"archive/tar"
	"archive/zip"
	"bytes"
	"compress/gzip"
	"errors"
	"io/fs"
	"path"
	"time"
)

// packedAt is the date of every file, so that no clock shows in an archive.
var packedAt = time.Date(2000, time.January, 1, 0, 0, 0, 0, time.UTC)

// entry is a file in an archive.
type entry struct {
	name    string
	mode    fs.FileMode
	content []byte
}

func packTar(folder string, entries []entry) ([]byte, error) {
	var out bytes.Buffer
	zipped := gzip.NewWriter(&out)
	files := tar.NewWriter(zipped)
	for _, e := range entries {
		if err := files.WriteHeader(&tar.Header{Name: path.Join(folder, e.name), Mode: int64(e.mode), Size: int64(len(e.content)), ModTime: packedAt}); err != nil {
			return nil, err
		}
		if _, err := files.Write(e.content); err != nil {
			return nil, err
		}
	}
	err := errors.Join(files.Close(), zipped.Close())
	return out.Bytes(), err
}

func packZip(folder string, entries []entry) ([]byte, error) {
	var out bytes.Buffer
	files := zip.NewWriter(&out)
	for _, e := range entries {
		header := &zip.FileHeader{Name: path.Join(folder, e.name), Method: zip.Deflate, Modified: packedAt}
		header.SetMode(e.mode)
		file, err := files.CreateHeader(header)
		if err == nil {
			_, err = file.Write(e.content)
		}
		if err != nil {
			return nil, err
		}
	}
	err := files.Close()
	return out.Bytes(), err
}
