package runner

import (
	"context"
	"errors"
	"fmt"
	"reflect"
	"regexp"
	"slices"
	"strings"

	"github.com/deltasim/deltasim/analyse"
	"github.com/deltasim/deltasim/data"
	"github.com/deltasim/deltasim/design"
	"github.com/deltasim/deltasim/design/dist"
	"github.com/deltasim/deltasim/design/expr"
	"github.com/deltasim/deltasim/estimators/irt"
	"github.com/deltasim/deltasim/generate"
	"github.com/deltasim/deltasim/internal/bankfile"
	"github.com/deltasim/deltasim/internal/sheet"
	"github.com/deltasim/deltasim/results/folder"
)

// Analyse applies a design's methods to a real file, in float64 throughout.
// Every factor that a method uses gives it a variant; where, if not empty,
// selects among them. Each of amend may change the design's data block.
func Analyse(ctx context.Context, source design.Source, registry Registry, file, where string, allowCommands bool, amend ...func(*generate.Layout) error) (*Analysis, error) {
	d, err := design.Parse(source)
	if d == nil {
		return nil, err
	}
	mistakes := design.AsMistakes(err)
	d.Generate = nil
	for _, f := range d.Factors {
		f.Generates = false
	}
	var layout generate.Layout
	mistakes.Merge(design.AsMistakes(d.Data.Decode(&layout)))
	s := newStudy(d, registry, &mistakes)
	if s != nil {
		s.survey(&mistakes)
	}
	if len(mistakes) > 0 {
		return nil, mistakes.Err()
	}
	w := s.newWork(1)
	if where != "" {
		filter, err := d.Filter("--where", where)
		if err != nil {
			return nil, err
		}
		if w.selected, err = s.Select(filter); err != nil {
			return nil, err
		}
	}
	if err := s.Permit(allowCommands); err != nil {
		return nil, err
	}

	for _, change := range amend {
		if err := change(&layout); err != nil {
			return nil, err
		}
	}

	tasks := w.tasks(0)
	if len(tasks) == 0 {
		return nil, folder.Refusal("--where selects no method")
	}
	l := s.newLab(&data.Worker{Context: ctx})
	l.exact, l.detailed = true, true
	l.bind(0, tasks[0].variants) // survey has seen it succeed
	wanted, err := l.wanted(layout.Scores != nil)
	if err != nil {
		return nil, err
	}
	reading, err := ReadData(file, &layout, wanted)
	if err != nil {
		return nil, err
	}
	l.generator = realData{reading}
	if err := l.bindMethods(reading.Schema).Err(); err != nil {
		return nil, errors.Join(err, l.worker.Close())
	}
	a, err := l.analysis(1)
	a.Reading = reading
	return a, err
}

// ReadData returns the data set in a real file. Its error is a folder.Refusal.
func ReadData(file string, layout *generate.Layout, wanted generate.Wanted) (reading *generate.Reading, err error) {
	content, err := design.ReadFile(file, sheet.MaxBytes)
	if err == nil {
		reading, err = layout.Read(file, content, wanted)
	}
	if err != nil {
		return nil, folder.Refusal(err.Error())
	}
	return reading, nil
}

// wanted returns what the lab's methods ask of a real file.
func (l *lab) wanted(hasScores bool) (wanted generate.Wanted, err error) {
	var mistakes design.Mistakes
	for _, m := range l.methods {
		collectWords(&wanted, reflect.ValueOf(m.Settings), false)
		tester, ok := m.Settings.(analyse.Tester)
		if !ok {
			continue
		}
		items := tester.Test(hasScores)
		if items == nil {
			continue
		}
		test := generate.Test{Use: items.Use, Model: irt.Model(items.Model)}
		if items.Bank != nil {
			if test.Bank, err = bankfile.Load(items.Bank, items.Model); err != nil {
				v := &l.Variants[m.variant]
				mistakes.Merge(l.Design.Methods[v.Method].Place(design.Invalid("items.bank", "%w", err), l.condition.With(v.Levels)))
			}
		}
		wanted.Tests = append(wanted.Tests, test)
	}
	wanted.Any = slices.Contains(wanted.Words, ".") // as in y ~ .
	return wanted, mistakes.Err()
}

var word = regexp.MustCompile("`[^`]+`|[\\pL_.][\\pL\\pN_.]*")

// collectWords adds whatever in some settings may name a column. A name in an
// expression, or under the key covariates, is not an item's.
func collectWords(wanted *generate.Wanted, v reflect.Value, covariate bool) {
	add := func(text string) {
		for _, w := range append(word.FindAllString(text, -1), text) {
			w = strings.Trim(w, "`")
			if !slices.Contains(wanted.Words, w) {
				wanted.Words = append(wanted.Words, w)
			}
			if covariate && !slices.Contains(wanted.Covariates, w) {
				wanted.Covariates = append(wanted.Covariates, w)
			}
		}
	}
	if !v.IsValid() || v.IsZero() {
		return
	}
	switch value := v.Interface().(type) {
	case *design.File, *design.Command, dist.Distribution:
		return
	case *expr.Expr:
		covariate = true
		for _, ref := range value.Refs() {
			add(ref.Name)
		}
		return
	case fmt.Stringer:
		add(value.String())
		return
	}
	switch v.Kind() {
	case reflect.String:
		add(v.String())
	case reflect.Pointer, reflect.Interface:
		collectWords(wanted, v.Elem(), covariate)
	case reflect.Slice:
		for i := range v.Len() {
			collectWords(wanted, v.Index(i), covariate)
		}
	case reflect.Struct:
		if s, ok := reflect.TypeAssert[fmt.Stringer](addressOf(v)); ok {
			add(s.String())
		}
		for field, value := range v.Fields() {
			isChoice := field.Tag.Get("oneof") != "" && value.Kind() == reflect.String
			if field.IsExported() && !isChoice {
				collectWords(wanted, value, covariate || field.Name == "Covariates")
			}
		}
	}
}

func addressOf(v reflect.Value) reflect.Value {
	if v.CanAddr() {
		return v.Addr()
	}
	return v
}

// realData is a generator of one data set, with no truth.
type realData struct{ reading *generate.Reading }

func (r realData) Schema() *data.Schema { return r.reading.Schema }

func (r realData) Generate(_ data.Streams, set *data.Set, _ *data.Truth) error {
	*set = *r.reading.Set
	return nil
}
