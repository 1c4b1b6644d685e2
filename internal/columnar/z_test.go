package columnar

import (
	"github.com/deltasim/deltasim/data"
	"testing"
)

func BenchmarkZ(b *testing.B) {
	for b.Loop() {
		if err := Scan("/tmp/scratch/figures/big/summary.parquet", nil, func(data.Table) error { return nil }); err != nil {
			b.Fatal(err)
		}
	}
}
