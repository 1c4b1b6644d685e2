package runner

import (
	"cmp"
	"crypto/sha256"
	"encoding/binary"
	"errors"
	"fmt"
	"reflect"
	"slices"

	"github.com/deltasim/deltasim/analyse"
	"github.com/deltasim/deltasim/data"
	"github.com/deltasim/deltasim/design"
	"github.com/deltasim/deltasim/design/expr"
	"github.com/deltasim/deltasim/generate"
	"github.com/deltasim/deltasim/results"
)

// A lab generates and analyses the data sets of one condition at a time, on
// one goroutine.
type lab struct {
	*Study
	worker          *data.Worker
	exact, detailed bool
	settings        map[[2]int]*settings // by method, and the levels that it uses

	condition design.Condition
	streams   data.Streams
	resolved  design.Resolved[generate.Settings]
	generator generate.Generator
	schema    *data.Schema // to which the methods are bound
	methods   []method

	slots  []*slot
	serial int
	result data.Result

	by       design.Named[*expr.Expr]
	splitter *splitter // nil without subgroups
	subset   results.Subset
	tallier  results.Tally
	rows     []namedRow
}

// settings is a method's resolved settings.
type settings struct {
	design.Resolved[analyse.Settings]
	identity uint64
	alpha    float64
	mistakes design.Mistakes
}

// A method is one variant, bound to a condition.
type method struct {
	*settings
	analyse.Method
	variant int
	unbound error // why Method is nil
}

// A slot holds one data set.
type slot struct {
	analyse.Input
	set   data.Set
	truth data.Truth
	err   error
}

func (s *Study) newLab(w *data.Worker) *lab {
	return &lab{Study: s, worker: w, settings: map[[2]int]*settings{}}
}

func hash(parts ...string) uint64 {
	var text []byte
	for _, part := range parts {
		text = append(append(text, part...), 0)
	}
	sum := sha256.Sum256(text)
	return binary.LittleEndian.Uint64(sum[:])
}

func combine(a, b uint64) uint64 {
	return hash(string(binary.LittleEndian.AppendUint64(binary.LittleEndian.AppendUint64(nil, a), b)))
}

// safely turns a panic in a generator or method into its error.
func safely(f func() error) (err error) {
	defer func() {
		if p := recover(); p != nil {
			err = fmt.Errorf("panic: %v", p)
		}
	}()
	return f()
}

// resolve returns the settings of a variant in a condition.
func (l *lab) resolve(variant int, c design.Condition) *settings {
	v := &l.Variants[variant]
	c = c.With(v.Levels)
	key := [2]int{v.Method, l.crossing[v.Method].Index(c)}
	s := l.settings[key]
	if s == nil {
		if len(l.settings) > 4096 {
			clear(l.settings)
		}
		s = new(settings)
		s.Resolved, s.mistakes = design.Resolve(l.Design.Methods[v.Method], l.Registry.Methods, c)
		s.identity, s.alpha, l.settings[key] = hash(s.Identity.String()), nominalLevel(s.Settings), s
	}
	return s
}

// nominalLevel returns a method's setting alpha, or else the usual level.
func nominalLevel(s analyse.Settings) float64 {
	if v := reflect.Indirect(reflect.ValueOf(s)); v.Kind() == reflect.Struct {
		if alpha := v.FieldByName("Alpha"); alpha.CanFloat() {
			return alpha.Float()
		}
	}
	return 0.05
}

// bind readies the lab for some variants in a condition.
func (l *lab) bind(c int, variants []int) (mistakes design.Mistakes) {
	d := l.Design
	l.condition, l.generator, l.schema, l.slots = l.Conditions.At(c), nil, nil, nil
	l.streams = data.NewStreams(d.Draws(l.condition))
	if d.Generate != nil {
		l.resolved, mistakes = design.Resolve(d.Generate, l.Registry.Generators, l.condition)
	}
	if d.Generate != nil && mistakes == nil {
		if err := safely(func() (err error) {
			if l.generator, err = l.resolved.Settings.Bind(l.worker); err == nil {
				l.schema = l.generator.Schema()
			}
			return err
		}); err != nil {
			mistakes = d.Generate.Place(err, l.condition)
		}
	}
	var byMistakes design.Mistakes
	if l.by, _, byMistakes = d.ResolveBy(l.condition); byMistakes != nil {
		l.by, mistakes = nil, append(mistakes, byMistakes...)
	}
	l.methods = l.methods[:0]
	for _, v := range variants {
		l.methods = append(l.methods, method{settings: l.resolve(v, l.condition), variant: v})
		mistakes.Merge(l.methods[len(l.methods)-1].mistakes)
	}
	if l.schema != nil {
		mistakes.Merge(l.bindMethods(l.schema))
	}
	return mistakes
}

