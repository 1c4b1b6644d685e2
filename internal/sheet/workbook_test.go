package sheet

import (
	"archive/zip"
	"bytes"
	"io"
	"strings"
	"testing"

	"github.com/xuri/excelize/v2"
)

func TestWorkbook(t *testing.T) {
	book := excelize.NewFile()
	book.NewSheet("Data")
	book.NewSheet("Dates")
	for cell, values := range map[string][]any{
		"B1": {"Wave 1"},
		"B3": {"id", " q1", "score", "ok"},
		"B4": {7, 1, -0.5, true},
		"B5": {"-99", -99, 1.234, false},
		"B7": {7, "0", 12},
	} {
		book.SetSheetRow("Data", cell, &values)
	}
	book.SetSheetRow("Dates", "A1", &[]any{"seen", "share"})
	book.SetSheetRow("Dates", "A2", &[]any{45351, 0.125})
	for _, f := range [][3]string{{"Data", "B4", "000"}, {"Data", "D5", "0.0"}, {"Dates", "A2", "yyyy-mm-dd"}, {"Dates", "B2", "0%"}} {
		style, _ := book.NewStyle(&excelize.Style{CustomNumFmt: &f[2]})
		book.SetCellStyle(f[0], f[1], f[1], style)
	}
	content, err := book.WriteToBuffer()
	if err != nil {
		t.Fatal(err)
	}
	for name, want := range map[string]string{
		"":       want,
		"dates":  "seen text: 2024-02-29; share number: 0.125",
		"Sheet1": "d.xlsx[Sheet1]: there is nothing in it",
		"Dota":   `d.xlsx: no sheet "Dota"; did you mean "Data"?`,
	} {
		o := options
		o.Sheet = name
		s, err := Read("d.xlsx", content.Bytes(), o)
		if got := show(s, err); got != want {
			t.Errorf("sheet %q: %s, want %s", name, got, want)
		} else if name == "" && s.Errorf(2, "q1", "no").Error() != `d.xlsx[Data]:7: column "q1": no` {
			t.Error(s.Errorf(2, "q1", "no"))
		}
	}
	if got := show(Read("d.xlsx", content.Bytes()[:2000], options)); !strings.HasPrefix(got, "d.xlsx: can't read this") {
		t.Errorf("cut short: %s", got)
	}
}

// Libraries write a formula with no value or with 0, which must pass for
// neither a missing answer nor a real one.
func TestUncalculatedFormula(t *testing.T) {
	for uncalculated, want := range map[bool]string{
		false: "q1 number: 1; q2 number: 0",
		true:  "d.xlsx:2: the formula in B2 has not been calculated",
	} {
		book := excelize.NewFile()
		book.SetSheetRow("Sheet1", "A1", &[]any{"q1", "q2"})
		book.SetSheetRow("Sheet1", "A2", &[]any{1, 0})
		book.SetCellFormula("Sheet1", "B2", "A2-1")
		book.SetCalcProps(&excelize.CalcPropsOptions{FullCalcOnLoad: &uncalculated})
		content, err := book.WriteToBuffer()
		if err != nil {
			t.Fatal(err)
		}
		if got := show(Read("d.xlsx", content.Bytes(), Options{})); !strings.HasPrefix(got, want) {
			t.Errorf("%s, want %s", got, want)
		}
	}
}

// edited returns an uncompressed workbook of five rows, with text replaced in one part.
func edited(t *testing.T, part, old, replacement string) []byte {
	book := excelize.NewFile()
	book.SetSheetCol("Sheet1", "A1", &[]any{"x", 111, 222, true, 444})
	saved, err := book.WriteToBuffer()
	if err != nil {
		t.Fatal(err)
	}
	from, _ := zip.NewReader(bytes.NewReader(saved.Bytes()), int64(saved.Len()))
	var content bytes.Buffer
	to := zip.NewWriter(&content)
	for _, f := range from.File {
		r, _ := f.Open()
		text, _ := io.ReadAll(r)
		if strings.HasSuffix(f.Name, part) {
			if !bytes.Contains(text, []byte(old)) {
				t.Fatalf("%s has no %s", f.Name, old)
			}
			text = bytes.Replace(text, []byte(old), []byte(replacement), 1)
		}
		w, _ := to.CreateHeader(&zip.FileHeader{Name: f.Name})
		w.Write(text)
	}
	to.Close()
	return content.Bytes()
}

func TestDamagedWorkbooks(t *testing.T) {
	whole := edited(t, "sheet1.xml", "222", "222")
	for want, content := range map[string][]byte{
		"x text: 111|222|TRUE|444":            whole,
		"sheet1.xml is damaged":               bytes.Replace(whole, []byte(">222<"), []byte(">223<"), 1),
		"broken XML after row 3":              edited(t, "sheet1.xml", "222", "2\v2"),
		"broken XML after row 2":              edited(t, "sheet1.xml", "111</v>", "111"),
		"a row of absurd length":              edited(t, "sheet1.xml", "222", strings.Repeat("<a>", 1000)),
		"styles.xml has more than 2000000 el": edited(t, "styles.xml", "</cellXfs>", strings.Repeat("<xf/>", 2e6)+"</cellXfs>"),
	} {
		if got := show(Read("d.xlsx", content, Options{})); !strings.Contains(got, want) {
			t.Errorf("%s, want %s", got, want)
		}
	}
}
