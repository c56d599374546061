// Package web holds the files that browsers load: the game client, the view bridge and the stylesheets.
// It imports nothing of ours.
package web

import (
	"bytes"
	"crypto/sha256"
	"embed"
	"encoding/hex"
	"io/fs"
	"net/http"
	"path"
	"strings"
	"sync"
	"time"
)

// Prefix is the URL path under which [Handler] must be mounted.
const Prefix = "/assets/"

//go:embed bridge client css host physics preview ranked scene site sound voice
var embedded embed.FS

// contentTypes is fixed here because the system's table can be wrong, and browsers refuse a module of the wrong type.
var contentTypes = map[string]string{
	".css":   "text/css; charset=utf-8",
	".gif":   "image/gif",
	".html":  "text/html; charset=utf-8",
	".jpeg":  "image/jpeg",
	".jpg":   "image/jpeg",
	".js":    "text/javascript; charset=utf-8",
	".json":  "application/json",
	".mjs":   "text/javascript; charset=utf-8",
	".mp3":   "audio/mpeg",
	".ogg":   "audio/ogg",
	".png":   "image/png",
	".svg":   "image/svg+xml",
	".wav":   "audio/wav",
	".webp":  "image/webp",
	".woff":  "font/woff",
	".woff2": "font/woff2",
}

// ContentType returns the media type of a file, or "" when files of its kind are never sent to browsers.
func ContentType(name string) string {
	return contentTypes[strings.ToLower(path.Ext(name))]
}

// File is the content of a browser file, ready to be served.
type File struct {
	contentType string
	etag        string
	content     []byte
}

// NewFile prepares content for serving. The name decides its media type.
func NewFile(name string, content []byte) *File {
	sum := sha256.Sum256(content)
	return &File{contentType: ContentType(name), etag: `"` + hex.EncodeToString(sum[:12]) + `"`, content: content}
}

// Content returns the file's bytes, which the caller must not change, and a digest of them.
func (f *File) Content() (content []byte, digest string) { return f.content, f.etag }

// ServeHTTP sends the file. Any origin may read it, because views have an opaque origin
// and browsers load their modules and fonts only with CORS.
func (f *File) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	h := w.Header()
	h.Set("Content-Type", f.contentType)
	h.Set("ETag", f.etag)
	h.Set("Cache-Control", "no-cache")
	h.Set("Access-Control-Allow-Origin", "*")
	h.Set("Cross-Origin-Resource-Policy", "cross-origin")
	h.Set("X-Content-Type-Options", "nosniff")
	http.ServeContent(w, r, "", time.Time{}, bytes.NewReader(f.content))
}

var files = sync.OnceValue(func() map[string]*File {
	byURL := map[string]*File{}
	// An embedded file system cannot fail to be read.
	_ = fs.WalkDir(embedded, ".", func(name string, entry fs.DirEntry, _ error) error {
		if !entry.IsDir() && ContentType(name) != "" {
			content, _ := embedded.ReadFile(name)
			byURL[Prefix+name] = NewFile(name, content)
		}
		return nil
	})
	return byURL
})

// Handler serves web/X as /assets/X.
func Handler() http.Handler {
	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		file, ok := files()[r.URL.Path]
		if !ok {
			http.NotFound(w, r)
			return
		}
		file.ServeHTTP(w, r)
	})
}
