package archive

import (
	"archive/tar"
	"bufio"
	"compress/gzip"
	"context"
	"crypto/sha256"
	"encoding/hex"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"strings"
)

// ErrNotABackup means that a file does not even begin as a backup does.
var ErrNotABackup = errors.New("it is not a backup of Downlink's, or its beginning is damaged")

// pack writes the manifest, and then the files that it lists from the folder stage.
func pack(ctx context.Context, to io.Writer, stage string, m Manifest) error {
	text, err := json.MarshalIndent(m, "", " ")
	if err != nil {
		return err
	}
	buffered := bufio.NewWriter(to)
	zipped, _ := gzip.NewWriterLevel(buffered, gzip.BestSpeed) // The game shares the processor.
	entries := tar.NewWriter(zipped)
	add := func(name string, size int64, from io.Reader) error {
		if err := entries.WriteHeader(&tar.Header{Name: name, Size: size, Mode: 0o600, ModTime: m.CreatedAt}); err != nil {
			return err
		}
		_, err := io.Copy(entries, interruptible{ctx, from})
		return err
	}
	if err := add(manifestPath, int64(len(text)), strings.NewReader(string(text))); err != nil {
		return err
	}
	for _, f := range m.Files {
		file, err := os.Open(in(stage, f.Path))
		if err != nil {
			return err
		}
		if err := errors.Join(add(f.Path, f.Size, file), file.Close(), os.Remove(file.Name())); err != nil {
			return err
		}
	}
	return errors.Join(entries.Close(), zipped.Close(), buffered.Flush())
}

// Inspect reads an archive to its end, and returns its manifest if every byte is as that says. It writes nothing.
func Inspect(ctx context.Context, path string) (Manifest, error) { return unpack(ctx, path, "") }

// IsBackup reports whether a file begins as a backup does.
func IsBackup(path string) bool {
	file, err := os.Open(path)
	if err != nil {
		return false
	}
	defer file.Close()
	_, _, err = begin(file)
	return err == nil
}

// begin leaves entries at the start of the manifest.
func begin(from io.Reader) (zipped *gzip.Reader, entries *tar.Reader, err error) {
	if zipped, err = gzip.NewReader(from); err != nil {
		return nil, nil, ErrNotABackup
	}
	entries = tar.NewReader(zipped)
	if header, err := entries.Next(); err != nil || header.Name != manifestPath || header.Size > maxManifestSize {
		return nil, nil, ErrNotABackup
	}
	return zipped, entries, nil
}

// unpack checks an archive, and writes its files under stage unless that is "".
func unpack(ctx context.Context, path, stage string) (m Manifest, err error) {
	file, err := os.Open(path)
	if err != nil {
		return m, fmt.Errorf("cannot read the backup: %w", err)
	}
	defer file.Close()
	zipped, entries, err := begin(interruptible{ctx, file})
	if err != nil {
		return m, fmt.Errorf("%s: %w", path, err)
	}
	if m, err = readManifest(entries); err != nil {
		return m, err
	}
	for _, f := range m.Files {
		if err := unpackFile(entries, f, stage); err != nil {
			return m, err
		}
	}
	if header, err := entries.Next(); err == nil {
		return m, damaged("it holds %q, which its manifest does not list", header.Name)
	} else if !errors.Is(err, io.EOF) {
		return m, unreadable(err)
	}
	// Only at its very end does gzip check its sum, which also covers the manifest. Tools pad a tar with zeros.
	const maxPadding = 1 << 20
	if _, err := io.CopyN(io.Discard, zipped, maxPadding); err == nil {
		return m, damaged("it goes on after its last file")
	} else if !errors.Is(err, io.EOF) {
		return m, unreadable(err)
	}
	return m, nil
}

func readManifest(from io.Reader) (m Manifest, err error) {
	text, err := io.ReadAll(from)
	if err != nil {
		return m, unreadable(err)
	}
	// A newer manifest may not decode as a whole, but its format does.
	if err = json.Unmarshal(text, &m); m.Format > Format {
		return m, fmt.Errorf("the backup is from a newer version of Downlink (format %d; this one knows %d): upgrade first", m.Format, Format)
	}
	if err != nil {
		return m, damaged("its manifest cannot be read")
	}
	return m, m.check()
}

func unpackFile(entries *tar.Reader, f File, stage string) error {
	switch header, err := entries.Next(); {
	case err != nil:
		return unreadable(err)
	case header.Typeflag != tar.TypeReg:
		return damaged("%q is a link, or something else that is not a file", header.Name)
	case header.Name != f.Path:
		return damaged("it holds %q where its manifest lists %q", header.Name, f.Path)
	case header.Size != f.Size:
		return damaged("%s has the wrong size", f.Path)
	}
	sum := sha256.New()
	content := io.TeeReader(entries, sum)
	var err error
	if stage == "" {
		_, err = io.Copy(io.Discard, content)
	} else {
		err = create(stage, f.Path, content)
	}
	if _, onDisk := errors.AsType[*fs.PathError](err); onDisk {
		return err
	}
	if err != nil {
		return unreadable(err)
	}
	if hex.EncodeToString(sum.Sum(nil)) != f.SHA256 {
		return damaged("%s does not match its checksum", f.Path)
	}
	return nil
}

func unreadable(err error) error {
	switch {
	case errors.Is(err, context.Canceled):
		return err
	case errors.Is(err, io.EOF), errors.Is(err, io.ErrUnexpectedEOF):
		return damaged("it is cut short")
	}
	return damaged("%w", err)
}

// create writes a new file under folder. Only resources are open to other users.
func create(folder, name string, content io.Reader) error {
	path, perm := in(folder, name), fs.FileMode(0o600)
	if strings.HasPrefix(name, "resources/") {
		perm = 0o644
	}
	if err := os.MkdirAll(filepath.Dir(path), perm|perm&0o444>>2); err != nil {
		return err
	}
	file, err := os.OpenFile(path, os.O_WRONLY|os.O_CREATE|os.O_EXCL, perm)
	if err != nil {
		return err
	}
	_, err = io.Copy(file, content)
	return errors.Join(err, file.Close())
}

// interruptible ends a long copy when its context does.
type interruptible struct {
	ctx  context.Context
	from io.Reader
}

func (r interruptible) Read(p []byte) (int, error) {
	if err := r.ctx.Err(); err != nil {
		return 0, err
	}
	return r.from.Read(p)
}
