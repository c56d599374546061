package stdlib

import (
	"math"

	lua "github.com/yuin/gopher-lua"
)

func (l *Library) mathFunctions() map[string]lua.LGFunction {
	const radiansPerDegree = math.Pi / 180
	functions := map[string]lua.LGFunction{
		"min":        l.extreme(func(a, b float64) bool { return a < b }),
		"max":        l.extreme(func(a, b float64) bool { return a > b }),
		"random":     l.randomNumber,
		"randomseed": func(ls *lua.LState) int { l.source.Seed(math.Float64bits(l.checkNumber(ls, 1)), 0); return 0 },
		"modf":       l.modf,
		"frexp": func(ls *lua.LState) int {
			fraction, exponent := math.Frexp(l.checkNumber(ls, 1))
			return give(ls, lua.LNumber(fraction), lua.LNumber(exponent))
		},
		"ldexp": func(ls *lua.LState) int {
			return give(ls, lua.LNumber(math.Ldexp(l.checkNumber(ls, 1), l.checkInt(ls, 2))))
		},
	}
	for name, f := range map[string]func(float64) float64{
		"abs": math.Abs, "ceil": math.Ceil, "floor": math.Floor, "sqrt": math.Sqrt,
		"exp": math.Exp, "log": math.Log, "log10": log10,
		"sin": math.Sin, "cos": math.Cos, "tan": math.Tan, "asin": math.Asin, "acos": math.Acos, "atan": math.Atan,
		"sinh": math.Sinh, "cosh": math.Cosh, "tanh": math.Tanh,
		"deg": func(x float64) float64 { return x / radiansPerDegree },
		"rad": func(x float64) float64 { return x * radiansPerDegree },
	} {
		functions[name] = func(ls *lua.LState) int { return give(ls, lua.LNumber(f(l.checkNumber(ls, 1)))) }
	}
	for name, f := range map[string]func(a, b float64) float64{"atan2": math.Atan2, "pow": math.Pow, "fmod": l.fmod} {
		functions[name] = func(ls *lua.LState) int {
			return give(ls, lua.LNumber(f(l.checkNumber(ls, 1), l.checkNumber(ls, 2))))
		}
	}
	return functions
}

// log10 is exact at the powers of ten, where Go's is not, so that it can count digits.
func log10(x float64) float64 {
	result := math.Log10(x)
	if whole := math.Round(result); math.Abs(whole) <= 308 && math.Pow10(int(whole)) == x {
		return whole
	}
	return result
}

func (l *Library) fmod(a, b float64) float64 {
	_, high := math.Frexp(a)
	_, low := math.Frexp(b)
	l.spend(max(high-low, 0) / 2) // Go subtracts once for each bit of difference.
	return math.Mod(a, b)
}

func (l *Library) modf(ls *lua.LState) int {
	x := l.checkNumber(ls, 1)
	whole, fraction := math.Modf(x)
	if math.IsInf(x, 0) {
		fraction = math.Copysign(0, x)
	}
	return give(ls, lua.LNumber(whole), lua.LNumber(fraction))
}

func (l *Library) extreme(beats func(a, b float64) bool) lua.LGFunction {
	return func(ls *lua.LState) int {
		best := l.checkNumber(ls, 1)
		for i := 2; i <= ls.GetTop(); i++ {
			if x := l.checkNumber(ls, i); beats(x, best) {
				best = x
			}
		}
		return give(ls, lua.LNumber(best))
	}
}

func (l *Library) randomNumber(ls *lua.LState) int {
	count := ls.GetTop()
	if count == 0 {
		return give(ls, lua.LNumber(l.random.Float64())) //nolint:forbidigo // The source is seeded by the caller.
	}
	if count > 2 {
		ls.RaiseError("wrong number of arguments")
	}
	low, high := 1, l.checkInt(ls, count)
	if count == 2 {
		low = l.checkInt(ls, 1)
	}
	if low > high {
		ls.ArgError(count, "interval is empty")
	}
	return give(ls, lua.LNumber(low+l.random.IntN(high-low+1)))
}
