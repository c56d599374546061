package lan

import (
	"image"
	"image/color"
	"strings"

	"github.com/boombuler/barcode/qr"
)

// quietZone is the light margin around a code, in modules.
const quietZone = 4

// QR draws a link for a terminal, two modules to a character, dark on light whatever the terminal's colours.
// It returns "" for a link that no code can hold.
func QR(link string) string {
	code, err := qr.Encode(link, qr.L, qr.Auto)
	if err != nil {
		return ""
	}
	dark := func(x, y int) int {
		if image.Pt(x, y).In(code.Bounds()) && color.GrayModel.Convert(code.At(x, y)) == (color.Gray{}) {
			return 1
		}
		return 0
	}
	var text strings.Builder
	area, blocks := code.Bounds().Inset(-quietZone), []rune(" ▀▄█")
	for y := area.Min.Y; y < area.Max.Y; y += 2 {
		text.WriteString("  \x1b[30;107m")
		for x := area.Min.X; x < area.Max.X; x++ {
			text.WriteRune(blocks[dark(x, y)+2*dark(x, y+1)])
		}
		text.WriteString("\x1b[0m\n")
	}
	return text.String()
}
