package sandbox_test

import (
	"fmt"
	"slices"
)

// program writes statements over numbers, so that most of a program runs before anything fails. Names come from
// a small set, so they shadow each other and are local, upvalue or global by chance.
type program struct {
	*generator
	depth  int
	inLoop bool
}

var variables = []string{"a", "b", "c", "d"}

func writeProgram(g *generator) {
	g.line("a, b, c, d = 1, 2, 3, 4")
	g.line("local t, kept = setmetatable({}, { __index = function() return 9 end }), {}")
	g.line("local function pair(x, y) return x + 1, y end local function nothing() end")
	g.line("function t:add(x) return self.x + x end")
	g.line("local function main(%s, ...)", g.pick(variables...))
	p := &program{generator: g}
	for range 8 {
		p.statement()
	}
	g.line("show(a, b, c, d, t[0], t[1], t[2], t.x) end main(5, 6, nil, 7)")
	g.line("for i = 1, #kept do show(kept[i](), kept[i]()) end")
}

func (p *program) name() string { return p.pick(variables...) }

func (p *program) place() string {
	return p.pick(p.name(), p.name(), p.name(), "t.x", "t["+p.name()+" % 3]", "t["+p.name()+"]")
}

func (p *program) number() string {
	if p.depth++; p.depth > 5 {
		p.depth--
		return p.pick(p.name(), p.between(0, 9))
	}
	defer func() { p.depth-- }()
	switch p.IntN(12) {
	case 0, 1:
		return fmt.Sprintf("(%s %s %s) %% 97", p.number(), p.pick("+", "-", "*"), p.number())
	case 2:
		return fmt.Sprintf("(%s and %s or %s)", p.anything(), p.number(), p.number())
	case 3:
		return fmt.Sprintf("(pair(%s, %s))", p.number(), p.anything())
	case 4:
		return fmt.Sprintf("t:add(%s)", p.number())
	case 5:
		return fmt.Sprintf(`select("#", %s)`, p.list(1, 3, ", ", p.anything))
	case 6:
		return fmt.Sprintf("#(%s .. %s)", p.pick(`"s"`, p.between(0, 99)), p.pick(`"ab"`, "(true and 1)", "3 .. 4"))
	case 7:
		return fmt.Sprintf("({ %s, k = %s, %s })[1]", p.number(), p.anything(), p.anything())
	case 8:
		return fmt.Sprintf("(function(%s, ...) %s = %s return %s end)(%s)", p.name(), p.name(), p.number(), p.name(), p.number())
	}
	return p.pick(p.place(), p.place(), p.between(-3, 9))
}

func (p *program) anything() string {
	if p.depth++; p.depth > 5 {
		p.depth--
		return p.pick("nil", "false", "true", p.name())
	}
	defer func() { p.depth-- }()
	switch p.IntN(8) {
	case 0, 1:
		return fmt.Sprintf("(%s %s %s)", p.anything(), p.pick("and", "or"), p.anything())
	case 2:
		return fmt.Sprintf("(%s %s %s)", p.number(), p.pick("<", "<=", ">", ">=", "==", "~="), p.number())
	case 3:
		return "not " + p.anything()
	case 4:
		return p.pick("nil", "false", "true", "...", "(...)", "nothing()", "(nothing())", "pair(1, 2)", `"s"`)
	}
	return p.number()
}

// numbers returns a list of at least count numbers.
func (p *program) numbers(count int) string {
	if count > 1 && p.IntN(3) == 0 {
		return p.list(count-1, count-1, ", ", p.number) + ", pair(" + p.number() + ", 0)"
	}
	return p.list(count, count+1, ", ", p.number)
}

func (p *program) block(inLoop bool) {
	outer := p.inLoop
	p.depth, p.inLoop = p.depth+1, inLoop
	for range 1 + p.IntN(4) {
		p.statement()
	}
	p.depth, p.inLoop = p.depth-1, outer
}

func (p *program) statement() {
	if p.depth < 3 && p.IntN(5) < 2 {
		p.compound()
		return
	}
	switch count := 1 + p.IntN(3); p.IntN(8) {
	case 0, 1:
		p.line("%s = %s;", p.list(count, count, ", ", p.place), p.numbers(count))
	case 2:
		p.line("local %s = %s;", p.list(count, count, ", ", p.name), p.numbers(count))
	case 3:
		name := p.name()
		p.line("kept[#kept + 1] = function() %s = %s + 1 return %s, %s end", name, name, name, p.name())
	case 4:
		p.line("do local x, y, z = %s; show(x, y, z) x, y, z = %s; show(x, y, z) end",
			p.list(1, 4, ", ", p.anything), p.list(1, 4, ", ", func() string { return p.pick("x", "y", "z or x", p.anything()) }))
	case 5:
		if p.inLoop {
			p.line("if %s then break end", p.anything())
		}
	default:
		p.line("show(%s)", p.list(0, 4, ", ", p.anything))
	}
}

func (p *program) compound() {
	switch p.IntN(9) {
	case 0, 1:
		for _, head := range slices.Concat([]string{"if"}, slices.Repeat([]string{"elseif"}, p.IntN(3))) {
			p.line("%s %s then", head, p.anything())
			p.block(p.inLoop)
		}
		p.line("%s", p.pick("else", "do end"))
		p.block(p.inLoop)
		p.line("end")
	case 2:
		p.line("for %s = %s do", p.name(), p.pick("1, 3", "3, 1, -1", "1, "+p.name()+" % 3", "0, 1, 0.5"))
		p.block(true)
		p.line("end")
	case 3:
		p.line("for %s in %s do", p.list(1, 2, ", ", p.name), p.pick("ipairs({ 4, 5 })", "next, { 6, 7 }", "next, { 8 }, nil"))
		p.block(true)
		p.line("end")
	case 4:
		p.line("do local n = 0 while n < 3 and %s do n = n + 1", p.anything())
		p.block(true)
		p.line("end end")
	case 5:
		p.line("do local n = 0 repeat n = n + 1")
		p.block(true)
		p.line("until n > 2 or %s end", p.anything())
	case 6:
		p.line("show(pcall(function(%s, ...)", p.name())
		p.block(false)
		p.line("%s end, %s))", p.pick(`error("stop")`, "error({})", "local _ = t.x.y", "return pair(a, ...)", ""), p.numbers(2))
	case 7:
		p.line("do local co = coroutine.create(function(%s, ...)", p.name())
		p.block(false)
		p.line("local p, q = coroutine.yield(%s) show(p, q)", p.list(0, 3, ", ", p.anything))
		p.block(false)
		p.line("%s end)", p.pick("return coroutine.yield(a)", `error("stop")`, "return ...", ""))
		p.line("for _ = 1, %s do show(coroutine.resume(co, %s)) show(coroutine.status(co)) end end", p.between(1, 4), p.numbers(1))
	default:
		name := p.name()
		p.line("do local function f(%s, ...)", name)
		p.block(false)
		p.line("return %s, ... end local f = function(...) return f(...) end show(f(%s)) end", name, p.numbers(2))
	}
}
