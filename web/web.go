// Package web holds the files that browsers load: the game client, the view bridge and the stylesheets.
// It imports nothing of ours.
package web

import (
	"bytes"
	"compress/gzip"
	"crypto/sha256"
	"embed"
	"encoding/hex"
	"io/fs"
	"net/http"
	"path"
	"strings"
	"sync"
	"time"

	"golang.org/x/net/http/httpguts"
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
	gzipped     func() []byte // nil for a kind that is compressed already, and for a small file
}

// minGzipped is the least size at which gzip saves more than its headers cost.
const minGzipped = 512

// NewFile prepares content for serving. The name decides its media type.
func NewFile(name string, content []byte) *File {
	sum := sha256.Sum256(content)
	f := &File{contentType: ContentType(name), etag: `"` + hex.EncodeToString(sum[:12]) + `"`, content: content}
	if kind := f.contentType; len(content) >= minGzipped && (strings.HasPrefix(kind, "text/") || kind == "application/json" || kind == "image/svg+xml") {
		f.gzipped = sync.OnceValue(func() []byte { // by the first request that takes it
			var packed bytes.Buffer
			w := gzip.NewWriter(&packed)
			_, _ = w.Write(content) // A buffer takes everything.
			_ = w.Close()
			return packed.Bytes()
		})
	}
	return f
}

// Content returns the file's bytes, which the caller must not change, and a digest of them.
func (f *File) Content() (content []byte, digest string) { return f.content, f.etag }

// ServeHTTP sends the file. Any origin may read it, because views have an opaque origin
// and browsers load their modules and fonts only with CORS.
func (f *File) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	h := w.Header()
	h.Set("Content-Type", f.contentType)
	content, etag := f.content, f.etag
	if f.gzipped != nil {
		h.Add("Vary", "Accept-Encoding")
		// A weighted "gzip;q=…" is not the token, so it gets the plain file, as does a range.
		if httpguts.HeaderValuesContainsToken(r.Header["Accept-Encoding"], "gzip") && r.Header.Get("Range") == "" {
			content, etag = f.gzipped(), strings.TrimSuffix(etag, `"`)+`-gzip"`
			h.Set("Content-Encoding", "gzip")
		}
	}
	h.Set("ETag", etag)
	h.Set("Cache-Control", "no-cache")
	h.Set("Access-Control-Allow-Origin", "*")
	h.Set("Cross-Origin-Resource-Policy", "cross-origin")
	h.Set("X-Content-Type-Options", "nosniff")
	http.ServeContent(w, r, "", time.Time{}, bytes.NewReader(content))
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
