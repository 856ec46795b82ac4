//go:build linux

package main

import (
	"slices"
	"sync"
	"sync/atomic"
	"time"
)

// settle is the pause after a server's turn, in which it does the work that it has put off.
// Without it, that work would slow the server that it is compared with.
const settle = 30 * time.Millisecond

// A contender is a server, and what has been measured of it.
type contender struct {
	name string
	*server
	samples series
}

// attach times round trips through each proxy.
func (b *bench) attach() {
	const turns, each = 15, 220
	b.roundTrips("2 KB: the first request of a conversation", turns, 0, func(turn int) []request {
		return openings(1+turn*each, each, false)
	})
	b.roundTrips("400 KB: rounds 181 to 220 of a conversation", turns, 180, func(turn int) []request {
		return (&conversation{id: 1 + turn}).take(each)
	})
	b.roundTrips("2 KB, with a streamed reply", turns, 0, func(turn int) []request {
		return openings(1+turn*each, each, true)
	})
}

// roundTrips has the proxies take turns at the same requests, and does not time a turn's first skip.
func (b *bench) roundTrips(title string, turns, skip int, requests func(turn int) []request) {
	proxies := []*contender{{name: "bare proxy", server: serve(playing("proxy", b.upstream.url))}}
	for _, r := range b.recorders() {
		proxies = append(proxies, &contender{name: r.name, server: serve(r.record(b.file()))})
	}
	onScreen := func(args []string) process { return startTerminal(args).process }
	proxies = slices.Insert(proxies, 2,
		&contender{name: "toolstep, on its screen", server: serveWith(b.toolstep("--continue").record(b.file()), onScreen)},
		&contender{name: "toolstep --result", server: serve(b.toolstep("--headless", "--result", "read_file=gone").record(b.file()))},
	)
	sent := 0.0
	started := make([]float64, len(proxies))
	for i, p := range proxies {
		defer p.stop()
		started[i] = p.busy()
	}
	for turn := range turns {
		list := requests(turn)
		sent += float64(len(list))
		for _, p := range proxies {
			for i, r := range list {
				if took := p.ask(r); i >= skip {
					p.samples.add(took)
				}
			}
			time.Sleep(settle)
		}
	}
	heading("Median round trip, %s", title)
	for _, p := range proxies {
		row(p.name, p.samples.median(), proxies[0].samples.median(), "ms")
	}
	heading("  and the proxy's processor time a round, over all rounds")
	for i, p := range proxies {
		row(p.name, (p.busy()-started[i])/sent, (proxies[0].busy()-started[0])/sent, "ms")
	}
}

// connections is how many requests a replay is asked at once.
const connections = 8

// replay counts the requests that each recorder serves in a second from its own recording.
func (b *bench) replay() {
	const turns, each = 9, 1000
	all := openings(1, turns*each, false)
	b.throughput("one 2 KB request, repeated", all[:1], slices.Repeat(all[:1], 5*len(all)), turns)
	b.throughput("9,000 different 2 KB requests, each once", all, all, turns)
	var long []request
	for id := range turns {
		long = append(long, (&conversation{id: 1 + id}).take(200)...)
	}
	b.throughput("9 conversations of 200 rounds", long, long, turns)
}

func (b *bench) throughput(title string, recorded, asked []request, turns int) {
	servers := []*contender{{name: "static server", server: serve(playing("static"))}}
	for _, r := range b.recorders() {
		rest := recorded
		recording := b.recording(r, len(rest), func() (next request) {
			next, rest = rest[0], rest[1:]
			return next
		})
		servers = append(servers, &contender{name: r.name, server: serve(r.replay(recording))})
	}
	for list := range slices.Chunk(asked, len(asked)/turns) {
		for i, s := range servers {
			s.samples.add(s.rate(list, i > 0))
			time.Sleep(settle)
		}
	}
	heading("Replayed requests a second: %s", title)
	for _, s := range servers {
		row(s.name, s.samples.median(), servers[0].samples.median(), "/s")
		s.stop()
	}
}

// rate returns how many requests s answers in a second. exact says that each must get its own reply.
func (s *server) rate(requests []request, exact bool) float64 {
	var taken atomic.Int64
	var clients sync.WaitGroup
	start := time.Now()
	for range connections {
		clients.Go(func() {
			for i := int(taken.Add(1)); i <= len(requests); i = int(taken.Add(1)) {
				r := requests[i-1]
				if !exact {
					r.want = "call_"
				}
				s.ask(r)
			}
		})
	}
	clients.Wait()
	return float64(len(requests)) / time.Since(start).Seconds()
}
