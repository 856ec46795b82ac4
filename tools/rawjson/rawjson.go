// Package rawjson helps to read and write JSON as text, without decoding it.
package rawjson

import (
	"github.com/go-json-experiment/json/jsontext"
	"github.com/tidwall/gjson"
)

// Quote returns text as a JSON string. Bytes that are not UTF-8, which JSON
// cannot carry, become U+FFFD.
func Quote(text string) string {
	quoted, _ := jsontext.AppendQuote(make([]byte, 0, len(text)+2), text)
	return string(quoted)
}

// Elements is list.Array, but keeps each element's offset in the document, and
// gives nothing for a value that is not a list.
func Elements(list gjson.Result) []gjson.Result {
	var elements []gjson.Result
	if list.IsArray() {
		for _, element := range list.ForEach {
			elements = append(elements, element)
		}
	}
	return elements
}
