package console

import (
	"errors"
	"fmt"
	"math"
	"slices"
	"strconv"
	"strings"

	"dlmp/gameserver/facade"
	"dlmp/gameserver/spelling"
)

// Kind is the type of an argument.
type Kind string

// The kinds, each with the Go type of its value.
const (
	Word    Kind = "word"    // string
	Text    Kind = "text"    // string: the rest of the line
	Integer Kind = "integer" // int64
	Number  Kind = "number"  // float64
	Player  Kind = "player"  // world.PlayerID, given as an id or a name
)

// Arg describes an argument.
type Arg struct {
	Name     string
	Kind     Kind
	Optional bool
	Choices  func() []string // what completion offers for a word; may be nil
}

func (a Arg) usage() string {
	usage := strings.ToUpper(a.Name)
	if a.Kind == Text {
		usage += "..."
	}
	if a.Optional {
		return "[" + usage + "]"
	}
	return usage
}

func (a Arg) choices(core *facade.Core) []string {
	var choices []string
	if a.Choices != nil {
		choices = a.Choices()
	}
	if a.Kind == Player {
		for _, id := range core.Online() {
			if p, err := core.Player(id); err == nil {
				choices = append(choices, p.Name)
			}
		}
	}
	return choices
}

// CheckArgs says what is wrong with a list of arguments.
func CheckArgs(args []Arg) error {
	kinds := []string{string(Word), string(Text), string(Integer), string(Number), string(Player)}
	for i, arg := range args {
		switch {
		case !slices.Contains(kinds, string(arg.Kind)):
			return fmt.Errorf("the type of %s must be one of %s%s", arg.Name, strings.Join(kinds, ", "), spelling.Suggest(string(arg.Kind), kinds))
		case arg.Kind == Text && i < len(args)-1:
			return fmt.Errorf("%s takes the rest of the line, so it must come last", arg.Name)
		case i > 0 && args[i-1].Optional && !arg.Optional:
			return fmt.Errorf("%s follows an optional argument, so it must be optional too", arg.Name)
		}
	}
	return nil
}

// Split cuts typed arguments into words. A word in double quotes may hold spaces, and \" and \\.
// A text argument gets the rest of the line as it stands.
func Split(typed string, args []Arg) ([]string, error) {
	var words []string
	for rest := strings.TrimSpace(typed); rest != ""; rest = strings.TrimSpace(rest) {
		var word string
		switch {
		case len(words) < len(args) && args[len(words)].Kind == Text:
			word, rest = rest, ""
		case rest[0] == '"':
			quoted, err := strconv.QuotedPrefix(rest)
			if err != nil {
				return words, errors.New("a quotation mark is not closed")
			}
			word, _ = strconv.Unquote(quoted)
			rest = rest[len(quoted):]
		default:
			word, rest, _ = strings.Cut(rest, " ")
		}
		words = append(words, word)
	}
	return words, nil
}

func quote(word string) string {
	if strings.ContainsAny(word, ` "`) {
		return strconv.Quote(word)
	}
	return word
}

// Parse gives each argument its value. An optional one that is absent is nil.
func Parse(core *facade.Core, args []Arg, words []string) ([]any, error) {
	if n := len(args); len(words) > n {
		if n == 0 || args[n-1].Kind != Text {
			return nil, fmt.Errorf("%q is one argument too many", words[n])
		}
		words = append(slices.Clone(words[:n-1]), strings.Join(words[n-1:], " "))
	}
	values := make([]any, len(args))
	for i, arg := range args {
		var err error
		switch {
		case i < len(words):
			values[i], err = arg.parse(core, words[i])
		case !arg.Optional:
			err = fmt.Errorf("%s is missing", strings.ToUpper(arg.Name))
		}
		if err != nil {
			return nil, err
		}
	}
	return values, nil
}

func (a Arg) parse(core *facade.Core, word string) (any, error) {
	switch a.Kind {
	case Player:
		return core.Find(word)
	case Integer:
		n, err := strconv.ParseInt(word, 10, 54) // what a Lua number holds exactly
		if err != nil {
			return nil, fmt.Errorf("%s must be a whole number, not %q", strings.ToUpper(a.Name), word)
		}
		return n, nil
	case Number:
		n, err := strconv.ParseFloat(word, 64)
		if err != nil || math.IsNaN(n) || math.IsInf(n, 0) {
			return nil, fmt.Errorf("%s must be a number, not %q", strings.ToUpper(a.Name), word)
		}
		return n, nil
	default:
		return word, nil
	}
}
