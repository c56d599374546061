package mapfile

import (
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"strings"

	"dlmp/gameserver/maps"
)

// MetaFile is the file beside an MTA map that has its name and author.
const MetaFile = "meta.xml"

// Open loads a map file, an MTA resource's folder or its meta.xml. Its errors start with the faulty file's name.
func Open(path string, o Options) (Loaded, error) {
	var warnings []string
	folder := filepath.Dir(path)
	if info, err := os.Stat(path); err == nil && (info.IsDir() || strings.EqualFold(info.Name(), MetaFile)) {
		metaPath := path
		if info.IsDir() {
			folder, metaPath = path, filepath.Join(path, MetaFile)
		}
		files, err := mapsOf(metaPath)
		if err != nil {
			return Loaded{}, err
		}
		if path = filepath.Join(folder, files[0]); len(files) > 1 {
			warnings = []string{fmt.Sprintf("%s names %d maps, and only the first, %q, was imported", MetaFile, len(files), files[0])}
		}
		o.Meta, _ = ReadFile(metaPath)
	} else if o.Meta == nil {
		o.Meta, _ = ReadFile(filepath.Join(folder, MetaFile)) // a map needs none
	}
	data, err := ReadFile(path)
	if err != nil {
		return Loaded{}, err
	}
	loaded, err := Load(data, o)
	if err != nil {
		return Loaded{}, Named(path, err)
	}
	loaded.Warnings = append(warnings, loaded.Warnings...)
	return loaded, nil
}

// mapsOf returns the maps that a meta.xml names: at least one, and the first is within its folder.
func mapsOf(metaPath string) ([]string, error) {
	data, err := ReadFile(metaPath)
	if errors.Is(err, fs.ErrNotExist) {
		return nil, fmt.Errorf("%s is a folder with no %s; name the map's file", filepath.Dir(metaPath), MetaFile)
	} else if err != nil {
		return nil, err
	}
	meta, err := parseMeta(data)
	switch {
	case err != nil:
		return nil, Named(metaPath, err)
	case len(meta.Files) == 0:
		return nil, fmt.Errorf(`%s names no map: it has no <map src="…">`, metaPath)
	case !filepath.IsLocal(meta.Files[0]):
		return nil, fmt.Errorf("%s: the map %.200q is outside its folder", metaPath, meta.Files[0])
	}
	return meta.Files, nil
}

// ReadFile reads as much of a file as it takes to tell that it is too large for a map.
func ReadFile(path string) ([]byte, error) {
	file, err := os.Open(path)
	if err != nil {
		return nil, err
	}
	defer file.Close()
	return io.ReadAll(io.LimitReader(file, maps.MaxBytes+1))
}
