package resource

import (
	"errors"
	"fmt"
	"strconv"
	"strings"

	"dlmp/gameserver/spelling"
)

// keyCodes maps the lower-case names that a manifest may use to the KeyboardEvent.code that clients get.
var keyCodes = func() map[string]string {
	codes := map[string]string{
		"`": "Backquote", "-": "Minus", "=": "Equal", "[": "BracketLeft", "]": "BracketRight", `\`: "Backslash",
		";": "Semicolon", "'": "Quote", ",": "Comma", ".": "Period", "/": "Slash",
		"up": "ArrowUp", "down": "ArrowDown", "left": "ArrowLeft", "right": "ArrowRight",
		"shift": "ShiftLeft", "ctrl": "ControlLeft", "alt": "AltLeft",
	}
	plain := strings.Fields(`Space Tab Enter Backspace CapsLock Insert Delete Home End PageUp PageDown
		ShiftRight ControlRight MouseLeft MouseMiddle MouseRight`)
	for letter := 'A'; letter <= 'Z'; letter++ {
		codes[strings.ToLower(string(letter))] = "Key" + string(letter)
	}
	for n := range 12 {
		plain = append(plain, "F"+strconv.Itoa(n+1))
		if n < 10 {
			codes[strconv.Itoa(n)] = "Digit" + strconv.Itoa(n)
			plain = append(plain, "Numpad"+strconv.Itoa(n))
		}
	}
	for _, code := range codes {
		plain = append(plain, code)
	}
	for _, code := range plain {
		codes[strings.ToLower(code)] = code
	}
	return codes
}()

func keyCode(name string) (string, error) {
	lower := strings.ToLower(name)
	if code, ok := keyCodes[lower]; ok || name == "" {
		return code, nil
	}
	if lower == "escape" || lower == "esc" {
		return "", errors.New("the Escape key is the player's own: it always closes a view or opens the menu")
	}
	return "", fmt.Errorf("unknown key %q%s; use a letter, a digit or a name such as Tab or F5", name, spelling.Suggest(lower, sortedKeys(keyCodes)))
}
