package figure

import (
	"bytes"
	"fmt"
	"image/color"
	"time"

	"codeberg.org/go-pdf/fpdf"
)

// A pdfCanvas writes a page's operators itself, since the library formats each number with fmt.
type pdfCanvas struct {
	outliner
	file      *fpdf.Fpdf
	operators []byte
	opacity   uint8
}

func drawPDF(l *layout) (Picture, error) {
	c := &pdfCanvas{file: fpdf.NewCustom(&fpdf.InitType{UnitStr: "pt", Size: fpdf.SizeType{Wd: l.width, Ht: l.height}}), opacity: 255}
	// A chart gives the same bytes every time.
	c.file.SetCreationDate(time.Unix(0, 0).UTC())
	c.file.SetModificationDate(time.Unix(0, 0).UTC())
	c.file.SetCatalogSort(true)
	c.file.AddPage()
	c.file.SetLineJoinStyle("round")
	c.file.RawWriteStr(fmt.Sprintf("1 0 0 -1 0 %.2f cm", l.height)) // y runs down the page
	l.draw(c)
	var out bytes.Buffer
	err := c.file.Output(&out)
	return Picture{out.Bytes(), c.lacking()}, err
}

func (c *pdfCanvas) fill(colour color.NRGBA, p path) { c.paint(colour, "rg\n", p, "f") }

func (c *pdfCanvas) stroke(s style, p path) {
	c.operators = append(appendLengths(append(appendLengths(c.operators, s.width), "w ["...), s.dashes...), "] 0 d "...)
	c.paint(s.colour, "RG\n", p, "S")
}

func (c *pdfCanvas) write(l lettering) {
	if p := c.outline(l); len(p) > 0 {
		c.fill(l.colour, p)
	}
}

func (c *pdfCanvas) paint(colour color.NRGBA, setColour string, p path, paint string) {
	if colour.A != c.opacity {
		c.opacity = colour.A
		c.file.SetAlpha(float64(colour.A)/255, "Normal")
	}
	b := fmt.Appendf(c.operators, "%.3f %.3f %.3f %s", float64(colour.R)/255, float64(colour.G)/255, float64(colour.B)/255, setColour)
	for i := 0; i < len(p); i++ {
		switch s := p[i]; s.verb {
		case moveTo:
			b = append(appendLengths(b, s.x, s.y), "m\n"...)
		case lineTo:
			b = append(appendLengths(b, s.x, s.y), "l\n"...)
		case control: // PDF has only cubic curves
			from, to := p[i-1], p[i+1]
			b = append(appendLengths(b, (from.x+2*s.x)/3, (from.y+2*s.y)/3, (to.x+2*s.x)/3, (to.y+2*s.y)/3, to.x, to.y), "c\n"...)
			i++
		case closing:
			b = append(b, "h\n"...)
		}
	}
	c.file.RawWriteBuf(bytes.NewReader(append(b, paint...)))
	c.operators = b[:0]
}
