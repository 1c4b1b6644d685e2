package figure

import (
	"cmp"
	"fmt"
	"image/color"
	"maps"
	"slices"
	"strings"

	"github.com/deltasim/deltasim/design"
	"github.com/deltasim/deltasim/results/table"
)

// A dimension is something that a figure's values vary over.
type dimension struct {
	name    string
	levels  []string
	numbers []float64 // if the levels are numbers, which then ascend
	styles  []style
}

// A value is a cell of the figure's table, and its level of each dimension.
type value struct {
	table.Cell
	at map[string]int
}

// values is a figure's table, by dimension.
type values struct {
	*Plan
	table      *table.Table
	dimensions map[string]*dimension
	all        []value
}

func (p *Plan) read(t *table.Table) *values {
	v := &values{Plan: p, table: t, dimensions: map[string]*dimension{"": {levels: []string{""}, styles: []style{nth(0)}}}}
	var own []int // the columns of the methods' factors that have no other place
	for k, name := range t.RowNames {
		f := slices.Index(p.design.FactorNames(), name)
		if f >= 0 && !p.design.Factors[f].Generates && !slices.Contains(p.spec.Shown(), name) {
			own = append(own, k)
		} else if name != "method" {
			v.dimensions[name] = p.dimension(name, t.Levels[k])
		}
	}
	methods := v.methods(own)
	for i, levels := range t.Rows {
		cells := slices.DeleteFunc(slices.Clone(t.Cells[i]), func(c table.Cell) bool { return c.Conditions == 0 })
		copies := []value{{cells[0], map[string]int{"method": methods[i]}}}
		for k, name := range t.RowNames {
			d := v.dimensions[name]
			if d == nil || name == "method" {
				continue
			}
			// A method that doesn't use a factor has the same value at all its levels.
			var next []value
			for level, text := range d.levels {
				if text == levels[k] || levels[k] == "" {
					for _, c := range copies {
						if levels[k] == "" {
							c.at = maps.Clone(c.at)
						}
						c.at[name], next = level, append(next, c)
					}
				}
			}
			copies = next
		}
		v.all = append(v.all, copies...)
	}
	return v
}

func (p *Plan) dimension(name string, levels []string) *dimension {
	d := &dimension{name: name, levels: slices.DeleteFunc(slices.Clone(levels), func(level string) bool { return level == "" })}
	order := d.levels
	if f := slices.Index(p.design.FactorNames(), name); f >= 0 && len(d.levels) > 0 {
		factor := p.design.Factors[f]
		order = factor.Names()
		if factor.Numeric && (name == p.spec.X || name == p.spec.Y && p.spec.Kind == "heatmap") {
			d.levels, d.numbers = p.ascending(f, d.levels)
		}
	} else if len(d.levels) == 0 {
		d.levels = []string{""}
	}
	for _, level := range d.levels {
		d.styles = append(d.styles, nth(max(0, slices.Index(order, level))))
	}
	return d
}

// ascending returns a numeric factor's levels in order. It includes those that
// lie between the ones with results and that the figure asks for, to leave gaps.
func (p *Plan) ascending(f int, have []string) (levels []string, numbers []float64) {
	factor := p.design.Factors[f]
	sorted := slices.SortedFunc(slices.Values(factor.Levels), func(a, b design.Level) int { return cmp.Compare(a.Number, b.Number) })
	condition, end := slices.Repeat(design.Condition{design.Unused}, len(p.design.Factors)), 0
	for _, level := range sorted {
		has := slices.Contains(have, level.Name)
		condition[f] = factor.Index(level.Name)
		if has || levels != nil && slices.ContainsFunc(p.design.Methods, func(m *design.Block) bool {
			keep, _ := p.spec.Table().Filter().Keeps(condition, m.Name)
			return keep
		}) {
			levels, numbers = append(levels, level.Name), append(numbers, level.Number)
		}
		if has {
			end = len(levels)
		}
	}
	return levels[:end], numbers[:end]
}

// methods makes the dimension "method", whose levels are the methods with
// their own factors' levels, and returns the level of each row.
//
// A method's colour comes from its place in the design, so it is the same in
// every figure. Its further variants take the colours that are left or, if
// there are too few, dashes and darker shades, of which the eye can tell four apart.
func (v *values) methods(own []int) []int {
	d, t := v.design, v.table
	type variant struct {
		name string
		style
	}
	var variants []variant
	places := map[string]int{}
	crossings, total := make([]design.Crossing, len(d.Methods)), 0
	for m, method := range d.Methods {
		crossings[m] = d.Cross(func(f *design.Factor) bool {
			return method.Uses(f) && slices.ContainsFunc(own, func(k int) bool { return t.RowNames[k] == f.Name })
		})
		total += crossings[m].Len()
	}
	// A level that every row has is said once, in the caption.
	telling := slices.DeleteFunc(slices.Clone(own), func(k int) bool { return len(t.Levels[k]) == 1 })
	spare := len(d.Methods)
	for m, method := range d.Methods {
		for i := range crossings[m].Len() {
			levels, s := crossings[m].At(i), nth(m)
			if i > 0 && (total <= len(palette) || crossings[m].Len() > 4) {
				s, spare = nth(spare), spare+1
			} else if i > 0 {
				shades := ramp{axis{high: 1.3 * float64(crossings[m].Len())}, []color.NRGBA{s.colour, ink}}
				s.colour, s.dashes, s.shape = shades.at(float64(i)), dashPatterns[i%len(dashPatterns)], m+i
			}
			key, parts := method.Name, []string(nil)
			for _, k := range own {
				f := slices.Index(d.FactorNames(), t.RowNames[k])
				if key += "\x00"; levels[f] != design.Unused {
					level := d.Factors[f].Levels[levels[f]].Name
					if key += level; slices.Contains(telling, k) {
						parts = append(parts, v.equation(t.RowNames[k], level))
					}
				}
			}
			name := d.Label(method.Name)
			if parts != nil {
				name += " (" + strings.Join(parts, ", ") + ")"
			}
			places[key], variants = len(variants), append(variants, variant{name, s})
		}
	}
	rows := make([]int, len(t.Rows))
	for i, levels := range t.Rows {
		key := levels[0]
		for _, k := range own {
			key += "\x00" + levels[k]
		}
		rows[i] = places[key]
	}
	present, methods := slices.Compact(slices.Sorted(slices.Values(rows))), &dimension{name: "method"}
	for _, i := range present {
		methods.levels, methods.styles = append(methods.levels, variants[i].name), append(methods.styles, variants[i].style)
	}
	for i := range rows {
		rows[i], _ = slices.BinarySearch(present, rows[i])
	}
	v.dimensions["method"] = methods
	return rows
}

