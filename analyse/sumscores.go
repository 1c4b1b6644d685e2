package analyse

import (
	"errors"

	"github.com/deltasim/deltasim/design"
	"github.com/deltasim/deltasim/estimators/irt"
)

// A SumScorer is a Method that may need no more of a person than their sum scores.
type SumScorer interface {
	// BySumScores returns nil if each person's result depends only on the known
	// items and on their own sum score, over the method's items, at each
	// occasion. Otherwise it says what else the result depends on.
	BySumScores() error
}

// Exactly returns an error unless a method's rates can be computed from the
// distribution of the sum scores.
func Exactly(m Method) error {
	err := errors.New("it needs more of a person than their sum scores")
	if s, ok := m.(SumScorer); ok {
		err = s.BySumScores()
	}
	if err != nil {
		return design.Invalid("kind", "this method can't go with `persons: exact`: %w", err)
	}
	return nil
}

var errEstimatedPrior = errors.New("its prior is estimated from everyone's answers")

func (s score) bySumScores() error {
	switch {
	case s.Estimator != irt.EAPSum:
		return errors.New("its estimator, " + string(s.Estimator) + ", uses the whole pattern of answers")
	case s.estimated != nil:
		return errEstimatedPrior
	}
	return nil
}

func (f *form) bySumScores() error {
	if f.fitting != nil {
		return errors.New("its items are estimated from a sample")
	}
	return nil
}
