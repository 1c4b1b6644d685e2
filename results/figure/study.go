package figure

import (
	"cmp"
	"errors"
	"math"
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"

	"github.com/deltasim/deltasim/results"
	"github.com/deltasim/deltasim/results/table"
)

// ErrEmpty is the error of a figure that has nothing to show.
var ErrEmpty = errors.New("no result matches: a measure has values only where it is defined, as power is only where there is an effect")

// Replications returns the stored rows behind an entry of the summary.
type Replications func(*table.Entry) ([]results.Row, error)

// z95 turns a Monte Carlo error into half of a 95% interval.
const z95 = 1.959964

// Chart draws the values in the plan's Table. Only a zip plot asks for replications.
func (p *Plan) Chart(t *table.Table, replications Replications) (*Chart, error) {
	v := p.read(t)
	if !slices.ContainsFunc(v.all, func(v value) bool { return finite(v.Value) }) {
		return nil, ErrEmpty
	}
	name := strings.Join(strings.FieldsFunc(p.spec.Measure+" "+p.spec.Estimand+" "+p.spec.Kind, func(r rune) bool {
		return r != '_' && !unicode.IsLetter(r) && !unicode.IsDigit(r)
	}), "-")
	c := &Chart{Name: cmp.Or(p.spec.Name, name), Title: p.spec.Title, Subject: v.measureTitle(), Width: p.spec.Width}
	if p.spec.Height != nil {
		c.Height = *p.spec.Height
	}
	var err error
	switch p.spec.Kind {
	case "curves":
		err = v.curves(c)
	case "lollipop":
		err = v.lollipop(c)
	case "heatmap":
		err = v.heatmap(c)
	case "nested-loop":
		err = v.nestedLoop(c)
	case "zip":
		err = v.zip(c, replications)
	}
	if methods := v.dimensions["method"].levels; len(methods) == 1 && !slices.Contains(v.spec.Shown(), "method") &&
		!slices.ContainsFunc(c.keys, func(k key) bool { return k.name == methods[0] }) {
		c.Notes = append(c.Notes, "The method is "+methods[0]+".")
	}
	if slices.ContainsFunc(v.all, func(v value) bool { return v.Failed > 0 }) {
		c.Notes = append(c.Notes, "Replications in which a method failed are left out.")
	}
	c.Notes = append(c.Notes, t.Notes...)
	return c, err
}

func (v *values) measureTitle() string {
	name := v.spec.Measure
	title := table.MeasureTitle(name)
	if label := v.design.Label(name); label != name {
		title = label
	}
	if estimand := v.design.Label(v.spec.Estimand); strings.HasPrefix(estimand, "(") {
		title += " " + estimand
	} else if estimand != "" {
		title += " (" + estimand + ")"
	}
	if v.spec.Versus != "" {
		title += ", minus that of " + v.design.Label(v.spec.Versus)
	}
	return title
}

// targets returns the values that some cells should have: 0, or their nominal levels.
func (v *values) targets(values []value) (targets []float64) {
	if v.spec.Versus != "" {
		return []float64{0}
	}
	for _, value := range values {
		if target := v.table.Target(value.Cell); finite(target) && !slices.Contains(targets, target) {
			targets = append(targets, target)
		}
	}
	return targets
}

// explain starts the caption: what shows the Monte Carlo error, and the dashed line.
func (v *values) explain(c *Chart, errors string) {
	if errors != "" && slices.ContainsFunc(v.all, func(v value) bool { return finite(v.MCSE) }) {
		c.Notes = append(c.Notes, errors+" are 95% Monte Carlo intervals.")
	}
	switch targets := v.targets(v.all); {
	case v.table.Best == results.Zero || v.spec.Versus != "":
	case len(targets) == 1:
		c.Notes = append(c.Notes, "The dashed line is the nominal level.")
	case len(targets) > 1:
		c.Notes = append(c.Notes, "The dashed lines are the nominal levels.")
	}
}

