package tools

import "strings"

// Nearest returns the known name that name is most likely a misspelling of, or
// "". Case, hyphens and underscores do not count.
func Nearest(name string, known []string) string {
	fold := strings.NewReplacer("_", "", "-", "", " ", "")
	typed := []rune(fold.Replace(strings.ToLower(name)))
	best, limit := "", min(len(typed)/4, 3)
	for _, candidate := range known {
		meant := []rune(fold.Replace(strings.ToLower(candidate)))
		if max(len(typed)-len(meant), len(meant)-len(typed)) > limit {
			continue
		}
		if d := editDistance(typed, meant); d <= limit {
			best, limit = candidate, d-1
		}
	}
	return best
}

// editDistance counts the insertions, deletions, changes and swaps from a to b.
func editDistance(a, b []rune) int {
	older, old, row := make([]int, len(b)+1), make([]int, len(b)+1), make([]int, len(b)+1)
	for j := range row {
		row[j] = j
	}
	for i := range a {
		older, old, row = old, row, older
		row[0] = i + 1
		for j := range b {
			change := old[j]
			if a[i] != b[j] {
				change++
			}
			row[j+1] = min(change, old[j+1]+1, row[j]+1)
			if i > 0 && j > 0 && a[i] == b[j-1] && a[i-1] == b[j] {
				row[j+1] = min(row[j+1], older[j-1]+1)
			}
		}
	}
	return row[len(b)]
}
