package vec

import "math"

// Difference sets diff = post − pre and se = √(preSE² + postSE²).
func Difference(diff, se, pre, preSE, post, postSE []float64) {
	for i := range diff {
		diff[i] = post[i] - pre[i]
		se[i] = math.Sqrt(float64(preSE[i]*preSE[i]) + float64(postSE[i]*postSE[i]))
	}
}

// Decide sets each decision to +1 where estimate − high > above·se, to −1 where
// estimate − low < −below·se, to −128 where the estimate or se is not finite,
// and otherwise to 0. An infinite below or above switches that side off.
func Decide(decision []int8, estimate, se []float64, low, high, below, above float64) {
	for i := range decision {
		x, s := estimate[i], se[i]
		d := int8(count(x-high > above*s)) - int8(count(x-low < -below*s))
		if (x-x)+(s-s) != 0 {
			d = math.MinInt8
		}
		decision[i] = d
	}
}

// Sums are totals over people, with e = estimate − truth.
type Sums struct {
	Estimate, Estimate2     float64 // Σ(estimate − centre), Σ(estimate − centre)²
	Error, Error2, AbsError float64 // Σe, Σe², Σ|e|
	SE, SE2                 float64 // Σse, Σse²
	Below, Above            float64 // how often e > critical·se, and e < −critical·se
}

// Sum returns the totals. There is one truth for each estimate, or one for all.
// A NaN spreads to the sums that it enters.
func Sum(estimate, se, truth []float64, centre, critical float64) Sums {
	var t Sums
	for i, x := range estimate {
		d, e, s := x-centre, x-truth[min(i, len(truth)-1)], se[i]
		t.Estimate += d
		t.Estimate2 += d * d
		t.Error += e
		t.Error2 += e * e
		t.AbsError += math.Abs(e)
		t.SE += s
		t.SE2 += s * s
		t.Below += float64(count(e > critical*s))
		t.Above += float64(count(e < -critical*s))
	}
	return t
}

// CountDecisions counts the decisions that are −1, +1 and −128.
func CountDecisions(decision []int8) (decrease, increase, missing int) {
	for _, d := range decision {
		decrease += int(count(d == -1))
		increase += int(count(d == 1))
		missing += int(count(d == math.MinInt8))
	}
	return decrease, increase, missing
}

// SumColumns sets dst to the sum of the columns, or NaN where one holds 255.
func SumColumns(dst []float64, columns [][]uint8) {
	clear(dst)
	for _, column := range columns {
		for i := range dst {
			if dst[i] += float64(column[i]); column[i] == 255 {
				dst[i] = math.NaN()
			}
		}
	}
}
