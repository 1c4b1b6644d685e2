package cat

import (
	"encoding/binary"

	"github.com/deltasim/deltasim/estimators/irt"
	"github.com/deltasim/deltasim/internal/buffer"
)

// A sumScorer gives the EAP of the sum of the answers so far. A sum has a meaning
// only on a complete form, so each set of items given has a look-up table of its
// own. Most people share theirs with others.
type sumScorer struct {
	tables map[string][]irt.SumScore // by the items' numbers; for one bank and prior
	key    []byte
	form   irt.Bank
}

// mostTables bounds the memory where forms seldom repeat, as under random selection.
const mostTables = 1 << 14

func (s *sumScorer) score(out *irt.Scores, bank irt.Bank, given irt.Responses, prior irt.Prior) {
	n := len(given[0])
	out.Theta, out.SE = buffer.Resize(out.Theta, n), buffer.Resize(out.SE, n)
	for i := range n {
		sum := 0
		s.key, s.form = s.key[:0], s.form[:0]
		for j, column := range given {
			if column[i] != irt.Missing {
				s.key, s.form = binary.AppendUvarint(s.key, uint64(j)), append(s.form, bank[j])
				sum += int(column[i])
			}
		}
		table, known := s.tables[string(s.key)]
		if !known {
			if s.tables == nil || len(s.tables) == mostTables {
				s.tables = map[string][]irt.SumScore{}
			}
			table = s.form.SumScoreTable(prior)
			s.tables[string(s.key)] = table
		}
		out.Theta[i], out.SE[i] = table[sum].Theta, table[sum].SE
	}
}
