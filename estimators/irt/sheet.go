package irt

import "slices"

// A Sheet is one person's answers to a few of a batch's items, as they come in an
// adaptive test. The zero value has none.
type Sheet struct {
	answers []Answer
	rows    []int32 // of a table, in order: one for each group with an answer
	hash    uint64
	near    uint8 // where its last estimate lay in the zone, in 256ths
}

// An Answer is a response to one item of a bank.
type Answer struct {
	Item     int
	Category uint8
}

// Answers returns the answers in the order in which they came, in the sheet's own memory.
func (s *Sheet) Answers() []Answer { return s.answers }

// Reset removes the answers.
func (s *Sheet) Reset() { *s = Sheet{answers: s.answers[:0], rows: s.rows[:0]} }

// Sum returns the sum of the answers.
func (s *Sheet) Sum() (sum int) {
	for _, a := range s.answers {
		sum += int(a.Category)
	}
	return sum
}

// Record adds the answer to an item that a sheet doesn't have yet. The sheet then
// belongs to the batch's current items.
func (s *Batch) Record(sheet *Sheet, a Answer) {
	d, rows := s.coding.digits[a.Item], sheet.rows
	i := len(rows)
	for i > 0 && rows[i-1] > d.blank {
		i--
	}
	if i > 0 && rows[i-1] > d.blank-d.codes {
		i--
	} else {
		rows = slices.Insert(rows, i, d.blank)
	}
	rows[i] += (int32(a.Category) - d.missing) * d.place
	x := (uint64(a.Item)<<8 + uint64(a.Category) + 1) * golden
	sheet.answers, sheet.rows, sheet.hash = append(sheet.answers, a), rows, sheet.hash+(x^x>>32)*golden
}

// ScoreSheets is [Batch.Score] for sheets. The scores have the same bits, but
// take no time for the items that are left out.
func (s *Batch) ScoreSheets(out []Scores, sheets []Sheet, scorers []Scorer) {
	s.score(out, len(sheets), scorers, func(from, to int) { s.patterns.readSheets(sheets[from:to], len(s.bank)) })
	low, scale := s.shape.zone[0], 255/(s.shape.zone[1]-s.shape.zone[0])
	for person := 0; person < len(sheets) && len(scorers) > 0; person++ {
		sheets[person].near = uint8(int((out[0].Theta[person] - low) * scale))
	}
}

func (p *patterns) readSheets(sheets []Sheet, items int) {
	p.reset(len(sheets), items)
	p.sheets = sheets
	for person := range sheets {
		p.missing, p.keys[person] = p.missing || len(sheets[person].answers) < items, sheets[person].hash
	}
	// These keys are hashes, so two patterns may have the same.
	p.share()
	for person, first := range p.index {
		if int(first) != person && !slices.Equal(sheets[person].rows, sheets[first].rows) {
			p.who, p.index[person] = append(p.who, uint16(person)), uint16(person)
		}
	}
	// People who are near each other need the same rows and nodes, so a counting
	// sort puts them in the same blocks.
	var places [256 + 1]int
	for _, person := range p.who {
		places[int(sheets[person].near)+1]++
	}
	for i := range 256 {
		places[i+1] += places[i]
	}
	for _, person := range append(p.slots[:0], p.who...) { // the hash table has done its work
		place := &places[sheets[person].near]
		p.who[*place], *place = person, *place+1
	}
}
