package protocol

import (
	"encoding/binary"
	"fmt"
	"reflect"
	"slices"
	"sync"
)

// Message is a pointer to one of this package's message structs.
type Message interface {
	code(*coder)
}

// Kind is the byte that starts a message.
type Kind uint8

// Messages of kinds below firstReliable are direct: they ride in one packet, and a newer one of the same kind
// replaces one that has not left yet. The others travel on the reliable lane.
const firstReliable Kind = 16

// Reliable reports whether messages of this kind travel on the reliable lane.
func (k Kind) Reliable() bool { return k >= firstReliable }

func (k Kind) String() string {
	if d, ok := kinds[k]; ok {
		return d.typ.Name()
	}
	return fmt.Sprintf("kind %d", uint8(k))
}

type description struct {
	typ    reflect.Type
	sentBy Side
}

func from[M any, P interface {
	*M
	Message
}](side Side) description {
	return description{reflect.TypeFor[M](), side}
}

var kinds = map[Kind]description{
	1:  from[Hello](Client),
	2:  from[Challenge](Server),
	3:  from[Proof](Client),
	4:  from[Welcome](Server),
	5:  from[Disconnect](Client | Server),
	6:  from[Ping](Client | Server),
	7:  from[Pong](Client | Server),
	8:  from[Move](Client),
	9:  from[Snapshot](Server),
	10: from[Drive](Client),
	11: from[Gunfire](Server),
	12: from[Missions](Server),
	13: from[Ahead](Client | Server),

	16: from[Login](Client),
	17: from[SpawnRequest](Client),
	18: from[Chat](Client),
	19: from[Command](Client),
	20: from[Action](Client),
	21: from[ViewAction](Client),
	22: from[ViewDismiss](Client),
	23: from[Acknowledge](Client),
	24: from[Shoot](Client),
	25: from[Confirm](Client),
	26: from[Detonate](Client),
	27: from[Reload](Client),
	28: from[Equip](Client | Server),
	29: from[Inventory](Client),
	30: from[Board](Client),
	31: from[Alight](Client),
	32: from[Crash](Client),
	33: from[Aim](Client),
	34: from[VoiceRequest](Client),

	64:  from[LoginRequest](Server),
	65:  from[Admitted](Server),
	66:  from[World](Server),
	67:  from[Actions](Server),
	68:  from[Contexts](Server),
	69:  from[Spawn](Server),
	70:  from[Teleport](Server),
	71:  from[Despawn](Server),
	72:  from[Enter](Server),
	73:  from[Leave](Server),
	74:  from[ChatLine](Server),
	75:  from[Notice](Server),
	76:  from[ViewOpen](Server),
	77:  from[ViewState](Server),
	78:  from[ViewResult](Server),
	79:  from[ViewClose](Server),
	80:  from[Warning](Server),
	81:  from[Weapons](Server),
	82:  from[Models](Server),
	83:  from[Status](Server),
	84:  from[Grant](Server),
	85:  from[Incoming](Server),
	86:  from[Hurt](Server),
	87:  from[Hit](Server),
	88:  from[Died](Server),
	89:  from[Respawning](Server),
	90:  from[Explosion](Server),
	91:  from[Vehicle](Server),
	92:  from[Prop](Server),
	93:  from[Gone](Server),
	94:  from[Sky](Server),
	95:  from[Games](Server),
	96:  from[MissionEvent](Server),
	97:  from[Editor](Server),
	98:  from[Draft](Server),
	99:  from[VoiceTicket](Server),
	100: from[VoiceState](Server),
	101: from[Ranked](Server),
}

var kindOfType = func() map[reflect.Type]Kind {
	byType := make(map[reflect.Type]Kind, len(kinds))
	for kind, d := range kinds {
		byType[reflect.PointerTo(d.typ)] = kind
	}
	return byType
}()

// described is kinds without the hashing.
var described = func() (table [256]description) {
	for kind, d := range kinds {
		table[kind] = d
	}
	return table
}()

// encoders spares each message the allocation of a coder, which escapes through the call of an interface's method.
var encoders = sync.Pool{New: func() any { return new(coder) }}

// KindOf returns the kind of m.
func KindOf(m Message) Kind { return kindOfType[reflect.TypeOf(m)] }

// AppendMessage appends m, with its length and kind before it. On an error it returns buf as it was.
func AppendMessage(buf []byte, m Message, sender Side) ([]byte, error) {
	kind := KindOf(m)
	if described[kind].sentBy&sender == 0 {
		return buf, fmt.Errorf("%v is not this side's to send", kind)
	}
	pooled, _ := encoders.Get().(*coder)
	*pooled = coder{buf: append(buf, byte(kind))}
	m.code(pooled)
	c := *pooled
	*pooled = coder{}
	encoders.Put(pooled)
	if size := len(c.buf) - len(buf); size > sender.MaxMessage() {
		c.fail(fmt.Errorf("has %d bytes, over the limit of %d", size, sender.MaxMessage()))
	}
	if c.err != nil {
		return buf, fmt.Errorf("%v %w", kind, c.err)
	}
	return prefixLength(c.buf, len(buf)), nil
}

// prefixLength puts the length of buf[start:] before it.
func prefixLength(buf []byte, start int) []byte {
	var prefix [binary.MaxVarintLen32]byte
	return slices.Insert(buf, start, prefix[:binary.PutUvarint(prefix[:], uint64(len(buf)-start))]...)
}

// FirstMessage returns the first of the messages that [AppendMessage] wrote to buf, as it is encoded.
func FirstMessage(buf []byte) []byte {
	size, n, _ := readVarint(buf)
	return buf[:n+int(size)]
}
