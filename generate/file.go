package generate

import (
	"slices"

	"github.com/deltasim/deltasim/data"
	"github.com/deltasim/deltasim/internal/sheet"
)

// Layout is a design's data block: how to read a real file.
type Layout struct {
	ID      string   `default:"id" doc:"The column that names each row's person."`
	Missing []string `doc:"Codes that mean a missing value, besides an empty cell and NA."`
}

// Read returns the data set in a real file.
func (l *Layout) Read(name string, content []byte) (*data.Set, *data.Schema, error) {
	s, err := sheet.Read(name, content, sheet.Options{Text: []string{l.ID}, Missing: l.Missing})
	if err != nil {
		return nil, nil, err
	}
	set := &data.Set{Table: slices.Clone(s.Table)}
	if id := s.Find(l.ID); id != nil {
		for i := range id.Values {
			set.IDs = append(set.IDs, id.Cell(i))
		}
	}
	return set, data.Describe(set.Table, nil), nil
}
