package convert

import (
	"cmp"
	"encoding/base64"
	"errors"
	"fmt"
	"io"
	"net/http"
	"net/url"
	"strings"
	"time"
	"unicode/utf8"

	"github.com/tidwall/gjson"

	"toolstep/transcripts"
	"toolstep/transcripts/coding"
	"toolstep/transcripts/wire"
)

const gzipMagic = "\x1f\x8b"

var errLargeBody = fmt.Errorf("a body is larger than %d MiB", wire.MaxBody>>20)

// An importer builds a transcript from the rounds of another format.
type importer struct {
	transcript *transcripts.Transcript
	mask       transcripts.Mask
	room       int // how many more bytes decompression may produce
}

// An exchange is a recorded HTTP request and its response, with a model or not.
type exchange struct {
	method, url    string
	request, reply message
	status         int // 0 when no response came
	started        time.Time
	elapsed        time.Duration
	failure        string
}

// A message is one side of an exchange. Its body is unpacked only if it is
// needed: most of a browser's traffic is not.
type message struct {
	header http.Header
	body   gjson.Result // a string, or the JSON that was sent
	base64 bool
}

// addExchanges adds a round for each exchange with a model. Those are known by
// their paths or else, behind a gateway with paths of its own, by their replies.
func (im *importer) addExchanges(kind string, exchanges []exchange) error {
	for _, x := range exchanges {
		address, err := url.Parse(x.url)
		if err != nil {
			address = &url.URL{}
		}
		im.mask.Learn(address, x.request.header)
	}
	for _, byPath := range []bool{true, false} {
		for i, x := range exchanges {
			if err := im.addExchange(x, byPath); err != nil {
				return fmt.Errorf("exchange %d: %w", i+1, err)
			}
		}
		if rounds := im.transcript.Rounds; len(rounds) > 0 {
			im.transcript.Created = rounds[0].Started
			return nil
		}
	}
	return fmt.Errorf("found %s, but none of its exchanges is with a model; toolstep reads POSTs to %s, %s and %s",
		kind, wire.Chat.Path(), wire.Responses.Path(), wire.Anthropic.Path())
}

func (im *importer) addExchange(x exchange, byPath bool) error {
	path, _, _ := strings.Cut(x.url, "?")
	api := wire.ForPath(path)
	if !strings.EqualFold(x.method, http.MethodPost) || byPath != (api != nil) {
		return nil
	}
	request, requestErr := im.unpack(x.request)
	reply, replyErr := im.unpack(x.reply)
	if err := cmp.Or(requestErr, replyErr); err != nil && byPath {
		return err
	}
	// A site may have a /responses or a /v1/messages of its own.
	asks := strings.Contains(request, `"model"`) || strings.Contains(request, `"messages"`)
	if api == nil || !asks && (request != "" || reply != "" && x.status < http.StatusBadRequest) {
		guess := wire.GuessReply(reply)
		if guess == nil {
			return nil
		}
		api = cmp.Or(api, guess)
	}
	return im.addRound(api, x, request, reply)
}

func (im *importer) addRound(api wire.API, x exchange, request, reply string) error {
	round := &transcripts.Round{
		API: api, URL: im.mask.URL(x.url), Started: x.started, Elapsed: x.elapsed,
		Header: im.header(x.request), ReplyHeader: im.header(x.reply),
	}
	if request != "" {
		round.Request = im.request(api, request)
		if round.Request.Err != nil && tooDeep(request) {
			return wire.ErrTooDeep
		}
	}
	switch {
	case x.status <= 0:
		round.Failure = im.mask.Hide(cmp.Or(x.failure, "no reply was recorded"))
	case reply == "" && x.status < http.StatusMultipleChoices:
		round.Failure = "the reply's body was not recorded"
	default:
		round.Reply = im.mask.Reply(wire.ReadReply(api, x.status, reply))
		if round.Reply.Error != "" && tooDeep(reply) {
			return wire.ErrTooDeep
		}
	}
	im.transcript.Add(round)
	return nil
}

func tooDeep(body string) bool {
	_, _, err := wire.CutJSON(body)
	return errors.Is(err, wire.ErrTooDeep)
}

// request reads a request's body, masked.
func (im *importer) request(api wire.API, body string) *wire.Request {
	request := wire.ReadRequest(api, []byte(im.mask.Hide(body)), im.transcript.Likely()...)
	if im.mask.LearnRequest(request) {
		return im.mask.Request(request, im.transcript.Likely()...)
	}
	return request
}

// header returns a message's header, masked, and true of its unpacked body.
func (im *importer) header(m message) http.Header {
	header := im.mask.Header(m.header)
	header.Del("Content-Encoding")
	header.Del("Content-Length")
	return header
}

// unpack returns the text of a body. Recorders keep the Content-Encoding of a
// body that they have decompressed, so text is taken as it is.
func (im *importer) unpack(m message) (string, error) {
	body := m.body.String()
	if m.base64 {
		decoded, err := base64.StdEncoding.DecodeString(strings.ReplaceAll(body, " ", ""))
		if err != nil {
			return "", fmt.Errorf("a body is marked as base64 and is not: %w", err)
		}
		body = string(decoded)
	}
	if len(body) > wire.MaxBody {
		return "", errLargeBody
	}
	encoding := m.header.Get("Content-Encoding")
	if strings.HasPrefix(body, gzipMagic) {
		encoding = "gzip"
	} else if encoding == "" || utf8.ValidString(body) {
		return body, nil
	}
	return im.decompress(encoding, body)
}

// decompress keeps what it can of a body that is cut short, and returns one that
// is not compressed after all as it is.
func (im *importer) decompress(encoding, body string) (string, error) {
	var text strings.Builder
	if decoded, err := coding.Decode(encoding, strings.NewReader(body)); err == nil {
		defer decoded.Close()
		_, _ = io.Copy(&text, io.LimitReader(decoded, int64(min(wire.MaxBody, max(im.room, 0))+1)))
	}
	im.room -= text.Len()
	switch {
	case text.Len() > wire.MaxBody:
		return "", errLargeBody
	case im.room < 0:
		return "", fmt.Errorf("the bodies come to more than %d MiB once decompressed", maxFile>>20)
	}
	return cmp.Or(text.String(), body), nil
}

// knownTime returns the time that text gives, or zero where a recorder wrote a placeholder.
func knownTime(layout, text string) time.Time {
	t, err := time.Parse(layout, text)
	if err != nil || t.Unix() <= 0 {
		return time.Time{}
	}
	return t
}
