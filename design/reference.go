package design

import (
	"fmt"
	"regexp"
	"slices"
	"strings"
	"unicode/utf8"

	"github.com/deltasim/deltasim/design/expr"
	"github.com/deltasim/deltasim/internal/suggest"
)

// reference matches $factor and $factor.field, and $$, which is a plain $.
var reference = regexp.MustCompile(`\$(?:\$|(` + namePattern + `)((?:\.` + namePattern + `)*))`)

func unbound(expr.Ref) (*expr.Expr, error) { return nil, nil }

// factor returns the index of the factor with the given name, or -1.
func (d *Design) factor(name string) int {
	return slices.IndexFunc(d.Factors, func(f *Factor) bool { return f.Name == name })
}

// FactorNames returns the names of the factors.
func (d *Design) FactorNames() []string {
	names := make([]string, len(d.Factors))
	for i, f := range d.Factors {
		names[i] = f.Name
	}
	return names
}

func (d *Design) noFactor(name string) error {
	return fmt.Errorf("there is no factor %q; %s", name, suggest.Instead(name, d.FactorNames()))
}

// uses returns the factors that the settings in n refer to.
func (p *parser) uses(n *node) []*Factor {
	var used []*Factor
	n.scalars(func(s *node) {
		for _, m := range reference.FindAllStringSubmatchIndex(s.text, -1) {
			if m[2] < 0 {
				continue
			}
			name := s.text[m[2]:m[3]]
			if i := p.factor(name); i < 0 {
				p.Addf(s.at(utf8.RuneCountInString(s.text[:m[0]])), "%v", p.noFactor(name))
			} else if !slices.Contains(used, p.Factors[i]) {
				used = append(used, p.Factors[i])
			}
		}
	})
	return used
}

// lookup returns the value of $name.field in a condition.
func (d *Design) lookup(c Condition, name, field string) (*node, error) {
	i := d.factor(name)
	if i < 0 {
		return nil, d.noFactor(name)
	}
	if i >= len(c) || c[i] == Unused {
		return nil, fmt.Errorf("$%s has no single value here; only generate and analyse can use factors", name)
	}
	f := d.Factors[i]
	value := f.node(c[i])
	for key := range strings.FieldsFuncSeq(field, func(r rune) bool { return r == '.' }) {
		_, next := value.entry(key)
		if next == nil {
			return nil, fmt.Errorf("level %s of %q has no field %q; %s", f.Levels[c[i]].Name, name, key, suggest.Instead(key, value.keyNames()))
		}
		value = next
	}
	return value, nil
}

// follow returns the level's value where n is just $factor or $factor.field,
// and otherwise n.
func (d *Design) follow(n *node, c Condition) (*node, error) {
	if !strings.HasPrefix(n.text, "$") {
		return n, nil
	}
	if strings.ContainsAny(n.text, " +-*/^([<>=!&|%") {
		return n, nil
	}
	name, field, _ := strings.Cut(n.text[1:], ".")
	if i := d.factor(name); i < 0 || field != "" && d.Factors[i].node(0).shape != mapping {
		return n, nil // such as $form.csv, which interpolate handles
	}
	return d.lookup(c, name, field)
}

// bind returns n as an expression, with the condition's levels in place.
func (d *Design) bind(n *node, c Condition) (*expr.Expr, error) {
	switch n.shape {
	case list:
		items := make([]*expr.Expr, len(n.items))
		for i, item := range n.items {
			var err error
			if items[i], err = d.bind(item, c); err != nil {
				return nil, fmt.Errorf("in entry %d of the list: %s", i+1, item.mistake(err).Message)
			}
		}
		return expr.List(items...).Bind(unbound)
	case scalar:
		e, err := n.expression()
		if err != nil {
			return nil, err
		}
		return e.Bind(func(r expr.Ref) (*expr.Expr, error) {
			if !r.Dollar {
				return nil, nil
			}
			return d.operand(c, r.Name, r.Field)
		})
	}
	return nil, fmt.Errorf("expected a value, not %s", n.describe())
}

// operand returns $name.field for use within an expression. A word is text
// there, and so is a bundle, which stands for its name.
func (d *Design) operand(c Condition, name, field string) (*expr.Expr, error) {
	value, err := d.lookup(c, name, field)
	if err != nil {
		return nil, err
	}
	if i := d.factor(name); value.shape == mapping && field == "" {
		return expr.Text(d.Factors[i].Levels[c[i]].Name), nil
	}
	e, err := d.bind(value, nil)
	if value.shape == scalar && (err != nil && !strings.Contains(value.text, "(") || err == nil && validName.MatchString(value.text) && len(e.Refs()) > 0) {
		return expr.Text(value.text), nil
	}
	return e, err
}

// interpolate returns a scalar as text, with levels in place of references.
func (d *Design) interpolate(n *node, c Condition) (string, error) {
	if !strings.Contains(n.text, "$") {
		return n.text, nil
	}
	if e, err := d.bind(n, c); err == nil { // such as if($n < 10, "eap", "wml")
		value, _ := e.Value()
		if text, ok := value.(string); ok {
			return text, nil
		}
	}
	var failure error
	text := reference.ReplaceAllStringFunc(n.text, func(ref string) string {
		if ref == "$$" {
			return "$"
		}
		// The longest path that exists is the reference, and the rest is text.
		name, _, _ := strings.Cut(ref[1:], ".")
		for end := len(ref); ; end = strings.LastIndex(ref[:end], ".") {
			value, err := d.lookup(c, name, ref[1+len(name):end])
			switch {
			case err == nil && value.shape != mapping:
				return levelOf(value).Name + ref[end:]
			case end > 1+len(name):
			case err == nil:
				i := d.factor(name)
				return d.Factors[i].Levels[c[i]].Name + ref[end:]
			default:
				failure = err
				return ref
			}
		}
	})
	return text, failure
}
