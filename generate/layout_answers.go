package generate

import (
	"fmt"
	"math"
	"slices"

	"github.com/deltasim/deltasim/data"
	"github.com/deltasim/deltasim/design"
	"github.com/deltasim/deltasim/estimators/irt"
	"github.com/deltasim/deltasim/internal/sheet"
	"github.com/deltasim/deltasim/internal/suggest"
)

// mostAnswers bounds people × occasions × items, which in a long file whose
// rows all have different ids is far more than the file's cells.
const mostAnswers = 500_000_000

// decode fills in the responses, and each item's categories.
func (r *reader) decode(items []*fileItem) error {
	if people, occasions := r.Schema.Rows, len(items[0].columns); people*occasions*len(items) > mostAnswers {
		return r.Errorf(sheet.Header, "", "%d people × %d occasions × %d items are more than %d answers; check that `id` names the people", people, occasions, len(items), mostAnswers)
	}
	c, err := r.coding()
	if err != nil {
		return err
	}
	if len(r.Codes)+len(r.Collapse) == 0 {
		if err := r.checkZero(items); err != nil {
			return err
		}
	}
	r.Set.Responses = make([][][]uint8, len(items[0].columns))
	highest := make([]int, len(items))
	for j, item := range items {
		if item.Lowest = int(c.lowest()); item.known == nil {
			item.Categories = c.categories
		} else if 0 < c.categories && c.categories < item.Categories {
			return r.Errorf(sheet.Header, item.columns[0].Name, "the bank gives this item %d categories, and `codes` or `collapse` only %d; declare all that it offers", item.Categories, c.categories)
		}
		for t, column := range item.columns {
			answers, top, err := r.answers(c, column, item.Categories, r.rows[min(t, len(r.rows)-1)])
			if err != nil {
				return err
			}
			r.Set.Responses[t], highest[j] = append(r.Set.Responses[t], answers), max(highest[j], top)
		}
	}
	if most := slices.MaxFunc(items, byCategories).Categories; most < c.categories {
		r.warn(fmt.Sprintf("`codes` or `collapse` gives %d categories, and no item of the bank has more than %d; only the lowest %[2]d can be answers, so check that the bank is this test's", c.categories, most))
	}
	if c.categories == 0 {
		if err := r.countCategories(items, highest, c); err != nil {
			return err
		}
	}
	if len(r.Codes)+len(r.Collapse) == 0 {
		r.shareScale(items)
	}
	if err := r.reverse(items, c); err != nil {
		return err
	}
	for j, item := range items {
		if len(item.columns) == 1 && containsFold(r.wanted.Words, item.Name) {
			r.Set.Table = append(r.Set.Table, c.variable(item.Name, r.Set.Responses[0][j]))
		}
	}
	return nil
}

// answers returns the categories of some rows of a column, and the highest.
func (r *reader) answers(c *coding, column *data.Column, categories int, rows []int32) (answers []uint8, highest int, err error) {
	values, category := column.Values, c.category
	if c.labels != nil {
		category = labelled(column, c.labels)
	} else if values, err = r.Numbers(column.Name); err != nil {
		return nil, 0, fmt.Errorf("%w; list answers that are words with `codes`, and a column that is no item under `covariates` or `ignore`", err)
	}
	answers = make([]uint8, len(rows))
	for person, row := range rows {
		if row < 0 || math.IsNaN(values[row]) {
			answers[person] = irt.Missing
			continue
		}
		k := category(values[row])
		if k < 0 || categories > 0 && k >= categories {
			return nil, 0, r.Errorf(int(row), column.Name, "%.60q is out of range: this item's answers are %s; correct it, or declare `codes`, `missing` or `ignore`", column.Cell(int(row)), c.allowed(categories))
		}
		answers[person], highest = uint8(k), max(highest, k)
	}
	return answers, highest, nil
}

// labelled returns the function that finds a column's value among the labels.
func labelled(column *data.Column, labels []string) func(float64) int {
	found := map[float64]int{}
	return func(v float64) int {
		k, ok := found[v]
		if !ok {
			one := *column
			one.Values = []float64{v}
			k = sheet.Index(labels, one.Cell(0))
			found[v] = k
		}
		return k
	}
}

