package web_test

import (
	"context"
	"fmt"
	"net/http"
	"os"
	"testing"

	"github.com/coder/websocket"

	"dlmp/gameserver/protocol"
)

// watchVoice keeps the microphones that the page has been given, and defines loudest, the peaks on the left and the right
// of all that has reached the loudspeakers since forget(). The game's own sounds are left out.
const watchVoice = `
	const ask = navigator.mediaDevices.getUserMedia.bind(navigator.mediaDevices), connect = AudioNode.prototype.connect;
	window.tracks = [];
	navigator.mediaDevices.getUserMedia = async wish => {
		if (window.refusal) throw new DOMException("No.", refusal);
		const stream = await ask(wish);
		tracks.push(...stream.getTracks());
		return stream;
	};
	(window.forget = () => { window.loudest = [0, 0]; })();
	AudioScheduledSourceNode.prototype.connect = to => to;
	AudioNode.prototype.connect = function (to, ...rest) {
		if (to instanceof AudioDestinationNode) {
			const sides = connect.call(this, new ChannelSplitterNode(this.context)), samples = new Float32Array(4096);
			for (const side of [0, 1]) {
				const meter = connect.call(sides, new AnalyserNode(this.context, {fftSize: 4096}), side);
				setInterval(() => { meter.getFloatTimeDomainData(samples); loudest[side] = Math.max(loudest[side], ...samples); }, 30);
			}
		}
		return connect.call(this, to, ...rest);
	};`

// encodeTone gives a tenth of a second of a tone as Opus frames.
const encodeTone = `
	const {ENCODING} = await import("/assets/voice/format.js"), frames = [];
	const encoder = new AudioEncoder({error: reportError, output(chunk) {
		const bytes = new Uint8Array(chunk.byteLength);
		chunk.copyTo(bytes);
		frames.push([...bytes]);
	}});
	encoder.configure(ENCODING);
	encoder.encode(new AudioData({format: "f32", sampleRate: 48000, numberOfChannels: 1, numberOfFrames: 4800, timestamp: 0, data: sine(48000, 4800).map(value => value / 4)}));
	await encoder.flush();
	return frames`

// A voiceRig also plays the server's end of the voice connection.
type voiceRig struct {
	*rig

	sockets  chan *websocket.Conn
	socket   *websocket.Conn
	tickets  byte
	tone     [][]byte
	sequence uint16
}

func (r *voiceRig) patience() context.Context {
	ctx, cancel := context.WithTimeout(r.t.Context(), r.Timeout)
	r.t.Cleanup(cancel)
	return ctx
}

// grant answers the client's request with a new ticket, and accepts the socket that shows it.
func (r *voiceRig) grant() {
	r.t.Helper()
	r.until("a request for a ticket", func() (asked bool) {
		for _, arrival := range r.inbox {
			_, is := arrival.Message.(*protocol.VoiceRequest)
			asked = asked || is
		}
		r.inbox = nil
		return asked
	})
	r.tickets++
	r.send(&protocol.VoiceTicket{Ticket: protocol.Token{r.tickets}, Valid: 5000, Path: "/voice"})
	select {
	case r.socket = <-r.sockets:
	case <-r.patience().Done():
		r.t.Fatal("the client opened no voice socket")
	}
	if open, _ := r.read().(*protocol.VoiceOpen); open == nil || open.Ticket[0] != r.tickets {
		r.t.Fatalf("got %+v, want ticket %d", open, r.tickets)
	}
	r.write(&protocol.VoiceReady{})
	r.expectNothingSent()
}

func (r *voiceRig) read() protocol.VoicePacket {
	r.t.Helper()
	_, data, err := r.socket.Read(r.patience())
	if err != nil {
		r.t.Fatal(err)
	}
	packet, err := protocol.DecodeVoice(data, protocol.Client)
	if err != nil {
		r.t.Fatal(err)
	}
	return packet
}

func (r *voiceRig) write(packet protocol.VoicePacket) {
	r.t.Helper()
	data, err := protocol.AppendVoice(nil, packet)
	if err == nil {
		err = r.socket.Write(r.patience(), websocket.MessageBinary, data)
	}
	if err != nil {
		r.t.Fatal(err)
	}
}

// expectNothingSent fails if anything comes before the answer to a keep-alive. The client has then read all that was written.
func (r *voiceRig) expectNothingSent() {
	r.t.Helper()
	r.send(&protocol.Ping{}) // or the game connection would fall silent
	r.write(&protocol.VoiceAlive{})
	packet := r.read()
	if _, alive := packet.(*protocol.VoiceAlive); !alive {
		r.t.Fatalf("the client sent %+v", packet)
	}
}

