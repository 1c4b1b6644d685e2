package design

import (
	"fmt"
	"math"
	"reflect"
	"regexp"
	"strconv"
	"strings"
	"sync"
)

// A Field is one setting, read from a field of a kind's struct. Its key is the
// field's name in snake case, and an embedded struct's fields count as the
// outer one's. These tags describe it:
//
//	doc:"…"             what it means
//	key:"name"          another key than the field's name
//	required:"true"     it must be given
//	default:"0.05"      its value when left out, as YAML; "=prior" copies an earlier setting
//	range:"(0, 1]"      the interval that a number must lie in
//	oneof:"eap wml"     the words that a string, or the Word of an Or, may be
//
// A field may be a bool, int, float64, string, *expr.Expr, dist.Distribution,
// *File, *Command, Or, Named, an encoding.TextUnmarshaler, `any` (a number,
// string, bool, []any or map[string]any), the Settings interface of its own
// stage (a method within a method), or a struct, slice or pointer of these.
// A pointer stays nil when its setting is left out.
type Field struct {
	Key, Doc, Default, Range string
	Required                 bool
	OneOf                    []string
	Type                     reflect.Type

	index         []int
	fallback      *node
	low, high     float64
	lowIn, highIn bool
}

// An Or is a setting that is either one of its field's oneof words or a T.
type Or[T any] struct {
	Word  string
	Value T
}

func (Or[T]) or() {}

// Named is a setting whose keys are the user's own names, in file order.
type Named[T any] []Entry[T]

// An Entry is one name and its value.
type Entry[T any] struct {
	Name  string
	Value T
}

func (Named[T]) named() {}

var (
	fieldCache sync.Map
	wordStart  = regexp.MustCompile(`([a-z0-9])([A-Z])`)
	interval   = regexp.MustCompile(`^([\[(])(\S+), (\S+)([\])])$`)
)

// Fields returns the settings of a struct type. It panics on a malformed tag.
func Fields(t reflect.Type) []*Field {
	if fields, ok := fieldCache.Load(t); ok {
		return fields.([]*Field)
	}
	var fields []*Field
	for _, sf := range reflect.VisibleFields(t) {
		if sf.IsExported() && !sf.Anonymous {
			fields = append(fields, newField(sf))
		}
	}
	fieldCache.Store(t, fields)
	return fields
}

func newField(sf reflect.StructField) *Field {
	f := &Field{
		Key: sf.Tag.Get("key"), Doc: sf.Tag.Get("doc"), Default: sf.Tag.Get("default"), Range: sf.Tag.Get("range"),
		Required: sf.Tag.Get("required") == "true", OneOf: strings.Fields(sf.Tag.Get("oneof")),
		Type: sf.Type, index: sf.Index,
	}
	if f.Key == "" {
		f.Key = strings.ToLower(wordStart.ReplaceAllString(sf.Name, "${1}_$2"))
	}
	if f.Default != "" && f.Default[0] != '=' {
		f.fallback = (&reader{file: "the default of " + f.Key, fromFlag: true, mistakes: new(Mistakes)}).read([]byte(f.Default))
	}
	if f.Range != "" {
		m := interval.FindStringSubmatch(f.Range)
		if m == nil {
			panic(fmt.Sprintf("design: setting %s has the malformed range %q", f.Key, f.Range))
		}
		f.low, _ = strconv.ParseFloat(m[2], 64)
		f.high, _ = strconv.ParseFloat(m[3], 64)
		f.lowIn, f.highIn = m[1] == "[", m[4] == "]"
	}
	return f
}

// allows reports whether v lies in the field's range.
func (f *Field) allows(v float64) bool {
	return f.Range == "" || (v > f.low || f.lowIn && v == f.low) && (v < f.high || f.highIn && v == f.high)
}

// Bounds returns the finite ends of the field's range, under JSON Schema's names.
func (f *Field) Bounds() map[string]float64 {
	bounds := map[string]float64{}
	if f.Range != "" && !math.IsInf(f.low, 0) {
		bounds[map[bool]string{true: "minimum", false: "exclusiveMinimum"}[f.lowIn]] = f.low
	}
	if f.Range != "" && !math.IsInf(f.high, 0) {
		bounds[map[bool]string{true: "maximum", false: "exclusiveMaximum"}[f.highIn]] = f.high
	}
	return bounds
}

// rangeInWords words the field's range.
func (f *Field) rangeInWords() string {
	var parts []string
	if f.low > -1e300 {
		parts = append(parts, map[bool]string{true: "at least ", false: "above "}[f.lowIn]+FormatNumber(f.low))
	}
	if f.high < 1e300 {
		parts = append(parts, map[bool]string{true: "at most ", false: "below "}[f.highIn]+FormatNumber(f.high))
	}
	if len(parts) == 0 {
		return "finite"
	}
	return strings.Join(parts, " and ")
}
