package wire

import (
	"cmp"
	"fmt"
	"html"
	"net/http"
	"regexp"
	"strings"

	"github.com/tidwall/gjson"
)

// NewError returns a failed reply, in the shape that the API gives its errors.
func NewError(api API, status int, message string) *Reply {
	return ReadReply(api, status, api.errorBody(status, message))
}

// errorText finds the provider's words in an error, however it is wrapped.
func errorText(value gjson.Result) string {
	switch {
	case value.Type == gjson.String:
		return value.Str
	case value.IsArray():
		return errorText(value.Get("0"))
	case !value.IsObject():
		return ""
	}
	for _, key := range [...]string{"error", "message", "detail", "msg", "errors"} {
		text := errorText(value.Get(key))
		if text == "" {
			continue
		}
		// OpenRouter says only that its provider failed, and keeps the cause here.
		if cause := value.Get("metadata.raw").Str; cause != "" {
			text += ": " + cause
		}
		return text
	}
	return ""
}

var htmlTitle = regexp.MustCompile(`(?is)<title[^>]*>(.*?)</title>`)

// unreadable describes a body that is not JSON.
func unreadable(status int, body string) string {
	body = strings.TrimSpace(body)
	switch {
	case body == "" && status >= http.StatusMultipleChoices:
		return statusLine(status)
	case body == "":
		return "answered with an empty body"
	case body[0] == '<':
		title := "a page with no title"
		if match := htmlTitle.FindStringSubmatch(body[:min(len(body), 64<<10)]); match != nil {
			title = excerpt(html.UnescapeString(match[1]))
		}
		return "answered with HTML: " + title
	case body[0] == '{' || body[0] == '[':
		return whyNoRequest(body).Error()
	case status >= http.StatusMultipleChoices:
		return excerpt(body)
	default:
		return "answered with text that is not JSON: " + excerpt(body)
	}
}

func statusLine(status int) string {
	return strings.TrimSpace(fmt.Sprintf("HTTP %d %s", status, http.StatusText(status)))
}

// excerpt returns the start of text, on one line.
func excerpt(text string) string {
	const most = 300
	if len(text) > most {
		text = strings.ToValidUTF8(text[:most], "") + "…"
	}
	return strings.Join(strings.Fields(text), " ")
}

// errorType returns the word for a status that OpenAI and Anthropic share, or
// else the API's own word for a fault of the server.
func errorType(status int, serverError string) string {
	if status >= http.StatusInternalServerError {
		return serverError
	}
	return cmp.Or(errorTypes[status], "invalid_request_error")
}

var errorTypes = map[int]string{
	http.StatusUnauthorized:    "authentication_error",
	http.StatusForbidden:       "permission_error",
	http.StatusNotFound:        "not_found_error",
	http.StatusTooManyRequests: "rate_limit_error",
}