// expectBurst reads frames that are numbered one after another, calls end after five, and reads on to the last.
func (r *voiceRig) expectBurst(onChannel bool, end func()) {
	r.t.Helper()
	var before uint16
	for i := 0; ; i++ {
		frame, _ := r.read().(*protocol.VoiceSpoken)
		if frame == nil || frame.OnChannel != onChannel || (i > 0 && frame.Sequence != before+1) || (frame.Last && i < 5) || i > 1500 {
			r.t.Fatalf("frame %d, after number %d, is %+v", i, before, frame)
		}
		if before = frame.Sequence; frame.Last {
			return
		}
		if i == 4 {
			end()
		}
	}
}

// say sends the tone as a burst.
func (r *voiceRig) say(frame protocol.VoiceHeard) {
	r.t.Helper()
	for _, frame.Opus = range r.tone {
		r.sequence++
		frame.Sequence = r.sequence
		r.write(&frame)
	}
	r.expectNothingSent()
}

// sayUntil repeats the tone until a JavaScript expression holds.
func (r *voiceRig) sayUntil(frame protocol.VoiceHeard, expression string) {
	r.t.Helper()
	for ctx, holds := r.patience(), false; !holds; {
		if ctx.Err() != nil {
			r.t.Fatalf("never held: %s (peaks %v)", expression, sceneValue[[]float64](r.Browser, "return loudest"))
		}
		r.say(frame)
		holds = sceneValue[bool](r.Browser, "await new Promise(played => setTimeout(played, 100)); return Boolean("+expression+")")
	}
}

func (r *voiceRig) waitSilence() {
	r.t.Helper()
	r.Wait("!document.querySelector('#voice-speakers li') && [Math.max(...loudest) < 1e-4, forget()][0]")
}

func (r *voiceRig) expectNotice(key, words string) {
	r.t.Helper()
	r.KeyDown(key)
	r.WaitText("#voice-notice", words)
	r.expectNothingSent()
	r.KeyUp(key)
}

func TestTheClientTalksAndListens(t *testing.T) {
	t.Parallel()
	r := &voiceRig{rig: newRig(t), sockets: make(chan *websocket.Conn, 4)}
	r.mux.HandleFunc("/voice", func(w http.ResponseWriter, req *http.Request) {
		if socket, err := websocket.Accept(w, req, nil); err == nil {
			t.Cleanup(func() { _ = socket.CloseNow() })
			r.sockets <- socket
		}
	})
	vectors, err := os.ReadFile("../gameserver/protocol/testdata/voice1.json")
	if err != nil {
		t.Fatal(err)
	}
	r.Goto(r.url + "/blank.html")
	sceneValue[any](r.Browser, fmt.Sprintf("window.vectors = %s; %s", vectors, voiceSetUp))
	checkSceneCases(t, r.Browser, voiceCases)
	r.tone = sceneValue[[][]byte](r.Browser, encodeTone)

	r.Prepare(watchVoice)
	r.SlowFrames()
	r.join(protocol.ActionInfo{Name: "v.talk", Label: "Talk", Context: "play", Key: "KeyN"}, protocol.ActionInfo{Name: "v.radio", Label: "Radio", Context: "play", Key: "KeyM"})
	state := protocol.VoiceState{Range: 30, Keys: []protocol.TalkKey{{Action: "v.talk"}, {Action: "v.radio", OnChannel: true}, {Action: "sprint"}}}
	r.send(&state)
	r.grant()

	// The microphone is not asked for until there is something to send, and no action of the client's own talks.
	r.KeyDown("ShiftLeft")
	r.expectNotice("KeyM", "You are on no channel")
	r.KeyUp("ShiftLeft")
	expectValue(t, r.Document, "['Talk', 'Radio'].map(label => document.querySelector('#key-hint').textContent.includes(label))", "[true, false]")
	expectValue(t, r.Document, "tracks.length", "0")
	for refusal, words := range map[string]string{"NotAllowedError": "is blocked", "NotFoundError": "No microphone", "NotReadableError": "Another program"} {
		r.Eval(fmt.Sprintf("window.refusal = %q", refusal), nil)
		r.expectNotice("KeyN", words)
	}
	r.Eval("window.refusal = ''", nil)
	r.talks(state)
	r.listens()

	r.Prepare("localStorage.clear(); delete window.AudioEncoder; delete window.AudioDecoder")
	r.join(protocol.ActionInfo{Name: "v.talk", Context: "play", Key: "KeyN"})
	r.send(&state)
	r.Wait("!document.querySelector('#open-voice').hidden")
	r.Press("KeyN")
	r.WaitText("#voice-notice", "lacks WebCodecs Opus")
	r.expectAction("v.talk", true) // and no request for a ticket before it
	r.expectNoErrors()
}

