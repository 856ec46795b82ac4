package mcp

import (
	"bufio"
	"bytes"
	"io"
	"net/http"
	"strings"

	"github.com/tidwall/gjson"
	"github.com/tidwall/sjson"
)

// spellOut gives a result that has only structured content that content as its
// text, before the SDK can decode it into maps, which reorders keys and rounds
// numbers. Any other message, and an event's prefix, stay as they are.
func spellOut(message []byte) []byte {
	start := bytes.IndexByte(message, '{')
	if start < 0 || !bytes.Contains(message, []byte(`"structuredContent"`)) || !gjson.ValidBytes(message[start:]) {
		return message
	}
	result := gjson.GetBytes(message[start:], "result")
	structured := result.Get("structuredContent")
	if structured.Type == gjson.Null || result.Get("content.0").Exists() {
		return message
	}
	type part struct {
		Type string `json:"type"`
		Text string `json:"text"`
	}
	spelt, err := sjson.SetBytes(message[start:], "result.content", []part{{"text", structured.Get("@ugly").Raw}})
	if err != nil {
		return message
	}
	return append(message[:start:start], spelt...)
}

// spellOutBody returns a response's body with spellOut applied to each message.
func spellOutBody(resp *http.Response) io.ReadCloser {
	messages := bufio.NewScanner(resp.Body)
	messages.Buffer(nil, maxMessage)
	if !strings.HasPrefix(resp.Header.Get("Content-Type"), "text/event-stream") {
		messages.Split(scanWhole)
	}
	return readCloser{&speller{messages: messages}, resp.Body}
}

func scanWhole(data []byte, atEOF bool) (int, []byte, error) {
	if atEOF {
		return 0, data, bufio.ErrFinalToken
	}
	return 0, nil, nil
}

type speller struct {
	messages *bufio.Scanner
	unread   bytes.Buffer
}

func (s *speller) Read(p []byte) (int, error) {
	if s.unread.Len() == 0 {
		if s.messages.Scan() {
			s.unread.Write(spellOut(s.messages.Bytes()))
			s.unread.WriteByte('\n')
		} else if err := s.messages.Err(); err != nil {
			return 0, err
		}
	}
	return s.unread.Read(p)
}
