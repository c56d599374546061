package sandbox_test

import (
	"fmt"
	"strconv"
)

// try writes a line that shows the results or the error of an expression.
func (g *generator) try(format string, args ...any) {
	g.line("show(pcall(function() return (function(...) return ... end)(%s) end))", fmt.Sprintf(format, args...))
}

func (g *generator) between(low, high int) string { return strconv.Itoa(low + g.IntN(high-low+1)) }

func (g *generator) subject() string {
	return `("` + g.list(0, 12, "", func() string {
		return g.pick("a", "a", "b", "b", "A", "z", "1", " ", "(", ")", ".", "-", "%", "]", "^", `\n`, `\000`, `\200`, "é")
	}) + `")`
}

func (g *generator) pattern() string {
	var item func() string
	item = func() string {
		switch g.IntN(14) {
		case 0, 1:
			return "(" + g.list(0, 2, "", item) + ")"
		case 2:
			return g.pick("%b()", "%baa", "%f[%w]", "%f[^a]", "%f[%z]", "%1", "%2", "()")
		case 3:
			return "[" + g.list(1, 4, "", func() string { return g.pick("a", "^", "a-z", "%d", "%]", "-", "]", "%S", ".") }) + "]"
		case 4:
			return g.pick("(", ")", "[", "%", "^", "$", "*", "-", "%f", "%b")
		}
		return g.pick("a", "b", ".", ".", "%a", "%A", "%w", "%W", "%s", "%p", "%l", "%u", "%c", "%x", "%z", "%.", `\200`) +
			g.pick("", "", "*", "+", "-", "?")
	}
	return `"` + g.pick("", "", "", "^") + g.list(0, 3, "", item) + g.pick("", "", "", "$") + `"`
}

func writePatterns(g *generator) {
	g.line("local function all(step) local n = 0 for a, b in step do n = n + 1 show(a, b) end return n end")
	for range 6 {
		g.try("%s:find(%s, %s, %s)", g.subject(), g.pattern(), g.between(-5, 8), g.pick("nil", "nil", "true"))
		g.try("%s:match(%s)", g.subject(), g.pattern())
		g.try("all(%s:gmatch(%s))", g.subject(), g.pattern())
		g.try("%s:gsub(%s, %s, %s)", g.subject(), g.pattern(), g.pick(
			`"x"`, `"<%0>"`, `"%1%1"`, `"%2"`, `"%%"`, "7", "show", `{ a = 1, b = false, [""] = "e", A = {} }`,
		), g.pick("nil", "nil", "0", "2"))
	}
}

func (g *generator) fraction() string {
	return fmt.Sprintf("%s%d.%de%s", g.pick("", "-"), g.IntN(1000), 1+g.IntN(999), g.pick("0", "0", g.between(-30, 9)))
}

func writeFormats(g *generator) {
	for range 25 {
		verb, value := g.pick("d", "i", "u", "o", "x", "X"), g.pick("0", "7", "-7", "255", "2^40", "3.9", `"12"`)
		switch g.IntN(4) {
		case 0, 1:
			verb, value = g.pick("e", "E", "f", "g", "G"), g.pick(g.fraction(), g.fraction(), "0", "0.5", "1e5", "1e100", "1/0")
		case 2:
			verb, value = g.pick("s", "q", "y"), g.pick(`"text"`, `"é\n\"\\\r"`, "1.5", `""`)
		}
		flags := g.list(0, 2, "", func() string { return g.pick("-", "+", " ", "#", "0") })
		width, precision := g.pick("", g.between(1, 20)), g.pick("", "", ".", "."+g.between(0, 18))
		g.try(`string.format("<%%%s%s%s%s>%%%%", %s)`, flags, width, precision, verb, value)
	}
}

func writeConversions(g *generator) {
	for range 8 {
		numeral := g.list(1, 4, "", func() string {
			return g.pick("0", "1", "9", "10", "0x", "f", "e", "E2", ".", "-", "+", " ", `\t`, "_", "b", "p1")
		})
		g.try(`tonumber("%s")`, numeral)
		g.try(`"%s" + 0`, numeral)
		g.try(`tonumber("%s", %s)`, g.pick("101", " 77 ", "ff", "Zz", "", "1.0", "0x1F"), g.pick("2", "8", "16", "36", "1"))
		g.try(`tostring(%s), %s / 7 .. "", table.concat({ %s, 1e300 }, 0.5)`, g.fraction(), g.fraction(), g.fraction())
		g.try("math.%s(%s, %s)", g.pick("fmod", "floor", "ceil", "modf", "min", "max", "abs", "frexp", "sqrt", "deg", "rad"),
			g.pick(g.fraction(), "-1/0", `"8"`, "nil"), g.pick(g.fraction(), "0", "-3"))
		g.try("%s %% %s", g.pick(g.fraction(), "5", "-5", "1/0"), g.pick(g.fraction(), "3", "-3", "1/0"))
	}
}

