package profile

import (
	"fmt"
	"image/color"
	"strings"

	"github.com/boombuler/barcode/qr"
)

// qrCode is drawn inside the page as SVG, so the secret in it has no address of its own.
type qrCode struct {
	viewBox, path string
}

// quietZone is the blank margin that the standard asks for, in modules.
const quietZone = 4

func newQRCode(text string) (qrCode, error) {
	code, err := qr.Encode(text, qr.M, qr.Unicode)
	if err != nil {
		return qrCode{}, fmt.Errorf("make a QR code: %w", err)
	}
	var path strings.Builder
	size := code.Bounds().Dx()
	for y := range size {
		for x := range size {
			if code.At(x, y) == color.Black {
				fmt.Fprintf(&path, "M%d %dh1v1h-1z", x+quietZone, y+quietZone)
			}
		}
	}
	return qrCode{viewBox: fmt.Sprintf("0 0 %[1]d %[1]d", size+2*quietZone), path: path.String()}, nil
}