func (l *lab) bindMethods(schema *data.Schema) (mistakes design.Mistakes) {
	l.schema, l.splitter = schema, nil
	if l.by != nil {
		var err error
		if l.splitter, err = newSplitter(l.by, schema); err != nil {
			l.splitter, mistakes = &splitter{broken: err}, l.Design.By.Place(err, l.condition)
		}
	}
	binding := &analyse.Binding{Schema: schema, Worker: l.worker, Exact: l.exact, Detailed: l.detailed, PValues: l.Design.Null != nil}
	for i := range l.methods {
		m := &l.methods[i]
		if m.mistakes != nil {
			continue
		}
		if m.unbound = safely(func() (err error) {
			if m.Method, err = m.Settings.Bind(binding); err == nil && schema.Exact {
				return analyse.Exactly(m.Method)
			}
			return err
		}); m.unbound != nil {
			v := &l.Variants[m.variant]
			m.Method = nil
			mistakes.Merge(l.Design.Methods[v.Method].Place(m.unbound, l.condition.With(v.Levels)))
		}
	}
	return mistakes
}

// batches reports whether the bound condition is quicker in batches.
func (l *lab) batches() bool {
	_, ok := l.generator.(generate.Batcher)
	return ok || slices.ContainsFunc(l.methods, func(m method) bool { _, ok := m.Method.(analyse.Batcher); return ok })
}

// replicate runs the given replications, whose data sets it holds all at once,
// and delivers each outcome in order. It stops early if it is interrupted.
func (l *lab) replicate(r results.Range, deliver func(outcome)) {
	slots := l.generate(r)
	for len(slots) > 0 {
		n := l.alike(slots)
		l.prefetch(slots[:n])
		for _, slot := range slots[:n] {
			for i := range l.methods {
				err := l.analyse(&l.methods[i], slot, r.First)
				// An interruption may be what made a program fail.
				if err != nil && l.worker.Context.Err() != nil {
					return
				}
				deliver(outcome{r.First, i, &l.result, slot.truth, l.rows, err})
			}
			r.First++
		}
		slots = slots[n:]
	}
}

func (l *lab) generate(r results.Range) []*slot {
	for len(l.slots) < r.Len() {
		l.slots = append(l.slots, new(slot))
	}
	slots := l.slots[:r.Len()]
	if b, ok := l.generator.(generate.Batcher); ok {
		streams := make([]data.Streams, len(slots))
		for i := range streams {
			streams[i] = l.streams.At(uint64(r.First + i))
		}
		_ = safely(func() error { b.Prefetch(streams); return nil }) // Generate will meet the same fault
	}
	for i, s := range slots {
		streams := l.streams.At(uint64(r.First + i))
		l.serial++
		s.Input = analyse.Input{Set: &s.set, Streams: streams.At(0), Serial: l.serial}
		if s.err = safely(func() error { return l.generator.Generate(streams, &s.set, &s.truth) }); s.err != nil {
			s.set, s.truth, s.err = data.Set{}, nil, fmt.Errorf("generate: %w", s.err)
		}
	}
	return slots
}

// alike returns how many of the first data sets the methods are bound for. If
// the generator has no schema, it binds them to the first data set's own.
func (l *lab) alike(slots []*slot) int {
	if l.generator.Schema() != nil {
		return len(slots)
	}
	fits := func(s *slot) bool {
		return s.err != nil || l.schema != nil && (s.set.Schema == l.schema || s.set.Schema == nil && l.schema.Fits(s.set.Table))
	}
	if first := slots[0]; !fits(first) { // a mistake is now that method's failure
		l.bindMethods(cmp.Or(first.set.Schema, data.Describe(first.set.Table, first.truth)))
	}
	n := 1
	for n < len(slots) && fits(slots[n]) {
		n++
	}
	return n
}

func (l *lab) prefetch(slots []*slot) {
	for _, m := range l.methods {
		b, ok := m.Method.(analyse.Batcher)
		if !ok {
			continue
		}
		var inputs []*analyse.Input
		for _, s := range slots {
			if s.Identity = m.identity; s.err == nil {
				inputs = append(inputs, &s.Input)
			}
		}
		_ = safely(func() error { b.Prefetch(inputs); return nil }) // Analyse will meet the same fault
	}
}

func (l *lab) analyse(m *method, s *slot, replication int) error {
	l.result.Reset()
	if s.err != nil {
		return s.err
	}
	if m.unbound != nil {
		return m.unbound
	}
	s.Identity = m.identity
	return safely(func() error {
		if err := m.Analyse(&s.Input, &l.result); err != nil {
			return err
		}
		if len(l.result.Estimates) == 0 {
			return errors.New("the method returned no results")
		}
		return l.tally(s, replication)
	})
}