// colours returns the dimension that the colours tell apart, and gives the chart its legend.
func (v *values) colours(c *Chart, line, point bool) *dimension {
	d := v.dimensions[cmp.Or(v.spec.Colour, "method")]
	if d.name == "method" && v.spec.Colour == "" && slices.Contains(v.spec.Shown(), "method") {
		return d // which its place names already
	}
	for i, name := range v.names(d) {
		c.keys = append(c.keys, key{name, d.styles[i], line, point})
	}
	c.legend = v.title(d)
	return d
}

// series splits values by their level of a dimension.
func series(values []value, d *dimension) [][]value {
	split := make([][]value, len(d.levels))
	for _, value := range values {
		split[value.at[d.name]] = append(split[value.at[d.name]], value)
	}
	return split
}

// dodge returns how far to move the i-th of n series aside, within one level.
func dodge(i, n int, spread float64) float64 { return spread * ((float64(i)+0.5)/float64(n) - 0.5) }

func gaps(n int) []float64 { return slices.Repeat([]float64{math.NaN()}, n) }

func (v *values) curves(c *Chart) error {
	if v.spec.X == "" {
		return v.mistake("curves need a factor that varies among these results; use the kind lollipop")
	}
	x := v.dimensions[v.spec.X]
	if !finite(x.numbers...) {
		x.numbers = nil // a scale has no place for df = ∞, so the levels are evenly spaced
	}
	few := len(x.levels) <= 12 || x.numbers == nil
	if c.x, c.y = v.levelAxis(x), (axis{title: v.measureTitle()}); x.numbers != nil {
		c.x = axis{title: v.title(x), log: geometric(x.numbers)}
		if few || c.x.log {
			c.x.at = x.numbers
		}
	}
	if c.x.log {
		c.x.title += " (log scale)"
	}
	colours := v.colours(c, true, few)
	if x.numbers != nil {
		v.explain(c, "Bands")
	} else {
		v.explain(c, "Bars")
	}
	opacity := uint8(max(12, 48*4/max(4, len(colours.levels)))) // many bands must not hide the lines
	return v.facet(c, colours.name, func(p *panel, values []value) {
		for _, target := range v.targets(values) {
			p.add(horizontal(target))
		}
		for i, values := range series(values, colours) {
			n, s := len(x.levels), colours.styles[i]
			if !few {
				s.width = 0.8
			}
			xs, ys, low, high := x.numbers, gaps(n), gaps(n), gaps(n)
			for _, value := range values {
				at := value.at[x.name]
				ys[at], low[at], high[at] = value.Value, value.Value-z95*value.MCSE, value.Value+z95*value.MCSE
			}
			bars := mark{geometry: segments, style: s.solid().with(0.7)}
			if xs == nil {
				for at := range n {
					if xs = append(xs, float64(at)); colours != x {
						xs[at] += dodge(i, len(colours.levels), 0.4)
					}
				}
			} else {
				p.add(mark{geometry: band, style: s.faint(opacity), x: xs, y: low, y2: high})
			}
			for from, to := range runs(low, high) {
				for at := from; at < to && (x.numbers == nil || to == from+1); at++ {
					bars.span(xs[at], low[at], xs[at], high[at])
				}
			}
			joined := n
			if slices.Contains(v.design.Subgroups, x.name) && x.levels[n-1] == "all" {
				joined-- // everyone is no next step after the subgroups
			}
			if p.add(bars, mark{geometry: line, style: s, x: xs[:joined], y: ys[:joined]}); few {
				p.add(mark{geometry: points, style: s.with(1.9), x: xs, y: ys})
			}
		}
	})
}

// geometric reports whether ascending levels grow by a factor more than by a
// step, as sample sizes of 25, 50, 100, 200 and 400 do.
func geometric(levels []float64) bool {
	n := len(levels)
	if n < 4 || levels[0] <= 0 || levels[n-1] < 16*levels[0] {
		return false
	}
	middle := (levels[(n-1)/2] + levels[n/2]) / 2
	return middle-levels[0] < (levels[n-1]-levels[0])/4
}

