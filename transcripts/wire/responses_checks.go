package wire

import (
	"fmt"
	"strings"

	"github.com/tidwall/gjson"
)

const reasoningIDPrefix = "rs_"

func (responses) messageFlaws(m *Message, _ Provider) []Flaw {
	if len(m.Results) == 0 {
		return nil
	}
	if output := gjson.Get(m.Raw, "output"); output.Type != gjson.Null {
		return contentFlaws(output, "output", m.Results[0].ID)
	}
	return nil
}

func (responses) callIDFlaw(id string, p Provider) (wrong string, refused bool) {
	const longest = 64
	if len(id) <= longest {
		return "", false
	}
	return fmt.Sprintf("an id of %d characters, where OpenAI allows %d", len(id), longest), p == ByOpenAI
}

// interrupts counts only messages: other items are parts of the model's turn.
func (responses) interrupts(_, m *Message) bool {
	return m.Text != "" || m.Role == FromUser
}

func (responses) refusesInterruption(p Provider) bool { return p == ByDeepSeek }

func (responses) reasoningIn(entry gjson.Result) []string {
	id, _ := referenceIn(entry)
	if entry.Get("type").Str == "reasoning" || strings.HasPrefix(id, reasoningIDPrefix) {
		return []string{"reasoning item"}
	}
	return nil
}

// referenceIn returns the id of the stored item that an entry stands for.
func referenceIn(entry gjson.Result) (id string, ok bool) {
	if kind := entry.Get("type").Str; kind != "item_reference" && kind != "" {
		return "", false
	}
	id = entry.Get("id").Str
	return id, id != ""
}
