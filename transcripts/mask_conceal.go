package transcripts

import (
	"fmt"
	"strings"
)

// Conceal hides the secrets in a text that a person is about to edit, each behind
// a marker of its own. reveal puts them back wherever the markers then stand.
func (m *Mask) Conceal(text string) (hidden string, reveal func(string) string) {
	var pairs []string
	for _, secret := range m.list() {
		if !strings.Contains(text, secret) {
			continue
		}
		marker := Masked
		for n := 2; strings.Contains(text, marker); n++ {
			marker = fmt.Sprintf("[masked %d]", n)
		}
		text, pairs = strings.ReplaceAll(text, secret, marker), append(pairs, marker, secret)
	}
	return text, strings.NewReplacer(pairs...).Replace
}
