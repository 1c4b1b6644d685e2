package data

// A Halt is an error that no data set is to blame for, such as a program that
// isn't installed. It stops the run, and is not counted as a failure.
type Halt struct{ Err error }

func (h Halt) Error() string { return h.Err.Error() }
func (h Halt) Unwrap() error { return h.Err }