func (r *voiceRig) talks(state protocol.VoiceState) {
	r.KeyDown("KeyN")
	r.expectBurst(false, func() {
		r.WaitText("#voice-own[data-live]", "You are talking")
		r.KeyUp("KeyN")
	})
	expectValue(r.t, r.Document, "tracks.map(track => track.getSettings().echoCancellation)", "[true]")

	state.Channels, state.Talk = []protocol.VoiceChannel{{ID: 3, Label: "<b>Red</b> team"}}, 3
	r.send(&state)
	r.Wait("document.querySelector('#voice-keys').textContent.includes('on <b>Red</b> team')")
	r.KeyDown("KeyM")
	r.expectBurst(true, func() { r.Eval("dispatchEvent(new Event('blur'))", nil) })
	r.Wait("document.querySelector('#voice-own').hidden")
	r.expectNothingSent()
	r.KeyUp("KeyM")

	muted := state
	muted.Silence, muted.Reason = protocol.SilencedByStaff, "<i>Music</i>"
	r.KeyDown("KeyN")
	r.expectBurst(false, func() { r.send(&muted) })
	r.KeyUp("KeyN")
	r.expectNotice("KeyN", "staff have muted you: <i>Music</i>")
	r.send(&state)
	r.WaitText("#voice-notice", "You may talk again")

	r.KeyDown("KeyN")
	r.expectBurst(false, func() { r.Eval("tracks[0].dispatchEvent(new Event('ended'))", nil) })
	r.WaitText("#voice-notice", "unplugged")
	r.KeyUp("KeyN")

	_ = r.socket.CloseNow()
	r.grant()
	r.KeyDown("KeyN")
	r.expectBurst(false, func() { r.KeyUp("KeyN") })
	expectValue(r.t, r.Document, "tracks.map(track => track.readyState)", `["ended", "live"]`)
}

func (r *voiceRig) listens() {
	bo, radio := protocol.VoiceHeard{Speaker: 7, Range: 30}, protocol.VoiceHeard{Speaker: 7, Channel: 3, Name: "Bo"}
	place := func(step uint32, x, y float32) {
		pose := protocol.Pose{Position: [3]float32{x, y, 0}}
		r.send(&protocol.Snapshot{Step: step, Time: step, Players: []protocol.PlayerPose{{Player: 7, Epoch: uint8(step), Pose: pose}}})
	}
	r.send(&protocol.Enter{Player: 7, Name: "Bo"})
	place(1, 12, 0)
	r.write(&protocol.VoiceHeard{Speaker: 7, Channel: 3, Name: "Bo", Opus: []byte{0xff, 0xff}}) // not Opus, which spoils nothing for long
	r.sayUntil(bo, "[loudest[1] > 0.01 && loudest[1] > 3 * loudest[0], forget()][0] && document.querySelector('.name-tag[data-speaking]')")
	r.sayUntil(bo, "document.querySelector('#voice-speakers').textContent === 'Bo'")
	r.sayUntil(radio, "[loudest[0] > 0.05 && Math.abs(loudest[0] / loudest[1] - 1) < 0.05, forget()][0]")
	r.sayUntil(radio, "document.querySelector('#voice-speakers').textContent === 'Bo<b>Red</b> team'")
	r.waitSilence()
	r.Wait("!document.querySelector('.name-tag[data-speaking]')")

	r.Press("Escape")
	r.Click("#open-voice")
	r.Click("[aria-label='Mute Bo']")
	r.say(radio)
	expectValue(r.t, r.Document, "[document.querySelector('#voice-speakers li'), localStorage['dlmp.muted']]", `[null, '["Bo"]']`)
	r.Screenshot("voice-muted")
	r.Click("[aria-label='Unmute Bo']")
	r.Eval(`document.querySelector("#voice-volume").focus()`, nil)
	for range 8 {
		r.Press("ArrowLeft")
	}
	r.WaitText("#voice-volume-value", "20%")
	// At full volume the tone peaked above 0.05. Three in a row are more than its fading in or out.
	r.Eval("window.quiet = 0", nil)
	r.sayUntil(radio, "[quiet = loudest[0] > 0.015 && loudest[0] < 0.05 ? quiet + 1 : 0, forget()][0] >= 3")
	r.Press("End")

	// A hidden tab draws nothing, and still hears Bo cross to the other side.
	r.Eval(`window.requestAnimationFrame = () => {};
		Object.defineProperty(document, "hidden", {value: true});
		document.dispatchEvent(new Event("visibilitychange"))`, nil)
	place(2, -12, 0)
	r.sayUntil(bo, "[loudest[0] > 0.01 && loudest[0] > 3 * loudest[1], forget()][0]")

	r.Eval(`const choice = document.querySelector("#voice-choice"); choice.value = "off"; choice.dispatchEvent(new Event("change"))`, nil)
	if _, _, err := r.socket.Read(r.patience()); websocket.CloseStatus(err) == -1 {
		r.t.Errorf("turning voice off left its socket with %v", err)
	}
	expectValue(r.t, r.Document, "[tracks[1].readyState, localStorage['dlmp.voice']]", `["ended", "off"]`)
}
