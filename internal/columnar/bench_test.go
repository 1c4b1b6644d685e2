package columnar

import (
	"fmt"
	"io"
	"math"
	"math/rand/v2"
	"os"
	"path/filepath"
	"testing"

	"github.com/deltasim/deltasim/data"
)

// replications returns rows like those of a run's largest table, from the given row on.
func replications(from, rows int) data.Table {
	rng := rand.New(rand.NewPCG(1, uint64(from)))
	var t data.Table
	add := func(copies int, kind data.Type, levels []string, value func(row int) float64) {
		for range copies {
			c := data.Column{Name: fmt.Sprint("x", len(t)), Type: kind, Levels: levels, Values: make([]float64, rows)}
			for i := range c.Values {
				c.Values[i] = value(from + i)
			}
			t = append(t, c)
		}
	}
	keys := make([]string, rows/100+2)
	for i := range keys {
		keys[i] = fmt.Sprintf("%016x", rng.Uint64())
	}
	add(1, data.Text, keys, func(row int) float64 { return float64(row/100 - from/100) })
	add(4, data.Category, []string{"WML", "CTT", "unused", "EAP"}, func(row int) float64 { return float64(row / 100 % 2 * 3) })
	add(10, data.Number, nil, func(int) float64 { return rng.NormFloat64() })
	add(7, data.Integer, nil, func(row int) float64 { return float64(row/600%40*100 + rng.IntN(100)) })
	add(1, data.Integer, nil, func(row int) float64 { return float64(row%100 + 1) })
	add(8, data.Number, nil, func(row int) float64 { return float64(row/600%11) / 10 })
	add(4, data.Number, nil, func(int) float64 { return math.NaN() })
	return t
}

// writeRun writes 1.76 million rows of 35 columns.
func writeRun(b *testing.B, out io.Writer, f Format, batches []data.Table) {
	w, err := NewWriter(out, f, batches[0], nil)
	if err != nil {
		b.Fatal(err)
	}
	for i := range 55 {
		w.Write(batches[i%len(batches)])
	}
	if err := w.Close(); err != nil {
		b.Fatal(err)
	}
	b.ReportMetric(float64(w.out.offset)/1e6, "MB")
}

func BenchmarkWrite(b *testing.B) {
	batches := []data.Table{replications(0, 32000), replications(32000, 32000)}
	for _, f := range formats {
		b.Run(string(f), func(b *testing.B) {
			for b.Loop() {
				writeRun(b, io.Discard, f, batches)
			}
		})
	}
}

func BenchmarkScan(b *testing.B) {
	for _, f := range []Format{Parquet, Arrow} {
		b.Run(string(f), func(b *testing.B) {
			out, err := os.Create(filepath.Join(b.TempDir(), "run"))
			if err != nil {
				b.Fatal(err)
			}
			defer out.Close()
			writeRun(b, out, f, []data.Table{replications(0, 32000), replications(32000, 32000)})
			for b.Loop() {
				if err := Scan(out.Name(), nil, func(data.Table) error { return nil }); err != nil {
					b.Fatal(err)
				}
			}
		})
	}
}
