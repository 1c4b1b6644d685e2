package mml

import "fmt"

// A Reason is why a model could not be fitted to valid data.
type Reason int

// The reasons for a Failure.
const (
	// NotConverged: the iterations ran out, or no step raised the likelihood.
	NotConverged Reason = iota + 1
	// ConstantItem: everyone who answered an item gave the same answer.
	ConstantItem
	// InfiniteSlope: an item's slope times the latent SD passed MaxSlope.
	InfiniteSlope
	// ZeroSlope: an item's slope is so near 0 that its thresholds are infinite.
	ZeroSlope
	// Unidentified: the answers don't determine the latent distribution.
	Unidentified
)

// MaxSlope is the slope, on the scale of a latent SD of 1, past which an
// estimate is taken to be infinite. Such an item goes from a probability of
// 0.1 to 0.9 within a fifth of an SD.
const MaxSlope = 25

func (r Reason) String() string {
	switch r {
	case NotConverged:
		return "not converged"
	case ConstantItem:
		return "constant item"
	case InfiniteSlope:
		return "infinite slope"
	case ZeroSlope:
		return "zero slope"
	case Unidentified:
		return "unidentified"
	}
	return fmt.Sprintf("Reason(%d)", int(r))
}

// A Failure is a fit that stopped without estimates.
type Failure struct {
	Reason Reason
	Item   string // the item at fault, or "" if it is the latent distribution
	detail string
}

func (f *Failure) Error() string {
	if f.Item == "" {
		return f.detail
	}
	return "item " + f.Item + ": " + f.detail
}
