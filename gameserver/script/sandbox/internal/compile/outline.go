package compile

import (
	"bytes"
	"errors"
	"fmt"
	"strings"
	"unicode/utf8"

	"github.com/yuin/gopher-lua/ast"
	"github.com/yuin/gopher-lua/parse"
)

// outline is what one pass over the tokens learns: whether the source is too deep to hand to the parser, whose
// stack has no limit, and which bracket or block was left open, which the parser does not say.
type outline struct {
	open     []opening
	chain    int // operators that wait for their right side, over all openings
	lastLine int
	excess   *Error

	mismatch   *Error // the first closing token that does not fit
	mismatchAt ast.Position
	badToken   ast.Position // where the lexer gave up
}

type opening struct {
	token, closer string
	line          int
	chain         int // outline.chain when it opened
}

var closers = map[string]string{
	"(": ")", "[": "]", "{": "}", "function": "end", "if": "end", "do": "end", "repeat": "until",
}

func scan(source []byte) *outline {
	o := &outline{lastLine: 1 + bytes.Count(source, []byte("\n"))}
	scanner, lexer := parse.NewScanner(bytes.NewReader(source), ""), &parse.Lexer{}
	for o.excess == nil {
		token, err := scanner.Scan(lexer)
		if err != nil {
			o.badToken = token.Pos
			break
		}
		if token.Type == parse.EOF {
			break
		}
		if token.Type != parse.TString {
			o.see(token)
		}
	}
	return o
}

func (o *outline) see(token ast.Token) {
	line := token.Pos.Line
	switch token.Str {
	case "(", "[", "{", "function", "if", "do", "repeat":
		o.open = append(o.open, opening{token.Str, closers[token.Str], line, o.chain})
	case ")", "]", "}", "end", "until":
		o.close(token)
	case "..", "^", "not", "#", "-":
		o.chain++
	case ",", "=", ";", "then", "else", "elseif", "while", "return":
		o.endChain()
	}
	switch {
	case len(o.open) > maxNesting:
		o.excess = &Error{line, fmt.Sprintf("blocks and brackets nest more than %d deep", maxNesting)}
	case o.chain > maxChain:
		o.excess = &Error{line, fmt.Sprintf("expression too long (more than %d operators); split it", maxChain)}
	case token.Type == parse.TIdent && len(token.Str) > maxName:
		o.excess = &Error{line, fmt.Sprintf("a name is longer than %d bytes", maxName)}
	}
}

func (o *outline) endChain() {
	o.chain = 0
	if len(o.open) > 0 {
		o.chain = o.open[len(o.open)-1].chain
	}
}

func (o *outline) close(token ast.Token) {
	if len(o.open) == 0 {
		return
	}
	last := o.open[len(o.open)-1]
	if last.closer != token.Str && o.mismatch == nil {
		o.mismatch, o.mismatchAt = last.unclosed(token.Pos.Line, token.Str), token.Pos
	}
	o.endChain()
	o.open = o.open[:len(o.open)-1]
}

func (o opening) unclosed(line int, near string) *Error {
	return &Error{line, fmt.Sprintf("'%s' expected (to close '%s' at line %d) near '%s'", o.closer, o.token, o.line, near)}
}

// explain rewords an error of the parser.
func (o *outline) explain(err error) *Error {
	fault, ok := errors.AsType[*parse.Error](err)
	if !ok {
		return &Error{1, err.Error()}
	}
	line, near := fault.Pos.Line, excerpt(fault.Token)
	switch {
	case strings.HasPrefix(fault.Message, "unterminated"):
		return &Error{o.badToken.Line, "unfinished string near '" + near + "'"}
	case fault.Message == "invalid multiline comment":
		return &Error{o.badToken.Line, "unfinished long comment"}
	case line == parse.EOF && len(o.open) > 0:
		return o.open[len(o.open)-1].unclosed(o.lastLine, "<eof>")
	case line == parse.EOF:
		return &Error{o.lastLine, "unexpected end of file after '" + near + "'"}
	case o.mismatch != nil && o.mismatchAt.Line == line && o.mismatchAt.Column+len(fault.Token)-1 == fault.Pos.Column:
		return o.mismatch
	case near == "!":
		return &Error{line, "unexpected symbol near '!' (Lua writes 'not' and '~=')"}
	case strings.HasPrefix(fault.Message, "Invalid") && !utf8.ValidString(fault.Token): // the first byte of several
		return &Error{line, "only ASCII may stand outside strings and comments (look for a curly quote, a special space or an accent in a name)"}
	case strings.HasPrefix(fault.Message, "Invalid"):
		return &Error{line, "unexpected symbol near '" + near + "'"}
	case fault.Message == "parse error":
		fault.Message = "'=' or a call expected"
	}
	return &Error{line, fault.Message + " near '" + near + "'"}
}

// excerpt makes a token fit for a message of one line.
func excerpt(token string) string {
	token, _, _ = strings.Cut(token, "\n")
	return strings.ToValidUTF8(token[:min(len(token), 40)], "?")
}
