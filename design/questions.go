package design

import (
	"cmp"
	"fmt"
	"reflect"
	"slices"

	"github.com/deltasim/deltasim/design/expr"
)

// A Size says how many replications a study has.
type Size struct {
	// Replications is the number in each condition or, with a Precision, the most.
	Replications int        `json:"replications"`
	Precision    *Precision `json:"precision,omitempty"`
}

func (s Size) String() string {
	if r := s.Precision; r != nil {
		return fmt.Sprintf("{mcse: %s, measure: %s, min: %d, max: %d}", FormatNumber(r.MCSE), r.Measure, r.Min, r.Max)
	}
	return fmt.Sprint(s.Replications)
}

// Precision is the form of replications that stops each method, in each
// condition, once a measure is precise enough.
type Precision struct {
	MCSE    float64 `json:"mcse" key:"mcse" required:"true" range:"(0, inf)" doc:"The Monte Carlo error to reach."`
	Measure string  `json:"measure" default:"power" doc:"The measure that must reach it. Where there is no power, type1 must."`
	Min     int     `json:"min" default:"50" range:"[2, 1000000000]" doc:"The fewest replications."`
	Max     int     `json:"max" required:"true" range:"[2, 1000000000]" doc:"The most replications."`
}

func (p *parser) replications() {
	n := p.root.get("replications")
	if n == nil || n.shape != mapping {
		var fixed struct {
			Replications int `range:"[1, 1000000000]"`
		}
		if n != nil {
			p.decode(new(node).with([]string{"replications"}, n), &fixed, "")
		}
		p.Replications = fixed.Replications
		return
	}
	p.Precision = new(Precision)
	p.decode(n, p.Precision, "replications")
	if p.Replications = p.Precision.Max; n.get("min") == nil {
		p.Precision.Min = min(p.Precision.Min, p.Replications)
	}
	if p.Precision.Min > p.Precision.Max && p.Precision.Max > 0 {
		p.Addf(n.get("min").Position, "min is above max; lower it to at most %d", p.Precision.Max)
	}
}

// maxSubgroupings is the most ways to split the units. Results are kept for
// every combination of them.
const maxSubgroupings = 3

func (p *parser) by() {
	n := p.root.get("by")
	if n == nil || !p.expect(n, mapping, "by", "names, each with an expression, as in `severity: cut(theta, 0, 1)`") {
		return
	}
	if len(n.keys) > maxSubgroupings {
		p.Addf(p.At("by"), "by has %d entries, and may have %d", len(n.keys), maxSubgroupings)
	}
	key, _ := p.root.entry("by")
	p.By = p.block(key, n)
	for _, f := range p.By.uses {
		if !f.Generates {
			p.Addf(key.Position, "by can use only the factors that generate uses, and %q is not one", f.Name)
			p.By = nil
			return
		}
	}
	for _, key := range n.keys {
		if p.factor(key.text) >= 0 || !validName.MatchString(key.text) {
			p.Addf(key.Position, "%q can't name a column of subgroups; use letters, digits and _, and no factor's name", key.text)
		}
		p.Subgroups = append(p.Subgroups, key.text)
	}
}

// ResolveBy returns the expressions of the by block in a condition.
func (d *Design) ResolveBy(c Condition) (Named[*expr.Expr], Identity, Mistakes) {
	if d.By == nil {
		return nil, nil, nil
	}
	var by Named[*expr.Expr]
	dec := decoder{design: d, condition: c}
	identity := dec.named(reflect.ValueOf(&by).Elem(), d.By.node, &Field{Key: "by"})
	return by, identity, dec.mistakes
}

func (p *parser) nullCondition() {
	n := p.root.get("null_condition")
	if n == nil || !p.expect(n, mapping, "null_condition", "the levels at which there is no effect, as in {delta: 0}") {
		return
	}
	p.Null = slices.Repeat(Condition{Unused}, len(p.Factors))
	for i, key := range n.keys {
		f, level := p.factor(key.text), levelOf(n.items[i]).Name
		switch {
		case f < 0:
			p.Addf(key.Position, "%v", p.noFactor(key.text))
		case !p.Factors[f].Generates:
			p.Addf(key.Position, "generate doesn't use %q, so it can't set the effect", key.text)
		case p.Factors[f].Index(level) < 0:
			p.Addf(n.items[i].Position, "%v", Unknown("level", level, p.Factors[f].Names()))
		default:
			p.Null[f] = p.Factors[f].Index(level)
			for _, m := range p.Methods {
				if m.Uses(p.Factors[f]) {
					p.Addf(key.Position, "%s uses $%s, so in the null condition it is another test, and gives no critical value for this one; give the method a factor of its own", m.Name, key.text)
				}
			}
		}
	}
}

// Narrow returns the design of one condition, in which a numeric factor takes a
// value that need not be among its levels. That condition is its first, and
// only its null condition can follow.
func (d *Design) Narrow(c Condition, factor int, value float64) (*Design, error) {
	root := d.root
	for i, f := range d.Factors {
		chosen := []int{max(c[i], 0)}
		if d.Null != nil && d.Null[i] != Unused && (i == factor || d.Null[i] != chosen[0]) {
			chosen = append(chosen, d.Null[i])
		}
		levels := &node{Position: f.at, shape: mapping}
		for k, level := range chosen {
			name, given := &node{Position: f.at, shape: scalar, text: f.Levels[level].Name}, f.node(level)
			if i == factor && k == 0 {
				name.text, given = FormatNumber(value), name
			}
			if levels.get(name.text) == nil {
				levels.keys, levels.items = append(levels.keys, name), append(levels.items, given)
			}
		}
		root = root.with([]string{"factors", f.Name}, levels)
	}
	for _, key := range []string{"exclude", "report"} {
		root = root.with([]string{key}, &node{})
	}
	root = root.with([]string{"replications"}, &node{shape: scalar, text: FormatNumber(float64(cmp.Or(d.Replications, 1)))})
	p := &parser{Design: &Design{root: root, files: d.files}}
	return p.parse(d.Name)
}