func (v *values) lollipop(c *Chart) error {
	if v.spec.Y == "" && !slices.Contains(v.spec.Shown(), "method") {
		v.spec.Y = "method"
	}
	y, colours := v.dimensions[v.spec.Y], v.colours(c, false, true)
	if len(y.levels) > 200 {
		return v.mistake("%s has %d levels, and a lollipop plot can show 200; use the kind curves", y.name, len(y.levels))
	}
	n := len(colours.levels)
	if c.keys == nil {
		n = 1
	}
	c.x, c.y = axis{title: v.measureTitle()}, v.levelAxis(y)
	c.leastHeight, c.snug = max(70, float64(len(y.levels))*(6*float64(n)+7)), true
	v.explain(c, "Bars")
	return v.facet(c, colours.name, func(p *panel, values []value) {
		for _, target := range v.targets(values) {
			p.add(vertical(target))
		}
		for i, values := range series(values, colours) {
			s := colours.styles[i].solid()
			sticks, bars := mark{geometry: segments, style: s.with(0.5).faint(150)}, mark{geometry: segments, style: s.with(1.6)}
			heads := mark{geometry: points, style: s.with(2.2)}
			for j, value := range values {
				at := float64(value.at[y.name]) + dodge(i%n, n, 0.75)
				sticks.span(append(v.targets(values[j:j+1]), 0)[0], at, value.Value, at)
				bars.span(value.Value-z95*value.MCSE, at, value.Value+z95*value.MCSE, at)
				heads.point(value.Value, at)
			}
			p.add(sticks, bars, heads)
		}
	})
}

func (v *values) heatmap(c *Chart) error {
	if v.spec.Y == "" && !slices.Contains(v.spec.Shown(), "method") {
		v.spec.Y = "method"
	}
	if v.spec.X == "" || v.spec.Y == "" {
		return v.mistake("a heat map needs two things that vary among these results, for x and y; use the kind lollipop")
	}
	x, y := v.dimensions[v.spec.X], v.dimensions[v.spec.Y]
	c.x, c.y = v.levelAxis(x), v.levelAxis(y)
	var all []float64
	for _, value := range v.all {
		all = append(all, value.Value)
	}
	c.ramp = &ramp{axis{title: v.measureTitle(), tight: true}, viridis}
	c.ramp.cover([][]float64{all})
	if targets := v.targets(v.all); len(targets) == 1 {
		reach := max(math.Abs(c.ramp.high-targets[0]), math.Abs(c.ramp.low-targets[0]))
		c.ramp.low, c.ramp.high, c.ramp.stops = targets[0]-reach, targets[0]+reach, diverging
		if targets[0] != 0 {
			c.Notes = append(c.Notes, "Pale grey is the nominal level.")
		}
	}
	numbered := len(y.levels) <= 25
	if numbered {
		c.leastHeight = float64(len(y.levels)) * 11
	}
	decimals := max(0, 2-int(math.Floor(math.Log10(c.ramp.high-c.ramp.low))))
	if len(v.dimensions["estimand"].levels) == 1 {
		decimals = min(decimals, v.table.Decimals()(v.all[0].Cell))
	}
	widest, holes := "", false
	for _, value := range all {
		if text := table.Minus(table.Fixed(value, decimals)); utf8.RuneCountInString(text) > utf8.RuneCountInString(widest) {
			widest = text
		}
	}
	return v.facet(c, "", func(p *panel, values []value) {
		values = slices.DeleteFunc(values, func(v value) bool { return !finite(v.Value) })
		if !holes && len(values) < len(x.levels)*len(y.levels) {
			holes, c.Notes = true, append(c.Notes, "White cells have no value.")
		}
		for _, value := range values {
			across, down := float64(value.at[x.name]), float64(value.at[y.name])
			tile := mark{geometry: tiles, style: style{colour: c.ramp.at(value.Value)}}
			tile.span(across-0.5, down-0.5, across+0.5, down+0.5)
			number := text(table.Minus(table.Fixed(value.Value, decimals)), across, down, 0.5, legibleOn(tile.colour))
			if p.add(tile); numbered {
				number.room, number.widest = 1, widest
				p.add(number)
			}
		}
	})
}
