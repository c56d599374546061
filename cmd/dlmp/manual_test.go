package main

import (
	"io/fs"
	"maps"
	"os"
	"path"
	"regexp"
	"slices"
	"strings"
	"testing"
)

var (
	checkout = os.DirFS("../..")

	fencedCode = regexp.MustCompile("(?ms)^ *```.*?^ *```")
	inlineCode = regexp.MustCompile("`[^`\n]*`")
	pageLink   = regexp.MustCompile(`\]\(([^)#:\s]*)(?:#([^)\s]+))?\)`)
	heading    = regexp.MustCompile(`(?m)^#+ (.*)$`)
	notInSlug  = regexp.MustCompile(`[^\pL\pN _-]`)
)

// filesEndingIn returns the text of such files by their paths, from the README and the designed folders.
func filesEndingIn(t *testing.T, suffix string) map[string]string {
	found := map[string]string{}
	for _, root := range []string{"README.md", "docs", "cmd", "gameserver", "authsite", "views", "web", "resources", "migrations"} {
		must(t, fs.WalkDir(checkout, root, func(name string, _ fs.DirEntry, err error) error {
			if err != nil || !strings.HasSuffix(name, suffix) || strings.Contains(name, "/testdata/") {
				return err
			}
			text, err := fs.ReadFile(checkout, name)
			found[name] = string(text)
			return err
		}))
	}
	return found
}

// manual returns the README and the pages under docs, without their blocks of code.
func manual(t *testing.T) map[string]string {
	pages := map[string]string{}
	for name, text := range filesEndingIn(t, ".md") {
		if name == "README.md" || strings.HasPrefix(name, "docs/") {
			pages[name] = fencedCode.ReplaceAllString(text, "")
		}
	}
	return pages
}

func hasHeading(page, anchor string) bool {
	return slices.ContainsFunc(heading.FindAllStringSubmatch(page, -1), func(h []string) bool {
		return strings.ReplaceAll(notInSlug.ReplaceAllString(strings.ToLower(h[1]), ""), " ", "-") == anchor
	})
}

func TestEveryLinkInTheManualLeadsSomewhereAndTheREADMELeadsToEveryPage(t *testing.T) {
	t.Parallel()
	pages := manual(t)
	unlisted := maps.Clone(pages)
	delete(unlisted, "README.md")
	for name, text := range pages {
		for _, link := range pageLink.FindAllStringSubmatch(inlineCode.ReplaceAllString(text, ""), -1) {
			target, anchor := name, link[2]
			if link[1] != "" {
				target = path.Join(path.Dir(name), link[1])
			}
			if _, err := fs.Stat(checkout, target); err != nil {
				t.Errorf("%s links to %s, which does not exist", name, target)
			} else if anchor != "" && !hasHeading(pages[target], anchor) {
				t.Errorf("%s links to %s#%s, which is no heading there", name, target, anchor)
			}
			if name == "README.md" {
				delete(unlisted, target)
			}
		}
	}
	for name := range unlisted {
		t.Errorf("the README does not link to %s", name)
	}
}

func TestEveryTestThatTheManualNamesExists(t *testing.T) {
	t.Parallel()
	const testName = `((?:Test|Benchmark|Fuzz)[A-Z]\w*)`
	declaration, mention := regexp.MustCompile(`(?m)^func `+testName+`\(`), regexp.MustCompile("`"+testName+"`")
	declared, mentions := map[string]bool{}, 0
	for _, text := range filesEndingIn(t, "_test.go") {
		for _, found := range declaration.FindAllStringSubmatch(text, -1) {
			declared[found[1]] = true
		}
	}
	for name, text := range manual(t) {
		for _, found := range mention.FindAllStringSubmatch(text, -1) {
			if mentions++; !declared[found[1]] {
				t.Errorf("%s names %s, which does not exist", name, found[1])
			}
		}
	}
	if mentions == 0 {
		t.Error("the manual names no test")
	}
}
