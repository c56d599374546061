package sandbox

import "sync"

// Limits of [recent]. When a file would pass either, all that is kept is forgotten.
const (
	maxRecentFiles = 512
	maxRecentBytes = MaxSource // of source
)

// recent has the last version of each file that was compiled. A resource is loaded to be checked,
// again to be started, and again for each restart and each of its test cases.
var recent chunkCache

type chunkCache struct {
	mu    sync.Mutex
	files map[string]compiledFile // by name
	bytes int
}

type compiledFile struct {
	source string
	chunk  *Chunk
}

func (c *chunkCache) find(name string, source []byte) *Chunk {
	c.mu.Lock()
	defer c.mu.Unlock()
	if file := c.files[name]; file.source == string(source) {
		return file.chunk
	}
	return nil
}

func (c *chunkCache) keep(name string, source []byte, chunk *Chunk) {
	c.mu.Lock()
	defer c.mu.Unlock()
	c.bytes -= len(c.files[name].source)
	delete(c.files, name)
	if c.files == nil || len(c.files) == maxRecentFiles || c.bytes+len(source) > maxRecentBytes {
		c.files, c.bytes = map[string]compiledFile{}, 0
	}
	c.files[name] = compiledFile{string(source), chunk}
	c.bytes += len(source)
}