// checkZero refuses answers that may count from 1. Without a bank, a column of
// 0 and 1 among longer scales is no evidence, since it may not be an item.
func (r *reader) checkZero(items []*fileItem) error {
	var zero, zeroInScale bool
	top, scales := 0.0, 0
	for _, item := range items {
		low, high := math.Inf(1), math.Inf(-1)
		for _, column := range slices.Compact(slices.Clone(item.columns)) {
			values, err := r.Numbers(column.Name)
			if err != nil {
				return nil // decoding has more to say of it
			}
			for _, v := range values {
				if v < low && v >= 0 {
					low = v
				}
				if v > high {
					high = v
				}
			}
		}
		if zero = zero || low == 0; high > 1 {
			scales++
		}
		if zeroInScale = zeroInScale || low == 0 && (high > 1 || item.known != nil); zeroInScale {
			return nil
		}
		top = max(top, high, float64(item.Categories))
	}
	if zero && 2*scales <= len(items) || top == 0 {
		return nil
	}
	advice := fmt.Sprintf("declare `codes: 1..%v` if they do, and `codes: 0..` if they don't", max(top, 2))
	if top > 11 && items[0].known == nil { // longer than a scale of 0 to 10
		advice = "declare `codes`, list columns that are no items under `covariates` or `ignore`, or name totals with `scores`"
	}
	return r.Errorf(sheet.Header, "", "nobody answered 0, so the answers may count from 1; %s", advice)
}

// countCategories gives each item that no bank has as many categories as its
// highest answer shows, and refuses a column that looks like no item at all.
func (r *reader) countCategories(items []*fileItem, highest []int, c *coding) error {
	usual := slices.Sorted(slices.Values(highest))[(len(highest)-1)/2]
	for j, item := range items {
		if item.known != nil {
			continue
		}
		item.Categories = max(2, highest[j]+1)
		if highest[j] <= max(2*usual, 7) {
			continue
		}
		for t, column := range item.columns {
			if person := slices.Index(r.Set.Responses[t][j], uint8(highest[j])); person >= 0 {
				row := int(r.rows[min(t, len(r.rows)-1)][person])
				return r.Errorf(row, column.Name, "%q is far above the other items' answers, which go up to about %v; declare it with `missing` or `codes`, or list a column that is no item under `covariates` or `ignore`", column.Cell(row), c.low+float64(usual))
			}
		}
	}
	return nil
}

// shareScale gives all items the same categories where a method fits one
// rating scale, in case nobody gave some item the highest answer.
func (r *reader) shareScale(items []*fileItem) {
	most := slices.MaxFunc(items, byCategories).Categories
	shared := slices.ContainsFunc(r.wanted.Tests, func(t Test) bool { return t.Model == irt.RSM && t.Bank == nil })
	var fewer []string
	for _, item := range items {
		if item.known == nil && item.Categories < most {
			if fewer = append(fewer, item.Name); shared {
				item.Categories = most
			}
		}
	}
	if fewer != nil && !shared {
		r.warn(fmt.Sprintf("nobody answered %[1]d to %[2]s, so it is taken to be no option there; declare `codes: 0..%[1]d` if it is, and `codes: 0..` if it isn't", most-1, suggest.List(fewer, "or")))
	}
}

func (r *reader) reverse(items []*fileItem, c *coding) error {
	names := itemNames(items)
	done := map[int]bool{}
	for _, name := range r.Reverse {
		j := sheet.Index(names, name)
		switch {
		case j < 0 && r.Items.Use != nil && (r.Find(name) != nil || len(r.Wide) > 0):
			continue // outside the short form
		case j < 0:
			return r.Errorf(sheet.Header, "", "`reverse` lists an %w", design.Unknown("item", name, names))
		case done[j]:
			return fmt.Errorf("`reverse` lists %q twice; keep one", name)
		case items[j].known == nil && c.categories == 0 && slices.ContainsFunc(items, func(other *fileItem) bool { return other.Categories != items[j].Categories }):
			return r.Errorf(sheet.Header, items[j].column().Name, "`reverse` needs the highest possible answer, and the items differ in theirs; declare it, as in `codes: %v..%v`", c.low, c.low+float64(items[j].Categories-1))
		}
		done[j] = true
		top := uint8(items[j].Categories - 1)
		for _, matrix := range r.Set.Responses {
			for person, answer := range matrix[j] {
				if answer != irt.Missing {
					matrix[j][person] = top - answer
				}
			}
		}
	}
	return nil
}

func byCategories(a, b *fileItem) int { return a.Categories - b.Categories }

func itemNames(items []*fileItem) (names []string) {
	for _, item := range items {
		names = append(names, item.Name)
	}
	return names
}
