package live

import (
	"fmt"
	"strconv"
	"strings"
	"time"

	"dlmp/authsite/link"
)

// figure writes a number with about three digits.
func figure(n float64) string {
	decimals := 0
	switch {
	case n == 0:
	case n < 10:
		decimals = 2
	case n < 100:
		decimals = 1
	}
	return strconv.FormatFloat(n, 'f', decimals, 64)
}

func byteSize[N int64 | uint64 | float32](count N) string {
	n := float64(count)
	if n < 1000 {
		return fmt.Sprintf("%.0f B", n)
	}
	units := []string{"kB", "MB", "GB"}
	for n /= 1000; n >= 1000 && len(units) > 1; n /= 1000 {
		units = units[1:]
	}
	return figure(n) + " " + units[0]
}

func milliseconds(d time.Duration) float64 { return d.Seconds() * 1000 }

// length writes a duration in its two largest units.
func length(d time.Duration) string {
	seconds := int(d.Seconds())
	minutes, hours, days := seconds/60, seconds/3600, seconds/86400
	switch {
	case days > 0:
		return fmt.Sprintf("%d d %d h", days, hours%24)
	case hours > 0:
		return fmt.Sprintf("%d h %d min", hours, minutes%60)
	case minutes > 0:
		return fmt.Sprintf("%d min %d s", minutes, seconds%60)
	}
	return fmt.Sprintf("%d s", seconds)
}

// uptime has one unit, which is all that fits a tile.
func uptime(d time.Duration) string {
	switch {
	case d >= 24*time.Hour:
		return fmt.Sprintf("%.1f d", d.Hours()/24)
	case d >= time.Hour:
		return fmt.Sprintf("%.1f h", d.Hours())
	}
	return largestUnit(d)
}

func largestUnit(d time.Duration) string { return strings.Join(strings.Fields(length(d))[:2], " ") }

func until(r link.Restart) string { return length(time.Duration(r.Seconds) * time.Second) }

// roughly is [until] in its largest unit alone.
func roughly(r link.Restart) string { return largestUnit(time.Duration(r.Seconds) * time.Second) }