func (v *values) equation(name, level string) string {
	return v.design.Label(name) + " = " + v.design.Label(level)
}

// title returns what an axis or a legend calls a dimension.
func (v *values) title(d *dimension) string {
	if d.name == "method" || d.name == "estimand" {
		return ""
	}
	return v.design.Label(d.name)
}

func (v *values) names(d *dimension) (names []string) {
	for _, level := range d.levels {
		names = append(names, v.design.Label(level))
	}
	return names
}

// levelAxis returns an axis with a place for each level.
func (v *values) levelAxis(d *dimension) axis {
	return axis{title: v.title(d), levels: v.names(d), thin: d.numbers != nil}
}

// heading names the levels of a row or a column of panels. A level that
// has a label of its own stands alone.
func (v *values) heading(names []string, levels []int) string {
	var parts []string
	for i, name := range names {
		d := v.dimensions[name]
		switch level := d.levels[levels[i]]; {
		case level == "":
		case v.title(d) == "" || v.design.Label(level) != level:
			parts = append(parts, v.design.Label(level))
		default:
			parts = append(parts, v.equation(name, level))
		}
	}
	return strings.Join(parts, "\n")
}

// facet gives a chart its panels, and has fill draw each one's values. The
// methods and the estimands get panels if they have no other place.
func (v *values) facet(c *Chart, colour string, fill func(*panel, []value)) error {
	rows, columns := slices.Clone(v.spec.Rows), slices.Clone(v.spec.Columns)
	for _, name := range []string{"method", "estimand"} {
		if name == colour || slices.Contains(v.spec.Shown(), name) || len(v.dimensions[name].levels) == 1 {
			continue
		} else if len(columns) == 0 {
			columns = append(columns, name)
		} else {
			rows = append(rows, name)
		}
	}
	rowLevels, rowOf := v.combinations(rows)
	columnLevels, columnOf := v.combinations(columns)
	if n := len(rowLevels) * len(columnLevels); n > maxPanels {
		return v.mistake("the figure would have %d panels, and the limit is %d; choose fewer conditions with where, or fewer rows and columns", n, maxPanels)
	}
	groups := make([][]value, len(rowLevels)*len(columnLevels))
	for i, value := range v.all {
		at := rowOf[i]*len(columnLevels) + columnOf[i]
		groups[at] = append(groups[at], value)
	}
	panels := make([]*panel, len(groups))
	for i, group := range groups {
		if slices.ContainsFunc(group, func(v value) bool { return finite(v.Value) }) {
			panels[i] = new(panel)
			fill(panels[i], group)
		}
	}
	if len(rowLevels) == 1 && len(columnLevels) > 5 && v.heading(rows, rowLevels[0]) == "" {
		for i, p := range panels {
			if p != nil {
				p.title = v.heading(columns, columnLevels[i])
			}
		}
		c.wrap(slices.DeleteFunc(panels, func(p *panel) bool { return p == nil }))
		return nil
	}
	c.panels = slices.Collect(slices.Chunk(panels, len(columnLevels)))
	for _, levels := range rowLevels {
		c.rows = append(c.rows, v.heading(rows, levels))
	}
	for _, levels := range columnLevels {
		c.columns = append(c.columns, v.heading(columns, levels))
	}
	return nil
}

// combinations returns those that occur of some dimensions' levels, in order, and each value's place among them.
func (v *values) combinations(names []string) (distinct [][]int, places []int) {
	all := make([][]int, len(v.all))
	for i, value := range v.all {
		for _, name := range names {
			all[i] = append(all[i], value.at[name])
		}
	}
	distinct = slices.CompactFunc(slices.SortedFunc(slices.Values(all), slices.Compare), slices.Equal)
	for _, levels := range all {
		place, _ := slices.BinarySearchFunc(distinct, levels, slices.Compare)
		places = append(places, place)
	}
	return distinct, places
}

func (v *values) mistake(format string, args ...any) error {
	return design.Mistakes{{Position: v.spec.At(), Message: fmt.Sprintf(format, args...)}}
}
