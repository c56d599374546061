package resource

import (
	"bytes"
	"cmp"
	"context"
	"crypto/sha256"
	"errors"
	"fmt"
	"io"
	"net/url"
	"path"
	"slices"
	"strings"

	"dlmp/views"
	"dlmp/web"
)

// loadFiles reads what may be served for a view, and gives its frame a URL that changes when a reload is needed.
func (l viewLoader) loadFiles(v *View) error {
	gather := l.frameFiles
	if l.Bundle != "" {
		gather = l.bundleFiles
	}
	contents, err := gather()
	if err != nil {
		return err
	}
	v.Files = map[string]*web.File{}
	page, styles := sha256.New(), sha256.New()
	for _, name := range sortedKeys(contents) {
		v.Files[name] = web.NewFile(cmp.Or(name, "index.html"), contents[name])
		var sum io.Writer = page
		if path.Ext(name) == ".css" && l.Bundle == "" {
			sum = styles
		}
		fmt.Fprintf(sum, "%q %d %s", name, len(contents[name]), contents[name])
	}
	v.Frame.URL = fmt.Sprintf("/views/%s/%s/?v=%x", v.Resource, v.Name, page.Sum(nil)[:8])
	v.Frame.Styles = fmt.Sprintf("%x", styles.Sum(nil)[:8])
	return nil
}

// frameFiles returns the document of a server-rendered view and its declared files, by their paths in the folder.
func (l viewLoader) frameFiles() (map[string][]byte, error) {
	contents := map[string][]byte{}
	styles, err := l.linked(contents, "styles", l.Styles, ".css")
	if err != nil {
		return nil, err
	}
	scripts, err := l.linked(contents, "scripts", l.Scripts, ".js", ".mjs")
	if err != nil {
		return nil, err
	}
	for _, pattern := range l.Files {
		names, err := l.glob(pattern)
		// A pattern such as "views/*" must not publish the templates beside the pictures.
		names = slices.DeleteFunc(names, func(name string) bool {
			return strings.EqualFold(path.Ext(name), ".html") || web.ContentType(name) == ""
		})
		if err == nil && len(names) == 0 {
			err = fmt.Errorf("%s names nothing that a view can load; Lua, SQL, TOML and templates are never served", pattern)
		}
		if err != nil {
			return nil, l.fault(err, "files")
		}
		if err := l.readServed(contents, "", names...); err != nil {
			return nil, err
		}
	}
	if l.Kit != "" {
		styles = append([]string{web.Prefix + "css/kit.css"}, styles...)
	}
	var document bytes.Buffer
	err = views.Frame(cmp.Or(l.Title, l.name), styles, scripts).Render(context.Background(), &document)
	contents[""] = document.Bytes()
	return contents, err
}

// linked reads the files that the document links to, and returns their relative URLs.
func (l viewLoader) linked(contents map[string][]byte, key string, written []string, extensions ...string) ([]string, error) {
	var urls []string
	for _, each := range written {
		name, err := l.resolve(each)
		if err == nil && !slices.Contains(extensions, path.Ext(name)) {
			err = fmt.Errorf("%s is not a %s file", each, extensions[0])
		}
		if err != nil {
			return nil, l.fault(err, key)
		}
		if err := l.readServed(contents, "", name); err != nil {
			return nil, err
		}
		urls = append(urls, (&url.URL{Path: name}).String())
	}
	return urls, nil
}

// bundleFiles returns the files of a static bundle, by their paths in it.
func (l viewLoader) bundleFiles() (map[string][]byte, error) {
	if len(l.Styles)+len(l.Scripts)+len(l.Files) > 0 {
		return nil, l.fault(errors.New("a bundle links its own files, so it has no styles, scripts or files"), "bundle")
	}
	dir, err := l.resolve(l.Bundle)
	if err == nil {
		_, err = l.resolve(dir + "/index.html")
	}
	if err != nil {
		return nil, l.fault(err, "bundle")
	}
	names, err := l.list(dir)
	if err != nil {
		return nil, err
	}
	contents := map[string][]byte{}
	err = l.readServed(contents, dir+"/", slices.DeleteFunc(names, func(name string) bool { return web.ContentType(name) == "" })...)
	contents[""] = contents["index.html"]
	return contents, err
}

func (l viewLoader) readServed(contents map[string][]byte, base string, names ...string) (err error) {
	for _, name := range names {
		read := l.read
		if kind := web.ContentType(name); strings.HasPrefix(kind, "text/") || kind == "application/json" { // browsers read these as UTF-8
			read = l.readText
		}
		if contents[strings.TrimPrefix(name, base)], err = read(name); err != nil {
			return err
		}
	}
	return nil
}
