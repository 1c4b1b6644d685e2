package mml

// UsualOptions returns the priors to use unless others are chosen: none, but in
// a test with 3pl items, where samples of hundreds often have no finite
// estimates without them.
func UsualOptions(guessing bool) Options {
	if !guessing {
		return Options{}
	}
	return Options{SlopePrior: Normal{Mean: 0.3, SD: 0.5}, GuessingPrior: Normal{Mean: -1.4, SD: 0.5}}
}
