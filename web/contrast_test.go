package web_test

import (
	"encoding/hex"
	"math"
	"os"
	"regexp"
	"testing"
)

// luminance is WCAG 2's, of six hexadecimal digits.
func luminance(colour string) (sum float64) {
	channels, _ := hex.DecodeString(colour)
	for i, weight := range []float64{0.2126, 0.7152, 0.0722} {
		if c := float64(channels[i]) / 255; c <= 0.04045 {
			sum += weight * c / 12.92
		} else {
			sum += weight * math.Pow((c+0.055)/1.055, 2.4)
		}
	}
	return sum
}

func TestTextStandsOutFromEveryBackgroundInLightAndDark(t *testing.T) {
	sheet, err := os.ReadFile("css/tokens.css")
	if err != nil {
		t.Fatal(err)
	}
	tokens := map[string][]string{}
	for _, match := range regexp.MustCompile(`--([\w-]+): light-dark\(#(\w{6}), #(\w{6})\)`).FindAllStringSubmatch(string(sheet), -1) {
		tokens[match[1]] = match[2:]
	}
	pairs := [][2]string{{"on-accent", "accent"}}
	for _, text := range []string{"text", "muted", "accent", "danger", "warning", "success"} {
		for _, background := range []string{"bg", "surface", "surface-2"} {
			pairs = append(pairs, [2]string{text, background})
		}
	}
	for _, pair := range pairs {
		for i, scheme := range []string{"light", "dark"} {
			a, b := luminance(tokens[pair[0]][i])+0.05, luminance(tokens[pair[1]][i])+0.05
			if contrast := max(a, b) / min(a, b); contrast < 4.5 {
				t.Errorf("%s on %s has a contrast of %.2f in the %s scheme", pair[0], pair[1], contrast, scheme)
			}
		}
	}
}
