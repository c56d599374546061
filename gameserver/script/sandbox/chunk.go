package sandbox

import (
	lua "github.com/yuin/gopher-lua"

	"dlmp/gameserver/script/sandbox/internal/compile"
)

// MaxSource is the most bytes that Compile accepts.
const MaxSource = compile.MaxSource

// Chunk is compiled source. It is immutable, so any number of States may share it.
type Chunk struct {
	proto *lua.FunctionProto
}

// Compile compiles source that has no byte order mark. Its error is an *Error that reads "name:line: message".
// Any goroutine may call it. A file that was compiled lately, and has not changed, is not compiled again.
func Compile(name string, source []byte) (*Chunk, error) {
	if chunk := recent.find(name, source); chunk != nil {
		return chunk, nil
	}
	proto, err := compile.Source(name, source)
	if err != nil {
		return nil, &Error{Message: name + ":" + err.Error()}
	}
	chunk := &Chunk{proto}
	recent.keep(name, source, chunk)
	return chunk, nil
}
