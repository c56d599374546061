package views

import (
	"cmp"
	"fmt"
	"html/template"
	"reflect"
	"slices"
	"strconv"
)

// Lua has one kind of number, and Go's own comparisons refuse to compare 2 with 1.5.
var templateFuncs = template.FuncMap{
	"eq": func(a any, others ...any) bool {
		return slices.ContainsFunc(others, func(b any) bool { return same(a, b) })
	},
	"ne":       func(a, b any) bool { return !same(a, b) },
	"lt":       ordered(func(order int) bool { return order < 0 }),
	"le":       ordered(func(order int) bool { return order <= 0 }),
	"gt":       ordered(func(order int) bool { return order > 0 }),
	"ge":       ordered(func(order int) bool { return order >= 0 }),
	"add":      arithmetic(func(a, b float64) float64 { return a + b }),
	"sub":      arithmetic(func(a, b float64) float64 { return a - b }),
	"mul":      arithmetic(func(a, b float64) float64 { return a * b }),
	"div":      arithmetic(func(a, b float64) float64 { return a / b }),
	"print":    bounded(fmt.Sprint),
	"println":  bounded(fmt.Sprintln),
	"html":     bounded(template.HTMLEscaper),
	"js":       bounded(template.JSEscaper),
	"urlquery": bounded(template.URLQueryEscaper),
	"printf": func(format string, values ...any) (string, error) {
		return bounded(func(values ...any) string { return fmt.Sprintf(format, values...) })(values...)
	},
	"fixed": func(decimals int, v any) (string, error) {
		n, ok := number(v)
		if !ok {
			return "", fmt.Errorf("%v is not a number", v)
		}
		return strconv.FormatFloat(n, 'f', min(max(decimals, 0), 20), 64), nil
	},
}

// maxBuilt is the longest text that a template may build, which keeps one that doubles a variable in a loop from taking all memory.
const maxBuilt = 256 << 10

func bounded(build func(...any) string) func(...any) (string, error) {
	return func(values ...any) (string, error) {
		text := build(values...)
		if len(text) > maxBuilt {
			return "", fmt.Errorf("the text is over the limit of %d KiB", maxBuilt>>10)
		}
		return text, nil
	}
}

func number(v any) (float64, bool) {
	switch v := v.(type) {
	case int:
		return float64(v), true
	case int64:
		return float64(v), true
	case float64:
		return v, true
	}
	return 0, false
}

func compare(a, b any) (int, error) {
	x, aIsNumber := number(a)
	y, bIsNumber := number(b)
	s, aIsText := a.(string)
	t, bIsText := b.(string)
	switch {
	case aIsNumber && bIsNumber:
		return cmp.Compare(x, y), nil
	case aIsText && bIsText:
		return cmp.Compare(s, t), nil
	}
	return 0, fmt.Errorf("cannot order %v and %v", a, b)
}

func same(a, b any) bool {
	if order, err := compare(a, b); err == nil && reflect.TypeOf(a) != reflect.TypeOf(b) {
		return order == 0
	}
	return reflect.DeepEqual(a, b)
}

func ordered(holds func(order int) bool) func(a, b any) (bool, error) {
	return func(a, b any) (bool, error) {
		order, err := compare(a, b)
		return holds(order), err
	}
}

func arithmetic(op func(a, b float64) float64) func(a, b any) (any, error) {
	return func(a, b any) (any, error) {
		x, aIsNumber := number(a)
		y, bIsNumber := number(b)
		if !aIsNumber || !bIsNumber {
			return nil, fmt.Errorf("%v and %v are not both numbers", a, b)
		}
		result := op(x, y)
		if whole := int64(result); float64(whole) == result {
			return whole, nil
		}
		return result, nil
	}
}
