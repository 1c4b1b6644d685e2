package folder

import (
	"cmp"
	"context"
	"encoding/base64"
	"errors"
	"fmt"
	"io/fs"
	"math"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"

	"github.com/deltasim/deltasim/data"
	"github.com/deltasim/deltasim/internal/columnar"
	"github.com/deltasim/deltasim/results"
)

// A View is the results in run folders, finished or not, for reading only.
type View struct {
	*Store
	KeepUnits bool // in any of them
}

// Read opens the folders' results without locking or changing them. The error
// is a *Conflict if some of the results are not the plan's. With no folders,
// the view is an empty store in a temporary file.
func Read(ctx context.Context, plan *results.Plan, dirs ...string) (*View, error) {
	scratch, err := os.CreateTemp("", "deltasim-*.log")
	if err != nil {
		return nil, err
	}
	_ = os.Remove(scratch.Name()) // where an open file can be deleted, a kill leaves nothing behind
	v := new(View)
	v.Store, err = newStore(scratch)
	for i := 0; i < len(dirs) && err == nil; i++ {
		var m *Manifest
		if m, err = v.add(ctx, dirs[i], plan); err == nil {
			v.KeepUnits = v.KeepUnits || m.KeepUnits
		}
	}
	if err = cmp.Or(err, v.Index()); err != nil {
		v.Close()
		return nil, err
	}
	return v, nil
}

// Close releases the view's files.
func (v *View) Close() {
	scratch := v.logs[0].Name()
	_ = v.close() // nothing of value was written
	_ = os.Remove(scratch)
}

// add takes in the results in another folder's log and tables.
func (s *Store) add(ctx context.Context, dir string, plan *results.Plan) (*Manifest, error) {
	m, err := ReadManifest(dir)
	if err != nil {
		return nil, err
	}
	before := len(s.appended)
	log, err := os.Open(filepath.Join(dir, workDir, logFile))
	if err == nil {
		err = s.scan(log)
	}
	if err != nil && !errors.Is(err, fs.ErrNotExist) {
		return nil, err
	}
	if err := s.readTables(ctx, dir, m); err != nil {
		return nil, err
	}
	return m, conflict(s.appended[before:], dir, m, plan)
}

// Compatible returns a *Conflict unless a plan has all of a folder's keys.
func Compatible(dir string, m *Manifest, keys []results.Key, plan *results.Plan) error {
	var stored []extent
	for _, key := range keys {
		if key != 0 {
			stored = append(stored, extent{key: key})
		}
	}
	return conflict(stored, dir, m, plan)
}

// conflict returns a *Conflict if a folder has results that the plan lacks.
func conflict(stored []extent, dir string, m *Manifest, plan *results.Plan) error {
	if len(stored) == 0 {
		return nil
	}
	c := &Conflict{Dir: dir, Lost: map[results.Key]bool{}, KindVersions: m.KindVersions}
	keys := slices.Clone(plan.Keys)
	for place := range plan.Keys {
		keys = append(keys, plan.Superseded(place)...)
	}
	slices.Sort(keys)
	planned := func(key results.Key) bool { _, found := slices.BinarySearch(keys, key); return found }
	for i, e := range stored {
		if (i == 0 || e.key != stored[i-1].key) && !planned(e.key) && !planned(e.key.Units()) {
			c.Lost[e.key] = true
		}
	}
	changed := false
	for kind, version := range m.KindVersions {
		now, used := plan.Versions[kind]
		changed = changed || used && now != version
	}
	if changed || len(c.Lost) > 0 {
		return c
	}
	return nil
}

// readTables adds the records in a folder's tables to the store.
func (s *Store) readTables(ctx context.Context, dir string, m *Manifest) error {
	for _, l := range ledgers {
		name := l.name + ".parquet"
		if m.Files[name] == "" {
			continue
		}
		if !m.Intact(dir, name) {
			s.damaged(filepath.Join(dir, name))
			continue
		}
		in := importer{store: s, ledger: l}
		err := columnar.Scan(filepath.Join(dir, name), nil, func(batch data.Table) error {
			return errors.Join(ctx.Err(), in.add(batch))
		})
		if err := errors.Join(err, in.flush()); err != nil {
			return fmt.Errorf("reading %s: %w", filepath.Join(dir, name), err)
		}
	}
	return nil
}

// RecordSize is the number of rows at which a record is ended.
const RecordSize = 2048

// An importer turns a ledger's rows back into records.
type importer struct {
	store  *Store
	ledger ledger
	record results.Record
	size   int
	stored []results.Range // of the record's key, before the import
}

func (in *importer) add(batch data.Table) error {
	key, estimand, failed, problem := batch.Column(keyColumn), batch.Column("estimand"), batch.Column("failed"), batch.Column("problem")
	// The subgroups' columns lie between the estimand and the replication.
	names := batch.Names()
	subgroups, statistics := batch[slices.Index(names, "estimand")+1:slices.Index(names, "replication")], batch.Column(statisticsColumn)
	levels := make([]string, len(subgroups))
	values := make([][]float64, len(in.ledger.fields))
	for i, f := range in.ledger.fields {
		values[i] = batch.Column(rowColumns[f].Name).Values
	}
	r, k := &in.record, results.Key(0)
	for i := range batch.Rows() {
		if i == 0 || key.Values[i] != key.Values[i-1] {
			parsed, err := strconv.ParseUint(key.Cell(i), 16, 64)
			if err != nil {
				return err
			}
			k = in.ledger.key(results.Key(parsed))
		}
		row := results.BlankRow
		for j, f := range in.ledger.fields {
			row.Fields()[f] = values[j][i]
		}
		replication, fails := int(row.Replication), failed.Values[i] == 1
		if k != r.Key || replication != r.Last {
			if k != r.Key || replication != r.Last+1 || in.size >= RecordSize {
				if err := in.flush(); err != nil {
					return err
				}
				if k != r.Key {
					in.stored = in.store.Stored(k)
				}
				r.Reset(k, replication)
			}
			r.Last = replication
			in.problems(replication, fails, problem, i)
		}
		if in.size++; !fails {
			for j := range subgroups {
				levels[j] = subgroups[j].Cell(i)
			}
			if statistics != nil {
				decoded, err := base64.RawStdEncoding.DecodeString(statistics.Cell(i))
				if row.Statistics = string(decoded); err != nil {
					return err
				}
			}
			rows := r.Rows(results.SeriesName(estimand.Cell(i), levels...))
			*rows = append(*rows, row)
		}
	}
	return nil
}

func (in *importer) problems(replication int, failed bool, column *data.Column, i int) {
	if !failed && math.IsNaN(column.Values[i]) {
		return
	}
	messages := []string{strings.Clone(column.Cell(i))}
	if !failed {
		messages = strings.Split(messages[0], "\n")
	}
	for _, message := range messages {
		in.record.Problems = append(in.record.Problems, results.Problem{Replication: replication, Failed: failed, Message: message})
	}
}

func (in *importer) flush() error {
	size := in.size
	if in.size = 0; size == 0 || len(results.Without([]results.Range{in.record.Range}, in.stored)) == 0 {
		return nil
	}
	return in.store.Append(&in.record)
}

// ScanSummary passes batches of a finished folder's summary to each.
func ScanSummary(dir string, each func(data.Table) error) error {
	return columnar.Scan(filepath.Join(dir, SummaryFile), nil, each)
}
