//go:build linux

package main

import (
	"errors"
	"fmt"
	"io"
	"math"
	"slices"
	"strconv"
	"strings"
	"text/tabwriter"
)

// figure is a number that a run measured. Its name ends in its unit.
type figure struct {
	name  string
	value float64
	// worst has the runs summed up by the highest, not the median.
	worst bool
}

// result is what a run gave. Its first figure is the one that a peer's is compared with.
type result struct {
	figures []figure
	void    []string // why the figures do not count
}

func (r *result) add(name string, value float64) { r.put(figure{name: name, value: value}) }

func (r *result) addWorst(name string, value float64) { r.put(figure{name, value, true}) }

func (r *result) put(f figure) {
	if math.IsNaN(f.value) || math.IsInf(f.value, 0) {
		r.void = append(r.void, f.name+" could not be measured")
		return
	}
	r.figures = append(r.figures, f)
}

// require voids the run unless holds.
func (r *result) require(holds bool, otherwise string, args ...any) {
	if !holds {
		r.void = append(r.void, fmt.Sprintf(otherwise, args...))
	}
}

func (r *result) compareWithPeer(peer float64) {
	if peer > 0 && len(r.figures) > 0 {
		r.add("ratio_to_peer", r.figures[0].value/peer)
	}
}

func (r result) String() string {
	var words []string
	for _, f := range r.figures {
		words = append(words, f.name+"="+spell(f.value))
	}
	if len(r.void) > 0 {
		words = append(words, "VOID: "+strings.Join(r.void, "; "))
	}
	return strings.Join(words, " ")
}

// report is the last line.
type report struct {
	Cores int       `json:"cores"`
	Go    string    `json:"go"`
	Rows  []summary `json:"rows"`
}

// summary is a row's runs together. One void run voids it, and none is left out.
type summary struct {
	Row     string               `json:"row"`
	Players int                  `json:"players"`
	Figures map[string]float64   `json:"figures"`
	Runs    map[string][]float64 `json:"runs"`
	Void    []string             `json:"void,omitempty"`
	Error   string               `json:"error,omitempty"`
	Seconds float64              `json:"seconds"`
	Load    float64              `json:"load"`

	title string
	order []figure
}

func summarise(r row, results []result, err error) summary {
	s := summary{Row: r.name, Players: r.players, Figures: map[string]float64{}, Runs: map[string][]float64{}, title: r.title()}
	if err != nil {
		s.Error = err.Error()
	}
	for i, run := range results {
		for _, f := range run.figures {
			if s.Runs[f.name] == nil {
				s.order = append(s.order, f)
			}
			s.Runs[f.name] = append(s.Runs[f.name], round(f.value))
		}
		for _, why := range run.void {
			s.Void = append(s.Void, fmt.Sprintf("run %d: %s", i+1, why))
		}
	}
	for _, f := range s.order {
		if s.Figures[f.name] = round(median(s.Runs[f.name])); f.worst {
			s.Figures[f.name] = slices.Max(s.Runs[f.name])
		}
	}
	return s
}

func (s summary) failure() error {
	switch {
	case s.Error != "":
		return errors.New(s.Row + ": " + s.Error)
	case len(s.Void) > 0:
		return errors.New(s.Row + " is void")
	}
	return nil
}

func (r report) print(out io.Writer) {
	for _, s := range r.Rows {
		fmt.Fprintf(out, "\n%s: %s (took %.0f s, load %.1f)\n", s.Row, s.title, s.Seconds, s.Load)
		table := tabwriter.NewWriter(out, 0, 0, 2, ' ', 0)
		for _, f := range s.order {
			how, runs := "median", s.Runs[f.name]
			if f.worst {
				how = "worst"
			}
			fmt.Fprintf(table, "  %s\t%s\t%s of %d, from %s to %s\n", f.name, spell(s.Figures[f.name]), how, len(runs), spell(slices.Min(runs)), spell(slices.Max(runs)))
		}
		_ = table.Flush() // the last line's error is reported
		for _, why := range s.Void {
			fmt.Fprintln(out, "  VOID,", why)
		}
		if s.Error != "" {
			fmt.Fprintln(out, "  FAILED")
		}
	}
	fmt.Fprintln(out)
}

func median(values []float64) float64 {
	sorted := slices.Sorted(slices.Values(values))
	return (sorted[(len(sorted)-1)/2] + sorted[len(sorted)/2]) / 2
}

// round keeps four digits, so that nothing small becomes 0.
func round(x float64) float64 {
	rounded, _ := strconv.ParseFloat(strconv.FormatFloat(x, 'g', 4, 64), 64)
	return rounded
}

func spell(x float64) string { return strconv.FormatFloat(round(x), 'f', -1, 64) }
