package cli

import (
	"cmp"
	"context"
	"errors"

	"kscout/kafka/browse"
	"kscout/kafka/record"
	"kscout/tui"
)

func explore(ctx context.Context, s *session, read *readFlags) error {
	req, err := read.parse(s)
	if err != nil {
		return err
	}
	view := browse.View{Range: req.Range, Count: cmp.Or(read.newest, read.count), Formats: req.formats, Query: req.query}
	if read.newest > 0 && req.From.Kind != record.Unset {
		return errors.New("the explorer starts either at --newest or at --from; only -C takes both")
	}
	return tui.Run(ctx, tui.Options{
		Client: s.client, Config: s.config, Context: s.context, Keys: s.keys, Zone: s.zone, ASCII: s.ascii,
		View: view, Input: s.streams.In, Output: s.streams.Out,
	})
}
