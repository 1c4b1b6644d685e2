package mml

import (
	"errors"
	"fmt"
	"slices"

	"gonum.org/v1/gonum/stat/distuv"

	"github.com/deltasim/deltasim/estimators/irt"
)

// TwoOccasions is a model for a test that was given twice. With only Items set,
// the items are estimated and held equal across occasions, pre is scaled as in
// Calibrate, and the post mean and SD are free.
type TwoOccasions struct {
	// Items are the items to estimate. Set either this or Known.
	Items []Item

	// Known are fixed items. The mean and SD are then free at pre too.
	Known irt.Bank

	// Joint gives each person a bivariate normal pair of traits, and estimates
	// their correlation. Otherwise the occasions are separate groups: the
	// estimates still hold for paired data, but standard errors and tests don't.
	Joint bool

	// NoChange holds the post mean and SD equal to those at pre.
	NoChange bool

	// Invariance says, item by item, what may differ at post. Nil makes every
	// item an Anchor. Unless NoChange is set, at least one must be.
	Invariance []Invariance
}

// An Invariance is how far an item stays the same across occasions.
type Invariance int

// The degrees of invariance, each nested in the next.
const (
	// Anchor: every parameter is equal.
	Anchor Invariance = iota
	// Shifted: one shift is added to the thresholds at post. Negative is easier.
	Shifted
	// FreeThresholds: the item has its own thresholds at post. An rsm item
	// keeps its scale's steps, so for it this is Shifted.
	FreeThresholds
	// FreeItem: it also has its own slope and guessing, if its model has them.
	FreeItem
)

// Longitudinal fits a two-occasion model. For a joint model, pre and post hold
// the same people in the same order; an absent person's answers are Missing.
func (f *Fitter) Longitudinal(m TwoOccasions, pre, post irt.Responses, opt Options) (*Fit, error) {
	return f.fit(m, opt, pre, post)
}

// items checks the model and returns its items, known or not.
func (m TwoOccasions) items() ([]Item, error) {
	items := m.Items
	if len(m.Known) > 0 {
		if len(items) > 0 {
			return nil, errors.New("the model has both items to estimate and known items: give one or the other")
		}
		for j := range m.Known {
			if err := m.Known[j].Validate(); err != nil {
				return nil, fmt.Errorf("item %s: %w", m.Known[j].Name, err)
			}
		}
		items = Items(m.Known)
	}
	if err := checkItems(items); err != nil {
		return nil, err
	}
	if m.Invariance == nil {
		return items, nil
	}
	if len(m.Invariance) != len(items) {
		return nil, fmt.Errorf("there are %d items, but the invariance of %d is given", len(items), len(m.Invariance))
	}
	for j, v := range m.Invariance {
		if v < Anchor || v > FreeItem {
			return nil, fmt.Errorf("item %s has invariance %d: use Anchor, Shifted, FreeThresholds or FreeItem", items[j].Name, v)
		}
	}
	if !m.NoChange && !slices.Contains(m.Invariance, Anchor) {
		return nil, errors.New("no item is an anchor, so a change in the trait can't be told from a change in the items: hold at least one equal")
	}
	return items, nil
}

// A Test is a likelihood-ratio test.
type Test struct {
	Statistic float64 // 2 (log L of the full model − log L of the restricted)
	DF        int
	P         float64 // from the χ² distribution
}

// LikelihoodRatio tests a model against a fuller one that contains it. Both must
// have been fitted to the same responses, without priors.
//
// A stand-in for an unused category holds log L below its supremum by its own
// weight, ½. That is added back, since one model may need more of them.
func LikelihoodRatio(restricted, full *Fit) (Test, error) {
	df := full.FreeParameters - restricted.FreeParameters
	if df <= 0 {
		return Test{}, fmt.Errorf("the full model has %d free parameters and the restricted one %d: the full one must have more",
			full.FreeParameters, restricted.FreeParameters)
	}
	statistic := 2 * (full.LogLik - restricted.LogLik + standIn*float64(len(full.Unused)-len(restricted.Unused)))
	if statistic < -0.1 {
		return Test{}, fmt.Errorf("the full model fits worse (log-likelihood %.3f) than the restricted one (%.3f): they aren't nested, or it stopped at a local maximum",
			full.LogLik, restricted.LogLik)
	}
	statistic = max(statistic, 0)
	return Test{statistic, df, distuv.ChiSquared{K: float64(df)}.Survival(statistic)}, nil
}
