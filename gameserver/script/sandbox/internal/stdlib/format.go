package stdlib

import (
	"fmt"
	"math"
	"strconv"
	"strings"

	lua "github.com/yuin/gopher-lua"

	"dlmp/gameserver/script/sandbox/internal/number"
)

// directive is one conversion of string.format.
type directive struct {
	flags     string
	width     int
	precision int // -1 when not given
	verb      byte
}

func (l *Library) format(ls *lua.LState) int {
	template, out := l.CheckString(ls, 1), builder{meter: l.meter}
	for arg := 1; ; {
		l.spend(4)
		plain, rest, found := strings.Cut(template, "%")
		out.write(plain)
		if !found {
			return give(ls, out.value())
		}
		if template, found = strings.CutPrefix(rest, "%"); found {
			out.write("%")
			continue
		}
		if arg++; arg > ls.GetTop() {
			ls.ArgError(arg, "no value")
		}
		var d directive
		template = d.parse(ls, rest)
		l.convert(ls, &out, d, arg)
	}
}

// parse reads what follows a '%' and returns the rest.
func (d *directive) parse(ls *lua.LState, text string) string {
	const maxFlags = 5
	head := text[:min(len(text), maxFlags+1)]
	d.flags = head[:len(head)-len(strings.TrimLeft(head, "-+ #0"))]
	if len(d.flags) > maxFlags {
		ls.RaiseError("invalid format (repeated flags)")
	}
	d.width, text = twoDigits(ls, text[len(d.flags):])
	d.precision = -1
	if rest, ok := strings.CutPrefix(text, "."); ok {
		d.precision, text = twoDigits(ls, rest)
	}
	if text == "" {
		ls.RaiseError("%s", "invalid option '%' to 'format'")
	}
	d.verb = text[0]
	return text[1:]
}

func twoDigits(ls *lua.LState, text string) (value int, rest string) {
	for count := 0; text != "" && text[0] >= '0' && text[0] <= '9'; count++ {
		if count == 2 {
			ls.RaiseError("invalid format (width or precision too long)")
		}
		value, text = 10*value+int(text[0]-'0'), text[1:]
	}
	return value, text
}

func (l *Library) convert(ls *lua.LState, out *builder, d directive, arg int) {
	switch d.verb {
	case 'd', 'i', 'u', 'o', 'x', 'X':
		n := math.Trunc(l.checkNumber(ls, arg))
		signed := d.verb == 'd' || d.verb == 'i'
		if !(n >= -(1<<63) && n < 1<<64) || signed && n >= 1<<63 {
			ls.ArgError(arg, "number has no integer representation")
		}
		l.spend(conversionCost)
		out.write(d.integer(n, signed))
	case 'e', 'E', 'f', 'g', 'G':
		n := l.checkNumber(ls, arg)
		_, exponent := math.Frexp(n)
		l.spend(4*conversionCost + 2*max(exponent, -exponent, d.precision))
		out.write(d.float(n))
	case 'c':
		out.write(d.pad("", string([]byte{byte(l.checkInt(ls, arg))}), false))
	case 's':
		text := l.displayText(ls, ls.Get(arg))
		if d.precision >= 0 {
			text = text[:min(len(text), d.precision)]
		}
		out.write(d.pad("", text, false))
	case 'q':
		l.quote(out, l.CheckString(ls, arg))
	default:
		ls.RaiseError("invalid option '%%%c' to 'format'", d.verb)
	}
}

func (d *directive) has(flag byte) bool { return strings.IndexByte(d.flags, flag) >= 0 }

func (d *directive) sign(negative bool) string {
	switch {
	case negative:
		return "-"
	case d.has('+'):
		return "+"
	case d.has(' '):
		return " "
	}
	return ""
}

// pad fills the width: on the right, on the left, or with zeros after the prefix.
func (d *directive) pad(prefix, body string, zeros bool) string {
	switch missing := d.width - len(prefix) - len(body); {
	case missing <= 0:
		return prefix + body
	case d.has('-'):
		return prefix + body + strings.Repeat(" ", missing)
	case zeros && d.has('0'):
		return prefix + strings.Repeat("0", missing) + body
	default:
		return strings.Repeat(" ", missing) + prefix + body
	}
}

func (d *directive) integer(n float64, signed bool) string {
	prefix, magnitude, base := "", uint64(math.Abs(n)), 10
	if signed {
		prefix = d.sign(n < 0)
	} else if n < 0 {
		magnitude = -magnitude
	}
	switch d.verb {
	case 'o':
		base = 8
	case 'x', 'X':
		if base = 16; d.has('#') && n != 0 {
			prefix = "0" + string(d.verb)
		}
	}
	digits := strconv.FormatUint(magnitude, base)
	if d.precision == 0 && n == 0 {
		digits = ""
	}
	digits = strings.Repeat("0", max(d.precision-len(digits), 0)) + digits
	if d.verb == 'X' {
		digits = strings.ToUpper(digits)
	} else if d.verb == 'o' && d.has('#') && !strings.HasPrefix(digits, "0") {
		prefix = "0"
	}
	return d.pad(prefix, digits, d.precision < 0)
}

func (d *directive) float(n float64) string {
	sign := d.sign(math.Signbit(n) && !math.IsNaN(n))
	n = math.Abs(n)
	if math.IsInf(n, 0) || math.IsNaN(n) {
		if d.verb < 'a' {
			return d.pad(sign, strings.ToUpper(number.Format(n)), false)
		}
		return d.pad(sign, number.Format(n), false)
	}
	precision := d.precision
	if precision < 0 {
		precision = 6
	} else if d.verb == 'g' || d.verb == 'G' {
		precision = max(precision, 1)
	}
	if d.has('#') {
		return d.pad(sign, fmt.Sprintf("%#.*"+string(d.verb), precision, n), true)
	}
	return d.pad(sign, strconv.FormatFloat(n, d.verb, precision, 64), true)
}

var quoter = strings.NewReplacer(`"`, `\"`, `\`, `\\`, "\n", "\\\n", "\r", `\r`, "\x00", `\000`)

func (l *Library) quote(out *builder, text string) {
	l.spend(len(text) / 4)
	out.write(`"`)
	out.write(quoter.Replace(text))
	out.write(`"`)
}
