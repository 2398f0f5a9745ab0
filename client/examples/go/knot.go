// A knot of beads that turns, over one gRPC stream. Usage: knot SOCKET
package main

import (
	"bytes"
	"context"
	"encoding/binary"
	"errors"
	"fmt"
	"image"
	"image/png"
	"log"
	"math"
	"os"

	"google.golang.org/grpc"
	"google.golang.org/grpc/credentials/local"
	"google.golang.org/protobuf/proto"

	mp "multiplane/v1"
)

// Every id here is 0, which Go lets a message leave out.
const side, cell, beads, ticks = 720, 64, 240, 60

// A rejection means that the daemon refused a frame, and that the scene is as it was.
type rejection struct{ reason *mp.Error }

func (r rejection) Error() string { return r.reason.Field + ": " + r.reason.Rule }

// submit sends one frame, and returns its whole payload.
func submit(stream mp.RenderService_StreamClient, frame *mp.Frame) ([]byte, error) {
	// If this fails, Recv gives the reason.
	_ = stream.Send(&mp.StreamRequest{Frame: frame})
	response, err := stream.Recv()
	if err != nil {
		return nil, err
	}
	outcome := response.Outcome
	if outcome.Error != nil {
		return nil, rejection{outcome.Error}
	}
	// A payload of over 1 MiB goes on in further responses.
	payload := append(make([]byte, 0, outcome.PayloadBytes), response.Data...)
	for uint64(len(payload)) < outcome.PayloadBytes {
		if response, err = stream.Recv(); err != nil {
			return nil, err
		}
		payload = append(payload, response.Data...)
	}
	return payload, nil
}

// each packs a slice of numbers as a column.
func each[T uint8 | float32](values []T) *mp.Column {
	var packed bytes.Buffer
	check(binary.Write(&packed, binary.LittleEndian, values))
	return &mp.Column{Values: &mp.Column_Each{Each: packed.Bytes()}}
}

func setRows(columns *mp.Columns) *mp.Command {
	rows := &mp.SetRows{Count: proto.Uint32(beads), Columns: columns}
	return &mp.Command{Kind: &mp.Command_SetRows{SetRows: rows}}
}

// bead is a grey ball, for tints to colour.
func bead() *mp.RawImage {
	var rgba []byte
	for at := 0; at < cell*cell; at++ {
		x, y := float64(2*(at%cell)+1)/cell-1, float64(2*(at/cell)+1)/cell-1
		light := byte(255 * math.Max(0, 1-0.45*math.Pow(math.Hypot(x+0.3, y+0.3), 2)))
		alpha := byte(255 * math.Max(0, math.Min(1, (1-math.Hypot(x, y))*cell/2)))
		rgba = append(rgba, light, light, light, alpha)
	}
	return &mp.RawImage{Width: cell, Height: cell, Rgba: rgba}
}

func setup() *mp.Frame {
	var tint []uint8
	for row := 0; row < beads; row++ {
		for channel := 0.0; channel < 3; channel++ {
			tint = append(tint, uint8(160+95*math.Cos(2*math.Pi*(float64(row)/beads-channel/3))))
		}
		tint = append(tint, 255)
	}
	sheet := &mp.SetSheet{Image: &mp.SetSheet_Raw{Raw: bead()}, Filter: mp.Filter_FILTER_LINEAR}
	batch := &mp.SetBatch{Sheet: proto.Uint32(0), Sort: mp.Sort_SORT_KEY, Origin: &mp.Vec2{X: side / 2, Y: side / 2}}
	view := &mp.SetView{Width: proto.Uint32(side), Height: proto.Uint32(side), Background: proto.Uint32(0x181820ff)}
	return &mp.Frame{KeepTick: true, Commands: []*mp.Command{
		{Kind: &mp.Command_SetSheet{SetSheet: sheet}},
		{Kind: &mp.Command_SetBatch{SetBatch: batch}},
		{Kind: &mp.Command_SetView{SetView: view}},
		setRows(&mp.Columns{Tint: each(tint)}),
	}}
}

// turn places the beads on a torus knot. Their depth is the sort key, so the strands weave.
func turn(tick int) *mp.Frame {
	var xy, depth, scale []float32
	for row := 0; row < beads; row++ {
		along := 2 * math.Pi * float64(row) / beads
		angle, radius, z := 2*along+0.02*float64(tick), 215+90*math.Cos(5*along), math.Sin(5*along)
		xy = append(xy, float32(radius*math.Cos(angle)), float32(radius*math.Sin(angle)))
		depth, scale = append(depth, float32(z)), append(scale, float32(0.85+0.25*z))
	}
	moved := setRows(&mp.Columns{Xy: each(xy), Key: each(depth), Scale: each(scale)})
	return &mp.Frame{Commands: []*mp.Command{moved}, Render: []uint32{0}}
}

func check(err error) {
	if err != nil {
		log.Fatal(err)
	}
}

func main() {
	log.SetFlags(0)
	if len(os.Args) != 2 {
		log.Fatal("usage: knot SOCKET")
	}
	connection, err := grpc.Dial("unix:"+os.Args[1], grpc.WithTransportCredentials(local.NewCredentials()))
	check(err)
	defer connection.Close()
	stream, err := mp.NewRenderServiceClient(connection).Stream(context.Background())
	check(err)
	_, err = submit(stream, setup())
	check(err)

	// This column is too short. The daemon says so, and the session goes on.
	_, err = submit(stream, &mp.Frame{Commands: []*mp.Command{setRows(&mp.Columns{Xy: each([]float32{1, 2})})}})
	if errors.As(err, &rejection{}) {
		fmt.Println("rejected:", err)
	} else {
		check(err)
	}

	picture := image.NewNRGBA(image.Rect(0, 0, side, side))
	for tick := 0; tick < ticks; tick++ {
		picture.Pix, err = submit(stream, turn(tick))
		check(err)
	}
	var file bytes.Buffer
	check(png.Encode(&file, picture))
	check(os.WriteFile("knot.png", file.Bytes(), 0o644))
	fmt.Println("wrote knot.png")
}
