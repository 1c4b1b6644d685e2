package sheet

import (
	"bytes"
	"cmp"
	"errors"
	"fmt"
	"io"
	"regexp"
	"strings"

	"github.com/xuri/excelize/v2"

	"github.com/deltasim/deltasim/internal/suggest"
)

// maxUnzipped is the most bytes that a workbook may hold once unpacked.
const maxUnzipped = 256 << 20

// readWorkbook reads one sheet of an .xlsx file.
func (s *Sheet) readWorkbook(content []byte, o Options) (err error) {
	unreadable := func(cause any) error {
		return s.errorAt(0, "", "can't read this as an .xlsx workbook (%v); save it again, or as CSV", cause)
	}
	defer func() {
		if cause := recover(); cause != nil {
			err = unreadable(cause)
		}
	}()
	book, err := excelize.OpenReader(bytes.NewReader(content),
		excelize.Options{UnzipSizeLimit: maxUnzipped, UnzipXMLSizeLimit: maxUnzipped, ShortDatePattern: "yyyy-mm-dd"})
	if err != nil {
		return unreadable(err)
	}
	defer book.Close()

	names := book.GetSheetList()
	if o.Sheet != "" {
		i := find(names, o.Sheet)
		if i < 0 {
			return s.errorAt(0, "", "no sheet %q; %s", o.Sheet, suggest.Instead(o.Sheet, names))
		}
		names = names[i : i+1]
	}
	file := s.name
	for _, name := range names {
		if visible, _ := book.GetSheetVisible(name); !visible && o.Sheet == "" {
			continue
		}
		next, err := sheetRows(book, name)
		if err != nil {
			return unreadable(err)
		}
		if book.SheetCount > 1 {
			s.name = file + "[" + name + "]"
		}
		if err := s.readRows(next, layout{}, o); !errors.Is(err, errEmpty) {
			return err
		}
	}
	return s.errorAt(0, "", "%w", errEmpty)
}

// sheetRows reads a sheet both as stored and as shown; see cellText.
func sheetRows(book *excelize.File, name string) (rowSource, error) {
	stored, err := book.Rows(name)
	if err != nil {
		return nil, err
	}
	shown, err := book.Rows(name)
	line, count, uncalculated := 0, 0, awaitsCalculation(book)
	return func() (row, error) {
		if line++; line > excelize.TotalRows || !stored.Next() || !shown.Next() {
			return row{line: line}, cmp.Or(stored.Error(), io.EOF)
		}
		cells, err1 := stored.Columns(excelize.Options{RawCellValue: true})
		formatted, err2 := shown.Columns()
		if count += len(cells); count > maxCells { // with the empty ones, which take time too
			return row{line: line}, errTooLarge
		}
		for i := range cells {
			if uncalculated {
				at, _ := excelize.CoordinatesToCellName(i+1, line)
				if formula, _ := book.GetCellFormula(name, at); formula != "" {
					return row{line: line}, fmt.Errorf("the formula in %s has not been calculated; open the workbook in a spreadsheet, recalculate it and save it", at)
				}
			}
			if cells[i] = trim(cells[i]); i < len(formatted) {
				cells[i] = cellText(cells[i], trim(formatted[i]))
			}
		}
		return row{line, cells}, cmp.Or(err1, err2)
	}, err
}

// awaitsCalculation reports whether a workbook has formulas that the program
// which wrote it left for a spreadsheet to calculate. Their saved values are
// empty (openpyxl) or 0 (XlsxWriter). Asking a cell for its formula loads the
// whole sheet, so the XML is searched for one first.
func awaitsCalculation(book *excelize.File) (found bool) {
	if calculation, _ := book.GetCalcProps(); calculation.FullCalcOnLoad != nil && *calculation.FullCalcOnLoad {
		book.Pkg.Range(func(_, part any) bool {
			found = bytes.Contains(part.([]byte), []byte("</f>"))
			return !found
		})
	}
	return found
}

var dateOrTime = regexp.MustCompile(`^\d+[-/:]\w|^\d+\.\d+\.\d|^(\d+ )?[A-Z][a-z]{2,}[-, ]`)

// cellText returns a cell as stored, so that no format rounds a number, unless
// its format says what it is: TRUE or FALSE, a date, or an id padded with zeros.
func cellText(stored, shown string) string {
	if stored == shown {
		return stored
	}
	if _, logical := parseLogical(shown); logical || strings.TrimLeft(shown, "0") == stored || dateOrTime.MatchString(shown) {
		return shown
	}
	return stored
}
