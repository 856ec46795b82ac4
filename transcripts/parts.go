package transcripts

import (
	"bytes"
	"errors"
	"fmt"
	"strconv"
	"strings"
	"unicode/utf8"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"

	"toolstep/transcripts/wire"
)

// A text is a string of any bytes. Where it is not UTF-8, it is written as parts.
type text string

func (t text) append(line []byte) []byte {
	if !utf8.ValidString(string(t)) {
		return endList(appendStrings(append(line, '['), string(t)))
	}
	return appendQuoted(line, string(t))
}

func appendQuoted(line []byte, valid string) []byte {
	line, _ = jsontext.AppendQuote(line, valid) // it fails only on invalid UTF-8
	return line
}

// MarshalJSON implements json.Marshaler.
func (t text) MarshalJSON() ([]byte, error) { return t.append(nil), nil }

// UnmarshalJSON implements json.Unmarshaler.
func (t *text) UnmarshalJSON(data []byte) error {
	if data[0] != '[' {
		return json.Unmarshal(data, (*string)(t))
	}
	var ps parts
	if err := json.Unmarshal(data, &ps); err != nil {
		return err
	}
	var all []byte
	for _, p := range ps {
		all = append(all, p.Text...)
	}
	*t = text(all)
	return nil
}

// A part is some bytes of a body: its Text, or a span of an earlier body.
type part struct {
	wire.Span
	source int // the id of that body; 0 for the line's base
}

type parts []part

// append writes ps as a list. It is not left to an encoder, which would change
// the spacing in the objects.
func (ps parts) append(line []byte) []byte {
	line = append(line, '[')
	for _, p := range ps {
		switch {
		case p.Len == 0:
			line = appendLiteral(line, p.Text)
		case p.source == 0:
			line = fmt.Appendf(line, "[%d,%d],", p.From, p.Len)
		default:
			line = fmt.Appendf(line, "[%d,%d,%d],", p.From, p.Len, p.source)
		}
	}
	return endList(line)
}

func endList(line []byte) []byte { return append(bytes.TrimSuffix(line, []byte(",")), ']') }

// appendLiteral writes the parts for some bytes, each with a comma after it. An
// object is written as itself where that keeps the line one line of valid JSON.
func appendLiteral(line []byte, literal string) []byte {
	if before, object, after := cutObject(literal); object != "" {
		line = appendStrings(line, before)
		return appendStrings(append(append(line, object...), ','), after)
	}
	return appendStrings(line, literal)
}

// cutObject finds the object that a message, a member or a reply consists of, if
// it can stand in a line as it is.
func cutObject(s string) (before, object, after string) {
	from, to := strings.IndexByte(s, '{'), strings.LastIndexByte(s, '}')+1
	if from < 0 || to <= from {
		return "", "", ""
	}
	object = s[from:to]
	if strings.Contains(object, "\n") || strings.Contains(object, "\r") || !wire.IsObject(object) || !jsontext.Value(object).IsValid() {
		return "", "", ""
	}
	return s[:from], object, s[to:]
}

// appendStrings writes a string for each run of UTF-8 and a number for each other byte.
func appendStrings(line []byte, s string) []byte {
	for s != "" {
		n := validPrefix(s)
		if n == 0 {
			line, n = strconv.AppendInt(line, int64(s[0]), 10), 1
		} else {
			line = appendQuoted(line, s[:n])
		}
		line, s = append(line, ','), s[n:]
	}
	return line
}

func validPrefix(s string) int {
	for i, r := range s {
		if r == utf8.RuneError && !strings.HasPrefix(s[i:], "\uFFFD") {
			return i
		}
	}
	return len(s)
}

// UnmarshalJSONFrom implements json.UnmarshalerFrom.
func (ps *parts) UnmarshalJSONFrom(dec *jsontext.Decoder) error {
	if token, err := dec.ReadToken(); err != nil || token.Kind() != '[' {
		return errors.Join(err, errors.New("want a list of parts"))
	}
	var literal []byte
	flush := func() {
		if len(literal) > 0 {
			*ps, literal = append(*ps, part{Span: wire.Span{Text: string(literal)}}), literal[:0]
		}
	}
	for dec.PeekKind() != ']' {
		value, err := dec.ReadValue()
		switch {
		case err != nil:
		case value.Kind() == '[':
			flush()
			err = ps.addCopy(value)
		default:
			literal, err = appendPart(literal, value)
		}
		if err != nil {
			return err
		}
	}
	flush()
	_, err := dec.ReadToken()
	return err
}

func (ps *parts) addCopy(value jsontext.Value) error {
	var n []uint32
	if json.Unmarshal(value, &n) != nil || len(n) < 2 || len(n) > 3 {
		return errors.New("a copy is not two or three whole numbers")
	}
	n = append(n, 0)
	*ps = append(*ps, part{wire.Span{From: int(n[0]), Len: int(n[1])}, int(n[2])})
	return nil
}

// appendPart appends the bytes that a string, an object or a number stands for.
func appendPart(literal []byte, value jsontext.Value) ([]byte, error) {
	switch value.Kind() {
	case '"':
		return jsontext.AppendUnquote(literal, value)
	case '{':
		return append(literal, value...), nil
	}
	b, err := strconv.ParseUint(string(value), 10, 8)
	if err != nil {
		return nil, fmt.Errorf("%.20s is not a part", value)
	}
	return append(literal, byte(b)), nil
}
