package localcluster

import (
	"fmt"
	"maps"
	"regexp"
	"slices"
	"strings"
)

// Kubernetes' limits.
const maxLabel, maxName, maxAnnotations = 63, 253, 256 << 10

var (
	labelForm = regexp.MustCompile(`^[A-Za-z0-9]([-A-Za-z0-9_.]*[A-Za-z0-9])?$`)
	nameForm  = regexp.MustCompile(`^[a-z0-9]([-a-z0-9]*[a-z0-9])?(\.[a-z0-9]([-a-z0-9]*[a-z0-9])?)*$`)
)

// cause is one reason for a 422.
type cause struct {
	Reason  string `json:"reason"`
	Message string `json:"message"`
	Field   string `json:"field"`
}

func invalid(field, value, why string) cause {
	return cause{"FieldValueInvalid", fmt.Sprintf("Invalid value: %q: %s", value, why), field}
}

func validName(name string) bool { return len(name) <= maxName && nameForm.MatchString(name) }

func validKey(key string) bool {
	prefix, name, prefixed := strings.Cut(key, "/")
	if !prefixed {
		name = prefix
	}
	return (!prefixed || validName(prefix)) && name != "" && labelValueFault(name) == ""
}

// labelValueFault is "" for a valid value.
func labelValueFault(value string) string {
	switch {
	case len(value) > maxLabel:
		return fmt.Sprintf("must be no more than %d characters", maxLabel)
	case value != "" && !labelForm.MatchString(value):
		return "must be empty, or letters, digits, '-', '_' and '.' with a letter or digit at each end"
	}
	return ""
}

func keyFaults(field string, pairs map[string]string) (causes []cause) {
	for _, key := range slices.Sorted(maps.Keys(pairs)) {
		if !validKey(key) {
			causes = append(causes, invalid(field, key, "must be a name, after an optional DNS prefix and '/'"))
		}
	}
	return causes
}

func labelFaults(field string, labels map[string]string) []cause {
	causes := keyFaults(field, labels)
	for _, value := range slices.Sorted(maps.Values(labels)) {
		if fault := labelValueFault(value); fault != "" {
			causes = append(causes, invalid(field, value, fault))
		}
	}
	return causes
}

func annotationFaults(field string, annotations map[string]string) []cause {
	causes, size := keyFaults(field, annotations), 0
	for key, value := range annotations {
		size += len(key) + len(value)
	}
	if size > maxAnnotations {
		causes = append(causes, cause{"FieldValueTooLong", fmt.Sprintf("Too long: may not be more than %d bytes", maxAnnotations), field})
	}
	return causes
}

// requirement is one term of a selector.
type requirement struct {
	Key      string   `json:"key"`
	Operator string   `json:"operator"`
	Values   []string `json:"values,omitempty"`
}

func (r requirement) valid() bool {
	if !validKey(r.Key) || slices.ContainsFunc(r.Values, func(v string) bool { return labelValueFault(v) != "" }) {
		return false
	}
	if len(r.Values) > 0 {
		return r.Operator == "In" || r.Operator == "NotIn"
	}
	return r.Operator == "Exists" || r.Operator == "DoesNotExist"
}

func meets(labels map[string]string, all []requirement) bool {
	for _, r := range all {
		value, found := labels[r.Key]
		found = found && (len(r.Values) == 0 || slices.Contains(r.Values, value))
		if found != (r.Operator == "In" || r.Operator == "Exists") {
			return false
		}
	}
	return true
}

// parseSelector reads terms like "k=v", "k!=v", "k" and "!k". It knows no sets.
func parseSelector(text string) (all []requirement, err error) {
	for term := range strings.FieldsFuncSeq(text, func(r rune) bool { return r == ',' }) {
		r := requirement{Key: term, Operator: "Exists"}
		if key, value, ok := strings.Cut(term, "!="); ok {
			r = requirement{key, "NotIn", []string{value}}
		} else if key, value, ok := strings.Cut(term, "="); ok {
			r = requirement{key, "In", []string{strings.TrimPrefix(value, "=")}}
		} else if key, ok := strings.CutPrefix(term, "!"); ok {
			r = requirement{Key: key, Operator: "DoesNotExist"}
		}
		if !r.valid() {
			return nil, fmt.Errorf("unable to parse the requirement %q", term)
		}
		all = append(all, r)
	}
	return all, nil
}
