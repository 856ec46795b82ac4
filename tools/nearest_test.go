package tools

import "testing"

func TestNearest(t *testing.T) {
	known := []string{"model", "base_url", "tools", "get_weather", "get_feather"}
	for name, want := range map[string]string{
		"mdoel": "model", "baseURL": "base_url", "tool": "tools", "get-wether": "get_weather",
		"get_feather": "get_feather", "top": "", "temperature": "", "": "",
	} {
		if got := Nearest(name, known); got != want {
			t.Errorf("Nearest(%q) = %q, want %q", name, got, want)
		}
	}
}
