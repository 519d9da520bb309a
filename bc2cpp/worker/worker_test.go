package worker

import (
	"bufio"
	"context"
	"errors"
	"fmt"
	"io"
	"log"
	"strings"
	"testing"

	pb "github.com/rules-mruby/rules_mruby/proto"
	"google.golang.org/protobuf/encoding/protodelim"
	"google.golang.org/protobuf/proto"
)

func handle(ctx context.Context, request Request, output io.Writer) error {
	switch request.Args[0] {
	case "fail":
		return errors.New("bad \xff byte")
	case "panic":
		panic("oops")
	case "wait":
		<-ctx.Done()
		return ctx.Err()
	}
	_, err := fmt.Fprintf(output, "%d arguments in %q", len(request.Args), request.Dir)
	return err
}

func TestConversation(t *testing.T) {
	log.SetOutput(io.Discard)
	in, requests := io.Pipe()
	responses, out := io.Pipe()
	served := make(chan error, 1)
	go func() {
		served <- Serve(t.Context(), in, out, handle)
		out.Close()
	}()
	reader := bufio.NewReader(responses)

	type (
		request  = pb.WorkRequest
		response = pb.WorkResponse
	)
	for _, step := range []struct {
		name string
		send *request
		want *response // nil if the request gets no answer yet
	}{
		{"a slow request", &request{RequestId: 1, Arguments: []string{"wait"}}, nil},
		{"is overtaken", &request{RequestId: 2, Arguments: []string{"ok"}, SandboxDir: "box"},
			&response{RequestId: 2, Output: `1 arguments in "box"`}},
		{"an error", &request{RequestId: 3, Arguments: []string{"fail"}},
			&response{RequestId: 3, ExitCode: 1, Output: "bad \uFFFD byte\n"}},
		{"a panic", &request{RequestId: 4, Arguments: []string{"panic"}},
			&response{RequestId: 4, ExitCode: 1, Output: "internal error: oops (the worker's log has the stack)\n"}},
		{"a late cancellation", &request{RequestId: 2, Cancel: true}, nil},
		{"a cancellation", &request{RequestId: 1, Cancel: true}, &response{RequestId: 1, WasCancelled: true}},
		{"a large request", &request{Arguments: []string{"ok", strings.Repeat("x", 5<<20)}},
			&response{Output: `2 arguments in ""`}},
	} {
		if _, err := protodelim.MarshalTo(requests, step.send); err != nil {
			t.Fatal(err)
		}
		if step.want == nil {
			continue
		}
		got := new(response)
		if err := protodelim.UnmarshalFrom(reader, got); err != nil {
			t.Fatal(err)
		}
		if !proto.Equal(got, step.want) {
			t.Errorf("%s: got %v, want %v", step.name, got, step.want)
		}
	}
	requests.Close()
	if rest, _ := io.ReadAll(reader); len(rest) > 0 {
		t.Errorf("unexpected output %q", rest)
	}
	if err := <-served; err != nil {
		t.Error(err)
	}
}

func TestTruncatedRequestIsAnError(t *testing.T) {
	if err := Serve(t.Context(), strings.NewReader("\x09\x0a"), io.Discard, handle); !errors.Is(err, io.ErrUnexpectedEOF) {
		t.Errorf("got %v, want an unexpected end of file", err)
	}
}
