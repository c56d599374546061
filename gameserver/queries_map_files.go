package gameserver

import (
	"context"
	"crypto/rand"
	"crypto/sha256"
	"encoding/hex"
	"errors"
	"fmt"
	"path"
	"strconv"
	"strings"

	"dlmp/authsite/link"
	"dlmp/authsite/token"
	"dlmp/gameserver/admission"
	"dlmp/gameserver/facade"
	"dlmp/gameserver/games"
	"dlmp/gameserver/games/runfile"
	"dlmp/gameserver/mapfile"
	"dlmp/gameserver/maps"
)

// KeptMaps has the saved maps that uploads and reverts have replaced. Any goroutine may use it.
type KeptMaps interface {
	Kept(owner string) []link.KeptMap
	ReadKept(owner string, number int) ([]byte, error)
}

// mapInUse is what a query needs of the step's goroutine. None of it changes.
type mapInUse struct {
	doc   *maps.Document
	owner string
	forms []games.Form
}

func (s *Server) mapInUse(ctx context.Context) (mapInUse, error) {
	return await(ctx, s, func(reply func(mapInUse, error)) {
		if doc, _ := s.sim.Core.Map(); doc != nil {
			reply(mapInUse{doc, s.sim.Core.MapOwner(), s.sim.Core.GameForms()}, nil)
		} else {
			reply(mapInUse{}, facade.ErrNoMap)
		}
	})
}

func (s *Server) describeMap(ctx context.Context, _ token.Command) (any, error) {
	m, err := await(ctx, s, func(reply func(link.MapInUse, error)) { reply(s.sim.Core.DescribeMap(), nil) })
	if m.Owner != "" && s.options.KeptMaps != nil {
		m.Kept = s.options.KeptMaps.Kept(m.Owner)
	}
	return m, err
}

func (s *Server) readKept(owner, number string) ([]byte, error) {
	n, err := strconv.Atoi(number)
	if err != nil || s.options.KeptMaps == nil {
		return nil, errors.New("no such map is kept")
	}
	return s.options.KeptMaps.ReadKept(owner, n)
}

func (s *Server) exportMap(ctx context.Context, c token.Command) (any, error) {
	m, err := s.mapInUse(ctx)
	if err != nil {
		return nil, err
	}
	var data []byte
	file := link.MapFile{Key: rand.Text()}
	switch which := c.Args[0]; which {
	case "map":
		file.Name, data = m.owner+".json", m.doc.Encode()
	case "run":
		file.Name = "run.json"
		data, err = runfile.Export(m.doc, nil)
	default:
		file.Name = fmt.Sprintf("%s-%s.json", m.owner, which)
		data, err = s.readKept(m.owner, which)
	}
	if file.Size = len(data); err == nil && file.Size > 0 {
		s.parcels.put(parcelKey{c.Account, file.Key}, data)
	}
	return file, err
}

func (s *Server) readMapPart(_ context.Context, c token.Command) (any, error) {
	offset, err := strconv.Atoi(c.Args[1])
	if err != nil {
		return nil, err
	}
	return s.parcels.read(parcelKey{c.Account, c.Args[0]}, offset)
}

func (s *Server) writeMapPart(ctx context.Context, c token.Command) (any, error) {
	offset, err := strconv.Atoi(c.Args[1])
	if err != nil {
		return nil, err
	}
	return nil, s.parcels.write(parcelKey{c.Account, c.Args[0]}, offset, admission.Attachment(ctx))
}

func (s *Server) uploadMap(ctx context.Context, c token.Command) (any, error) {
	data, err := s.parcels.take(parcelKey{c.Account, c.Args[0]})
	if sum := sha256.Sum256(data); err != nil || hex.EncodeToString(sum[:]) != c.Args[1] {
		return nil, errNoParcel
	}
	m, err := s.mapInUse(ctx)
	if err != nil {
		return nil, err
	}
	return s.replaceMap(ctx, c, c.Args[2], data, mapfile.Options{Road: c.Args[3] == "road", Forms: m.forms})
}

func (s *Server) restoreMap(ctx context.Context, c token.Command) (any, error) {
	m, err := s.mapInUse(ctx)
	if err != nil {
		return nil, err
	}
	data, err := s.readKept(m.owner, c.Args[0])
	if err != nil {
		return nil, err
	}
	return s.replaceMap(ctx, c, "", data, mapfile.Options{Forms: m.forms})
}

// replaceMap puts a file in use. A converted map that has no name takes the file's.
func (s *Server) replaceMap(ctx context.Context, c token.Command, fileName string, data []byte, o mapfile.Options) (link.MapReplaced, error) {
	loaded, err := mapfile.Load(data, o)
	if err != nil {
		return link.MapReplaced{Fault: err.Error()}, nil //nolint:nilerr // the page shows a fault beside the field
	}
	doc := loaded.Document
	if name := strings.TrimSuffix(fileName, path.Ext(fileName)); doc.Name == "" && loaded.Format != mapfile.Native && (&maps.Document{Name: name}).Validate() == nil {
		doc.Name = name
	}
	return await(ctx, s, func(reply func(link.MapReplaced, error)) {
		s.sim.Core.ReplaceMap(c.Name, doc, func(err error) { reply(link.MapReplaced{Name: doc.Name, Warnings: loaded.Warnings}, err) }, loaded.Warnings...)
	})
}
