package figure

import (
	"bytes"
	"fmt"
	"html"
	"image/color"
	"image/png"
	"maps"
	"math"
	"regexp"
	"slices"
	"strings"
	"sync"
	"time"

	"codeberg.org/go-pdf/fpdf"
	"gonum.org/v1/plot/vg"
	"gonum.org/v1/plot/vg/vgimg"
	"gonum.org/v1/plot/vg/vgpdf"
	"gonum.org/v1/plot/vg/vgsvg"

	"github.com/deltasim/deltasim/design"
)

// Formats holds the formats that a chart can take, as a file's name ends.
var Formats = []string{"svg", "pdf", "png"}

// A Picture is a chart in one format.
type Picture struct {
	Content []byte
	Missing string // the characters that it couldn't draw
}

// Draw draws the chart. A bare one has no title or caption, which a paper sets itself.
func (c *Chart) Draw(format string, bare bool) (Picture, error) {
	l := c.lay(bare)
	width, height := vg.Length(l.width), vg.Length(l.height)
	missing := map[rune]bool{}
	var out bytes.Buffer
	var err error
	switch format {
	case "svg":
		canvas := vgsvg.New(width, height)
		l.draw(canvas)
		_, err = canvas.WriteTo(&out)
		return Picture{Content: c.finishSVG(out.Bytes())}, err
	case "pdf":
		undatePDFs()
		canvas := vgpdf.New(width, height)
		l.draw(outlined{translucent{canvas}, missing})
		_, err = canvas.WriteTo(&out)
	case "png":
		dpi := min(300, math.Sqrt(maxPixels/l.width/l.height)*inch)
		canvas := vgimg.NewWith(vgimg.UseWH(width, height), vgimg.UseDPI(max(1, int(dpi))))
		l.draw(outlined{canvas, missing})
		err = (&png.Encoder{CompressionLevel: png.BestSpeed}).Encode(&out, canvas.Image())
	default:
		err = design.Unknown("format", format, Formats)
	}
	return Picture{out.Bytes(), string(slices.Sorted(maps.Keys(missing)))}, err
}

const maxPixels = 30e6

// translucent is a PDF canvas with true colours. gonum's multiplies a colour by
// its opacity and then applies the opacity again, which turns a faint band grey.
type translucent struct{ vg.Canvas }

func (c translucent) SetColor(colour color.Color) {
	c.Canvas.SetColor(color.RGBA(color.NRGBAModel.Convert(colour).(color.NRGBA)))
}

// undatePDFs makes a chart give the same bytes every time.
var undatePDFs = sync.OnceFunc(func() {
	epoch := time.Unix(0, 0).UTC()
	fpdf.SetDefaultCreationDate(epoch)
	fpdf.SetDefaultModificationDate(epoch)
	fpdf.SetDefaultCatalogSort(true)
})

var svgStart = regexp.MustCompile(`(?s)^.*?<svg ([^>]*)>`)

// finishSVG gives an SVG a title for screen readers, and fonts that every
// system has. It can then stand in a file or within HTML.
func (c *Chart) finishSVG(svg []byte) []byte {
	start := svgStart.FindSubmatch(svg)
	head := fmt.Appendf(nil, "<svg role=\"img\" font-family=\"'Liberation Sans',Arial,Helvetica,sans-serif\" stroke-linejoin=\"round\" %s>\n<title>%s</title>",
		start[1], html.EscapeString(printable(strings.Join(append([]string{c.Title}, c.Notes...), " "))))
	const gonumFont = `style="font-family:Liberation Sans;font-variant:none;font-weight:normal;font-style:normal;`
	return append(head, bytes.ReplaceAll(svg[len(start[0]):], []byte(gonumFont), []byte(`style="`))...)
}
