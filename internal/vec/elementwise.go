package vec

import "math"

//go:generate go run -C gen . draws

// A Column has a value for each row, or one value for all rows.
//
// Its methods overwrite the receiver, which may also be an argument. They give
// the same bits on every path, so that simulated data don't depend on the CPU.
type Column []float64

// Batch is the number of rows that a chain of operations should take at a time,
// so that its columns stay in the nearest cache.
const Batch = 512

// Batches yields the first row and the length of each batch of n rows.
func Batches(n int) func(yield func(first, n int) bool) {
	return func(yield func(int, int) bool) {
		for first := 0; first < n && yield(first, min(Batch, n-first)); first += Batch {
		}
	}
}

// At returns the value in a row.
func (c Column) At(row int) float64 { return c[min(row, len(c)-1)] }

// Rows returns n rows from the first given.
func (c Column) Rows(first, n int) Column {
	if len(c) == 1 {
		return c
	}
	return c[first : first+n]
}

// Fill sets every row to x.
func (c Column) Fill(x float64) { c.Clamp(Column{x}, x, x) }

// Set sets c = x.
func (c Column) Set(x Column) {
	if len(x) == 1 {
		c.Fill(x[0])
	} else {
		copy(c, c.fit(x))
	}
}

// MulAdd sets c = a·x + b, with the product rounded.
func (c Column) MulAdd(a, x, b Column) { columnMulAdd(c, c.fit(a), c.fit(x), c.fit(b)) }

// Add sets c = x + y.
func (c Column) Add(x, y Column) { c.MulAdd(Column{1}, x, y) }

// Sub sets c = x − y.
func (c Column) Sub(x, y Column) { c.MulAdd(Column{-1}, y, x) }

// Mul sets c = x·y, where a zero has no sign.
func (c Column) Mul(x, y Column) { c.MulAdd(x, y, Column{0}) }

// Div sets c = x/y, where a zero has no sign.
func (c Column) Div(x, y Column) { columnDiv(c, c.fit(x), c.fit(y)) }

// Sqrt sets c = √x.
func (c Column) Sqrt(x Column) { columnSqrt(c, c.fit(x)) }

// Exp sets c = eˣ.
func (c Column) Exp(x Column) { columnExp(c, c.fit(x)) }

// Log sets c = log x.
func (c Column) Log(x Column) { columnLog(c, c.fit(x)) }

// Round sets c to the whole number nearest to x, and the even one at a tie. A zero has no sign.
func (c Column) Round(x Column) { columnRound(c, c.fit(x)) }

// Clamp sets c = x, raised to low or lowered to high.
func (c Column) Clamp(x Column, low, high float64) { columnClamp(c, c.fit(x), low, high) }

// Compare sets c to an answer as x is below, at or above y, and to NaN if either is NaN.
func (c Column) Compare(x, y Column, below, at, above float64) {
	columnCompare(c, c.fit(x), c.fit(y), below, at, above)
}

// Less sets c to 1 where x < y, and otherwise to 0 or NaN.
func (c Column) Less(x, y Column) { c.Compare(x, y, 1, 0, 0) }

// Choose sets c = no where the test is 0, NaN where it is NaN, and otherwise yes.
func (c Column) Choose(test, yes, no Column) { columnChoose(c, c.fit(test), c.fit(yes), c.fit(no)) }

// Outside yields the rows whose values are NaN, or not from low to high.
func (c Column) Outside(low, high float64) func(yield func(row int) bool) {
	return func(yield func(int) bool) {
		for row := c.next(0, low, high); row < len(c) && yield(row); row = c.next(row+1, low, high) {
		}
	}
}

// Missing yields the rows that hold NaN.
func (c Column) Missing() func(yield func(row int) bool) { return c.Outside(math.Inf(-1), math.Inf(1)) }

// Within reports whether every value lies from low to high.
func (c Column) Within(low, high float64) bool { return c.next(0, low, high) == len(c) }

func (c Column) next(from int, low, high float64) int {
	if from == len(c) || math.IsNaN(c[from]) {
		return from
	}
	var inside [1]int
	columnInside(&inside, c[from:], low, high)
	return from + inside[0]
}

// Prefetch starts to bring the rows into the cache, for use after other work.
func (c Column) Prefetch() { columnPrefetch(c) }

func columnPrefetchGo(Column) {}

// fit checks the length of an argument.
func (c Column) fit(x Column) Column { return x.Rows(0, len(c)) }

func columnMulAddGo(dst, a, x, b Column) {
	switch n := len(dst); {
	case len(a) == 1 && len(x) == n && len(b) == 1:
		a, b := a[0], b[0]
		for i, x := range x {
			dst[i] = float64(a*x) + b
		}
	case len(a) == 1 && len(x) == n && len(b) == n:
		a := a[0]
		for i, x := range x {
			dst[i] = float64(a*x) + b[i]
		}
	default:
		for i := range dst {
			dst[i] = float64(a.At(i)*x.At(i)) + b.At(i)
		}
	}
}

func columnDivGo(dst, x, y Column) {
	for i := range dst {
		dst[i] = x.At(i)/y.At(i) + 0
	}
}

func columnSqrtGo(dst, x Column) {
	for i := range dst {
		dst[i] = math.Sqrt(x.At(i))
	}
}

func columnExpGo(dst, x Column) {
	for i := range dst {
		dst[i] = math.Exp(x.At(i))
	}
}

func columnLogGo(dst, x Column) {
	for i := range dst {
		dst[i] = math.Log(x.At(i))
	}
}

func columnRoundGo(dst, x Column) {
	for i := range dst {
		dst[i] = math.RoundToEven(x.At(i)) + 0
	}
}

func columnClampGo(dst, x Column, low, high float64) {
	for i, value := range x[:min(len(x), len(dst))] {
		if value < low {
			value = low
		} else if value > high {
			value = high
		}
		dst[i] = value
	}
	for done := len(x); done < len(dst); {
		done += copy(dst[done:], dst[:done])
	}
}

// The next two have no branch, which random data would defeat.

func columnCompareGo(dst, x, y Column, below, at, above float64) {
	answers := [4]float64{math.NaN(), below, above, at}
	for i := range dst {
		x, y := x.At(i), y.At(i)
		dst[i] = answers[(Bit(x <= y)|Bit(x >= y)<<1)&3]
	}
}

func columnChooseGo(dst, test, yes, no Column) {
	choices := [4]float64{3: math.NaN()}
	for i := range dst {
		t := test.At(i)
		choices[0], choices[1] = yes.At(i), no.At(i)
		dst[i] = choices[(Bit(t == 0)|3*Bit(math.IsNaN(t)))&3]
	}
}

// columnInsideGo counts the leading values that lie from low to high.
func columnInsideGo(inside *[1]int, x Column, low, high float64) {
	n := 0
	for n < len(x) && x[n] >= low && x[n] <= high {
		n++
	}
	inside[0] = n
}
