package irt

import "github.com/deltasim/deltasim/internal/buffer"

// Easier returns a copy of the items with their thresholds lowered, as by
// practice: all by the same amount, or each by its own. It reuses the memory of
// dst, which must be nil or an earlier result.
func (b Bank) Easier(dst Bank, by ...float64) Bank {
	dst = buffer.Resize(dst, len(b))
	for j, item := range b {
		item.Thresholds = dst[j].Thresholds[:0]
		for _, threshold := range b[j].Thresholds {
			item.Thresholds = append(item.Thresholds, threshold-by[min(j, len(by)-1)])
		}
		dst[j] = item
	}
	return dst
}
