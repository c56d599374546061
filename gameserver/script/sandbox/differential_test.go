package sandbox_test

import (
	"flag"
	"fmt"
	"math/rand/v2"
	"os/exec"
	"strings"
	"testing"

	lua "github.com/yuin/gopher-lua"

	"dlmp/gameserver/testtool"
)

var programs = flag.Int("programs", 25, "how many programs of each kind to compare with lua5.1")

// prelude runs each program and prints its values in a form that hides only the documented differences: the
// digits of large whole numbers, the sign of zero and NaN, addresses, and where a message names the variable.
const prelude = `
local function text(v)
  if type(v) == "number" then
    return v ~= v and "nan" or v == 0 and "0" or string.format("%.17g", v)
  elseif type(v) == "string" then
    v = v:gsub("attempt to ([%a ]+) (%a+ '[^']*') %((a %a+ value)%)", "attempt to %1 %3 (%2)")
    return '"' .. v:gsub("[%c\128-\255]", function(c) return "\\" .. c:byte() end) .. '"'
  end
  return (v == nil or type(v) == "boolean") and tostring(v) or type(v)
end
function show(...)
  local parts = { ... }
  for i = 1, select("#", ...) do parts[i] = text(parts[i]) end
  print(table.concat(parts, " "))
  if pause then pause() end
  return ...
end
function run(source)
  show(pcall(assert(loadstring(source, "=p"))))
  print("--end--")
end
`

// generator writes random Lua from a seed.
type generator struct {
	*rand.Rand
	out strings.Builder
}

func (g *generator) pick(options ...string) string { return options[g.IntN(len(options))] }

func (g *generator) line(format string, args ...any) { fmt.Fprintf(&g.out, format+"\n", args...) }

func (g *generator) list(least, most int, separator string, item func() string) string {
	items := make([]string, least+g.IntN(most-least+1))
	for i := range items {
		items[i] = item()
	}
	return strings.Join(items, separator)
}

func referenceOutput(t *testing.T, sources []string) []string {
	t.Helper()
	if _, err := exec.LookPath("lua5.1"); err != nil {
		testtool.Missing(t, "lua5.1 is not on the PATH; install it (apt-get install lua5.1) to compare with the reference")
	}
	var script strings.Builder
	script.WriteString(prelude)
	for _, source := range sources {
		script.WriteString("run([====[\n" + source + "]====])\n")
	}
	command := exec.CommandContext(t.Context(), "lua5.1", "-")
	command.Stdin = strings.NewReader(script.String())
	output, err := command.CombinedOutput()
	if err != nil {
		t.Fatalf("lua5.1: %v\n%s", err, output[max(0, len(output)-500):])
	}
	return strings.SplitAfter(strings.ReplaceAll(string(output), "\r\n", "\n"), "--end--\n")
}

// compareWithReference runs generated programs in both. Only the sandbox runs the setup, if there is any.
func compareWithReference(t *testing.T, write func(*generator), setup ...string) {
	t.Helper()
	sources := make([]string, *programs)
	for seed := range sources {
		g := &generator{Rand: rand.New(rand.NewPCG(uint64(seed), 0))}
		write(g)
		sources[seed] = g.out.String()
	}
	reference := referenceOutput(t, sources)
	w := newWorld(t, limits(1e8, 0))
	expect(t, w.call(prelude+strings.Join(setup, "\n")), "")
	run := w.load("run(...)")
	for seed, source := range sources {
		w.printed = nil
		e := &ending{}
		for w.Start(run, e.done, lua.LString(source)); len(w.waiting) > 0; {
			w.next().Resume()
		}
		if e.calls != 1 || e.err != nil {
			t.Fatalf("seed %d: ended %d times: %v\n%s", seed, e.calls, e.err, source)
		}
		want := strings.Split(reference[seed], "\n")
		for i, got := range w.printed {
			if got != want[i] {
				t.Fatalf("seed %d, line %d of the output:\ngot  %s\nwant %s\n%s", seed, i+1, got, want[i], source)
			}
		}
	}
}

func TestProgramsThatWaitEverywhereAgreeWithLua51(t *testing.T) {
	compareWithReference(t, writeProgram, "pause = wait")
}

func TestProgramsAgreeWithLua51(t *testing.T)        { compareWithReference(t, writeProgram) }
func TestPatternsAgreeWithLua51(t *testing.T)        { compareWithReference(t, writePatterns) }
func TestFormatsAgreeWithLua51(t *testing.T)         { compareWithReference(t, writeFormats) }
func TestConversionsAgreeWithLua51(t *testing.T)     { compareWithReference(t, writeConversions) }
func TestStringFunctionsAgreeWithLua51(t *testing.T) { compareWithReference(t, writeStringCalls) }
func TestListsAgreeWithLua51(t *testing.T)           { compareWithReference(t, writeListCalls) }
func TestSparseTablesAgreeWithLua51(t *testing.T)    { compareWithReference(t, writeSparseTable) }
func TestOperatorsAgreeWithLua51(t *testing.T)       { compareWithReference(t, writeOperators) }
