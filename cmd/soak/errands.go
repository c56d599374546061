//go:build linux

package main

import (
	"context"
	"fmt"
	"math/rand/v2"
	"slices"
	"time"

	"dlmp/cmd/bench/rig"
	"dlmp/gameserver/client"
)

// errandTimeout ends an errand whose view a reload has taken away. Such a one is not counted, and is no fault.
const errandTimeout = 5 * time.Second

// errands are what a player does beside moving. A failure to send means that the session has ended, which the visit sees.
var errands = []func(*visit, context.Context){
	(*visit).chat, (*visit).talk, (*visit).resume, (*visit).readScoreboard, (*visit).shop, (*visit).readTimes, (*visit).readLeaders,
}

func (v *visit) runErrand(ctx context.Context) {
	ctx, cancel := context.WithTimeout(ctx, errandTimeout)
	defer cancel()
	errands[rand.N(len(errands))](v, ctx)
}

// await counts a deed once the client's state shows it.
func (v *visit) await(ctx context.Context, deed string, shown func(*client.State) bool) bool {
	if v.client.Wait(ctx, shown) != nil {
		return false
	}
	v.crowd.tally.add(deed, 1)
	return true
}

func (v *visit) sees(ctx context.Context, view string) bool {
	return v.await(ctx, viewsOpened, func(s *client.State) bool { return s.Views[view].Content != "" })
}

func (v *visit) submit(ctx context.Context, view, action string, fields map[string]any) {
	if problems, err := v.client.Submit(ctx, view, action, fields); err == nil && len(problems) == 0 {
		v.crowd.tally.add(viewActions, 1)
	}
}

func (v *visit) chat(ctx context.Context) {
	text := fmt.Sprint("My lucky number is ", rand.Uint32())
	_ = v.client.Chat(text)
	v.await(ctx, chatLines, func(s *client.State) bool {
		return slices.ContainsFunc(s.Lines, func(l client.Line) bool { return l.Text == text })
	})
}

// talk speaks for a second, to those nearby or on the radio. The server never decodes a frame, so any bytes do.
func (v *visit) talk(ctx context.Context) {
	const frames, frequencies = 50, 20
	if v.voice == nil {
		return
	}
	radio := rand.N(2) == 0
	if radio {
		_ = v.client.Command(fmt.Sprint("radio ", 1+rand.N(frequencies)))
	}
	for i := 1; i <= frames && rig.Sleep(ctx, client.VoiceFrameDuration) == nil; i++ {
		_ = v.voice.Speak(client.SpokenFrame{Opus: make([]byte, 60), Last: i == frames, OnChannel: radio})
	}
}

func (v *visit) resume(ctx context.Context) {
	before := v.client.Resumes()
	v.client.Interrupt()
	_ = v.client.Wait(ctx, func(*client.State) bool { return v.client.Resumes() > before })
}

func (v *visit) readScoreboard(ctx context.Context) {
	_ = v.client.Action("scoreboard.show", true)
	v.sees(ctx, "scoreboard.board")
	_ = v.client.Action("scoreboard.show", false)
}

// shop leaves the view open now and then, for a reload or the end of the session to close.
func (v *visit) shop(ctx context.Context) {
	goods := []string{"coffee", "pretzel", "armour", "pistol"}
	if _ = v.client.Command("shop"); v.sees(ctx, "shop.shop") {
		v.submit(ctx, "shop.shop", "buy", map[string]any{"item": goods[rand.N(len(goods))], "count": 1})
	}
	if rand.N(4) > 0 {
		_ = v.client.Dismiss("shop.shop")
	}
}

func (v *visit) readTimes(ctx context.Context) {
	if _ = v.client.Command("missions"); v.sees(ctx, "missions.list") {
		v.submit(ctx, "missions.list", "times", map[string]any{"value": course})
		v.sees(ctx, "missions.times")
		_ = v.client.Dismiss("missions.times")
	}
}

func (v *visit) readLeaders(ctx context.Context) {
	_ = v.client.Command("top")
	v.sees(ctx, "deathmatch.leaders")
	_ = v.client.Dismiss("deathmatch.leaders")
}