func writeStringCalls(g *generator) {
	index := func() string { return g.pick(g.between(-15, 15), g.between(-3, 3), "2.7", `"2"`, "nil") }
	for range 6 {
		g.try("%s:%s(%s)", g.subject(), g.pick("sub", "byte"), g.list(0, 2, ", ", index))
		g.try("string.%s(%s)", g.pick("upper", "lower", "reverse", "len"), g.pick(g.subject(), g.subject(), "12.5", "{}", ""))
		g.try("%s:rep(%s)", g.subject(), index())
		g.try("string.char(%s)", g.list(0, 3, ", ", func() string { return g.between(-10, 270) }))
		g.try("%s %s %s", g.subject(), g.pick("<", "<=", "=="), g.subject())
		g.try(`select(%s, "a", nil, "c")`, g.pick(index(), `"#"`))
	}
}

func writeListCalls(g *generator) {
	value := func() string { return g.between(0, 99) }
	g.line("local t = { %s }", g.list(0, 130, g.pick(", ", ", x = 1, "), value))
	for range 25 {
		switch g.IntN(8) {
		case 0:
			g.try("table.insert(t, %s)", value())
		case 1:
			g.try("table.insert(t, %s %% (#t + 1) + 1, %s)", value(), value())
		case 2:
			g.try("table.remove(t, %s)", g.pick("nil", "1", value()))
		case 3:
			g.try("table.sort(t, %s)", g.pick("nil", "function(a, b) return a > b end"))
		case 4:
			g.try("unpack(t, %s, %s)", g.between(-2, 9), g.pick("nil", g.between(0, 12)))
		case 5:
			g.try(`table.concat(t, "-", %s, %s)`, g.between(0, 9), g.pick("nil", value()))
		case 6:
			g.line("t[#t] = nil t = { 0, unpack(t) }")
		default:
			g.line("do local n = #t t[n + 2] = %s t[n + 1] = 1 show(table.maxn(t)) end", value())
		}
	}
	g.line("show(#t, unpack(t))")
}

// writeSparseTable changes a table, also in mid-traversal, and shows what does not depend on order or borders.
func writeSparseTable(g *generator) {
	g.line("local t = {}")
	for range 20 {
		key := g.pick("i", "i", "i", "i * 1000", "-i", "i + 0.5", `"k" .. i`)
		switch g.IntN(5) {
		case 0:
			g.line("for i = %s, %s do t[%s] = nil end", g.between(0, 20), g.between(0, 150), key)
		case 1:
			g.line("for k, v in pairs(t) do t[k] = v %% %s == 0 and v + 1 or nil end", g.between(1, 4))
		case 2:
			g.line("for i = %s, %s, -1 do t[%s] = i end", g.between(0, 150), g.between(0, 40), key)
		default:
			g.line("for i = %s, %s do t[%s] = i end", g.pick("1", g.between(0, 130)), g.between(0, 150), key)
		}
		g.line("do local n, sum = 0, 0 for k, v in pairs(t) do assert(t[k] == v) n, sum = n + 1, sum + v end")
		g.line("show(n, sum, t[#t + 1], #t == 0 or t[#t] ~= nil, table.maxn(t), t[%s]) end", g.between(0, 150))
	}
}

// writeOperators applies each operator to each kind of value, for its metamethods and its errors.
func writeOperators(g *generator) {
	g.line(`local meta = {}
for event in ("add sub mul div mod pow unm concat eq lt call index newindex len"):gmatch("%%a+") do
  meta["__" .. event] = function(a, b) show(event, a, b) return %s end
end
local o, p, t, none = setmetatable({}, meta), setmetatable({}, meta), { s = "x" }
local heir = setmetatable({}, { __index = o, __newindex = t })`, g.pick("1", `"r"`, "nil", "false"))
	value := func() string {
		return g.pick("o", "o", "p", "t", "heir", "none", "unset", "t.s", "t.gone", "t[1]", `("3")`, "(2)", "(true)", "show")
	}
	for range 8 {
		g.try("%s %s %s", value(), g.pick("+", "-", "*", "/", "%", "^", "==", "~=", "<", "<=", ">", ">="), value())
		g.try("%s", g.list(2, 4, " .. ", value))
		g.try("%s%s", g.pick("-", "#", "not "), value())
		g.try("%s%s", value(), g.pick(".key", "[2]", "(1)", ":method(1)"))
		g.try("(function() %s[%s] = 1 end)()", value(), g.pick(`"new"`, "5"))
		g.try("(function() for _ = %s, %s do end end)()", value(), value())
	}
}
